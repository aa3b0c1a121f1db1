package rulebook

import (
	"cmp"
	"errors"
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/moderation/moderation/audit"
	"github.com/moderation/moderation/audit/pdq"
)

const maxEntryBytes = 64 << 10

// An Entry is a row of a list. Two that differ only in Score or Label are the same entry.
type Entry struct {
	Text     string   `json:"text" doc:"A word, a phrase, a PDQ hash or a domain"`
	Category string   `json:"category,omitempty" doc:"Of words and pictures; the list's name if left out"`
	Score    *float64 `json:"score,omitempty" doc:"From 0 to 1; 1 if left out"`
	Mode     string   `json:"mode,omitempty" doc:"exact, homophones, forms or regex"`
	Near     string   `json:"near,omitempty"`
	Unless   string   `json:"unless,omitempty"`
	Within   int      `json:"within,omitempty"`
	Label    string   `json:"label,omitempty" doc:"What a picture shows"`

	// Where it was read, for error messages.
	file string
	line int
}

// At returns e as read from a line of a file, which its errors will name.
func (e Entry) At(file string, line int) Entry {
	e.file, e.line = file, line
	return e
}

// Weight is Score with its default.
func (e Entry) Weight() float64 {
	if e.Score == nil {
		return 1
	}
	return *e.Score
}

func compareEntries(a, b Entry) int {
	if order := strings.Compare(a.Text, b.Text); order != 0 {
		return order
	}
	return cmp.Or(strings.Compare(a.Category, b.Category), strings.Compare(a.Mode, b.Mode),
		strings.Compare(a.Near, b.Near), strings.Compare(a.Unless, b.Unless), cmp.Compare(a.Within, b.Within))
}

func (e Entry) equal(other Entry) bool {
	return compareEntries(e, other) == 0 && e.Weight() == other.Weight() && e.Label == other.Label
}

func (e *Entry) word() (audit.Entry, error) {
	w := audit.Entry{Text: e.Text, Category: e.Category, Score: e.Score, File: e.file, Line: e.line}
	if c := (audit.Combination{Near: e.Near, Unless: e.Unless, Within: e.Within}); c != (audit.Combination{}) {
		w.Combination = new(c)
	}
	err := w.SetMode(e.Mode)
	return w, err
}

// tidy checks e, and gives it the one form that it has in l.
func (e *Entry) tidy(l *List) error {
	for _, field := range [...]*string{&e.Text, &e.Category, &e.Mode, &e.Near, &e.Unless, &e.Label} {
		switch *field = strings.TrimSpace(*field); {
		case *field == "":
		case len(*field) > maxEntryBytes:
			return fmt.Errorf("%.40q is longer than %d bytes", *field, maxEntryBytes)
		case !utf8.ValidString(*field):
			return fmt.Errorf("%.40q is not UTF-8", *field)
		case field == &e.Label:
			e.Label = strings.Join(strings.Fields(e.Label), " ")
		case strings.Contains(*field, "\r") || strings.Contains(*field, "\n"):
			return fmt.Errorf("%.40q has more than one line", *field)
		}
	}
	switch score := e.Weight(); {
	case e.Text == "":
		return errors.New("the entry has no text")
	case score == 1:
		e.Score = nil
	case score >= 0 && score < 1:
	default:
		return fmt.Errorf("%.60q has the score %v; it must be from 0 to 1", e.Text, score)
	}
	e.Category = cmp.Or(e.Category, l.Name)
	bare := Entry{Text: e.Text, file: e.file, line: e.line}
	w, err := e.word()
	switch {
	case err != nil:
		return err
	case l.Kind == Words:
		e.Mode, e.Label = w.ModeName(), ""
	case w.Regexp || w.Combination != nil:
		return fmt.Errorf("%.60q: only a word list holds combinations and regular expressions", e.Text)
	case l.Kind == Pictures:
		if _, err := pdq.Parse(e.Text); err != nil {
			return fmt.Errorf("%.80q is no hash: %w", e.Text, err)
		}
		e.Text, e.Mode = strings.ToLower(e.Text), ""
	case l.Kind == Allow:
		*e = bare
	default:
		*e = bare
		return audit.Domains{Blocked: []string{e.Text}}.Validate()
	}
	return nil
}
