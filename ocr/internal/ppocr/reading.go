package ppocr

import (
	"image"
	"unicode"

	"github.com/moderation/moderation/audit"
)

// A reading is the text of a strip, read in the strip's direction.
type reading struct {
	strip strip
	marks []mark
}

// A mark is a character and where its middle is, as a fraction of the strip's width.
type mark struct {
	guess
	at float64
}

// The recogniser learnt from Chinese, and underrates the spaces of English.
// Inside a word it seldom gives one even a third of this chance.
const likelySpace = 0.1

func (g guess) isSureLetter() bool {
	return unicode.Is(unicode.Latin, g.character) && g.confidence >= sure
}

// newReading takes a character that is named at successive steps once.
func newReading(s strip, steps []guess) reading {
	r := reading{strip: s}
	for i := 0; i < len(steps); {
		g, first, space := steps[i], i, 0.0
		for ; i < len(steps) && steps[i].character == g.character; i++ {
			g.confidence, space = max(g.confidence, steps[i].confidence), space+steps[i].space
		}
		if g.character == none && space >= likelySpace && first > 0 && i < len(steps) && steps[first-1].isSureLetter() && steps[i].isSureLetter() {
			g.character = ' '
		}
		if g.character != none {
			r.marks = append(r.marks, mark{g, float64(first+i) / 2 / float64(len(steps))})
		}
	}
	return r
}

// confidence is the mean over the characters, or zero if there are none.
func (r reading) confidence() float64 {
	var sum, n float64
	for _, m := range r.marks {
		if !unicode.IsSpace(m.character) {
			sum, n = sum+m.confidence, n+1
		}
	}
	return sum / max(n, 1)
}

// weight ranks readings of one strip: a sure character counts for it, and a doubtful one against.
func (r reading) weight() float64 { return (r.confidence() - 0.7) * float64(len(r.marks)) }

// words returns each Chinese character by itself, and other characters in runs
// without spaces. A run is as doubtful as its most doubtful letter or digit.
func (r reading) words(within image.Rectangle) []audit.Word {
	var words []audit.Word
	open := false
	for i, m := range r.marks {
		if unicode.IsSpace(m.character) {
			open = false
			continue
		}
		han := m.isHan()
		if han || !open {
			words = append(words, audit.Word{Confidence: 1})
		}
		open = !han
		word := &words[len(words)-1]
		word.Text += string(m.character)
		word.Box = word.Box.Union(r.place(i).bounds().Intersect(within))
		if unicode.IsLetter(m.character) || unicode.IsDigit(m.character) {
			word.Confidence = min(word.Confidence, m.confidence)
		}
	}
	return words
}

// place returns a character's part of the strip: half way to its neighbours, and at most a square.
func (r reading) place(i int) strip {
	at, reach := r.marks[i].at, r.strip.height/r.strip.width/2
	from, to := max(at-reach, 0), min(at+reach, 1)
	if i > 0 {
		from = max(from, (r.marks[i-1].at+at)/2)
	}
	if i+1 < len(r.marks) {
		to = min(to, (r.marks[i+1].at+at)/2)
	}
	return r.strip.part(from, to)
}
