package audit

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/moderation/moderation/dfa"
)

// Homophones says which entries also match their same-sound spellings.
type Homophones string

// The settings for homophones.
const (
	HomophonesOff  Homophones = "off"
	HomophonesLong Homophones = "long" // entries of three or more characters
	HomophonesAll  Homophones = "all"  // also those of two, less usual readings, and pinyin
)

func (h Homophones) validate() error {
	if h != HomophonesOff && h != HomophonesLong && h != HomophonesAll {
		return fmt.Errorf("homophones is %q; it must be off, long or all", h)
	}
	return nil
}

// A Lexicon is what a [Text] looks for. The zero value is the starter list,
// with homophones for long entries.
type Lexicon struct {
	Words      []Entry    // nil means [StarterWords]; an empty slice, no words
	Allow      []Entry    // a word wholly inside one of these phrases is not reported
	Homophones Homophones // HomophonesLong if empty
	WordForms  bool       // whether English entries also match inflected, in compounds, masked and respelled

	// MaxFindings bounds the findings of one item; the default is 1,000.
	// The highest score of each category is kept even beyond it.
	MaxFindings int
}

func (l Lexicon) withDefaults() Lexicon {
	if l.Words == nil {
		l.Words = StarterWords()
	}
	if l.MaxFindings <= 0 {
		l.MaxFindings = 1000
	}
	l.Homophones = cmp.Or(l.Homophones, HomophonesLong)
	return l
}

// validate checks what compiling the entries would not.
func (l Lexicon) validate() error {
	for i := range l.Allow {
		if w := &l.Allow[i]; w.Regexp || w.Combination != nil {
			return w.locate(fmt.Errorf("%.60q: an allow-list holds phrases, not combinations or regular expressions", w))
		}
	}
	return l.Homophones.validate()
}

// options returns the matcher's options for l, and the checks that they stand for.
func (l Lexicon) options() (options []dfa.Option, checks []string) {
	checks = []string{"words"}
	switch l.Homophones {
	case HomophonesOff:
	case HomophonesLong:
		options, checks = append(options, dfa.Homophones()), append(checks, "homophones")
	case HomophonesAll:
		options, checks = append(options, dfa.AllHomophones()), append(checks, "homophones:all")
	}
	if l.WordForms {
		options, checks = append(options, dfa.WordForms()), append(checks, "word-forms")
	}
	return append(options, dfa.Allow(l.allowed()...)), slices.Clip(checks)
}

func (l Lexicon) allowed() []string {
	phrases := make([]string, len(l.Allow))
	for i, w := range l.Allow {
		phrases[i] = w.Text
	}
	return phrases
}
