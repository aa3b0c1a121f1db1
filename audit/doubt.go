package audit

import "github.com/moderation/moderation/dfa"

// A Doubt is the reason why a finding scores less than its entry does.
type Doubt string

// The doubts. Under the default thresholds, the first three mean review at
// most, and a finding with the last is only recorded.
const (
	DoubtSound    Doubt = "same-sound" // it only sounds like the entry
	DoubtFiller   Doubt = "filler"     // there are letters or digits between its characters
	DoubtOverlap  Doubt = "overlap"    // one end of it is inside another word
	DoubtOrdinary Doubt = "ordinary"   // it lies across two other words, or reads as ordinary language
)

const (
	doubtfulScore   = 0.6
	accidentalScore = 0.3

	bySound = dfa.Homophone | dfa.Pinyin
)

func doubtOf(text string, m dfa.Match) Doubt {
	switch chance := dfa.ChanceOf(text, m); {
	case chance == dfa.Likely:
		return DoubtOrdinary
	case m.Disguise&bySound != 0:
		return DoubtSound
	case m.Disguise&dfa.Filler != 0:
		return DoubtFiller
	case chance == dfa.Possible:
		return DoubtOverlap
	}
	return ""
}

// ceiling is the highest score that a match with the doubt can have.
func (d Doubt) ceiling() float64 {
	switch d {
	case "":
		return 1
	case DoubtOrdinary:
		return accidentalScore
	default:
		return doubtfulScore
	}
}
