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

// doubtOf weighs a match whose entry scores at most highest.
func doubtOf(text string, m dfa.Match, highest float64) Doubt {
	if highest <= accidentalScore {
		return "" // no doubt would lower it, and looking costs more than the match did
	}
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

// lower returns what is left of a score, and d if it made a difference.
func (d Doubt) lower(score float64) (float64, Doubt) {
	switch {
	case d == DoubtOrdinary && score > accidentalScore:
		return accidentalScore, d
	case d != "" && score > doubtfulScore:
		return doubtfulScore, d
	}
	return score, ""
}
