// Package contact finds ways to get in touch in text: phone numbers, e-mail
// addresses, links and messenger handles.
//
// One pass stops where a word, a number or a cue such as 微信 begins, and offers
// that place to a reader for each type. No reader goes over the same stretch
// more than a bounded number of times, so the cost is linear.
package contact

import (
	"iter"
	"strings"
	"unicode"
	"unicode/utf8"
)

// A Type is a way to get in touch.
type Type string

// The types of contact.
const (
	Phone    Type = "phone"
	Email    Type = "email"
	Link     Type = "link"
	WeChat   Type = "wechat"
	QQ       Type = "qq"
	Telegram Type = "telegram"
	Handle   Type = "handle" // at a service that the text does not name
)

// A Match is a contact in a text.
type Match struct {
	Type       Type
	Start, End int    // bytes in the text
	Value      string // in its plain form; of a link, the host
	Blocked    string // the blocked domain that it is under, if any
}

// Find yields the contacts in text in order, without links to allowed domains.
// It allocates nothing for most text without contacts.
func Find(text string, domains *Domains) iter.Seq[Match] {
	return func(yield func(Match) bool) {
		s := scanner{text: text, table: table(), domains: domains}
		for i := s.skip(0); i < len(text); i = s.skip(i) {
			i = s.read(i)
			for _, m := range s.found {
				if !yield(m) {
					return
				}
			}
			s.found = s.found[:0]
		}
	}
}

type scanner struct {
	text    string
	table   *glyphTable
	domains *Domains
	found   []Match // by the last read

	linkEnd    int // inside a link, only a blocked domain counts
	addressEnd int // no address starts before this
	numberEnd  int // nor does a number before this
}

// read reports what starts at i, and returns where to go on.
func (s *scanner) read(i int) int {
	r, size := utf8.DecodeRuneInString(s.text[i:])
	g, next := s.lookUp(r), i+size
	if g&stop == 0 {
		return next
	}
	if g&alnum != 0 && i >= s.addressEnd {
		if end, ok := s.address(i); ok {
			return end
		}
	}
	if i >= s.linkEnd {
		if g&cueStart != 0 {
			if end, ok := s.handle(i); ok {
				return end
			}
		}
		if g&numeral != 0 && i >= s.numberEnd {
			if end, ok := s.phones(i); ok {
				return end
			}
		}
	}
	if class := g & alnum; class != 0 {
		return s.span(next, class)
	}
	return next
}

func (s *scanner) report(m Match) {
	m.End = len(s.text) - len(strings.TrimLeftFunc(s.text[m.End:], unicode.IsMark)) // the rest of a keycap such as 8️⃣
	if m.Start >= s.linkEnd || m.Blocked != "" {
		s.found = append(s.found, m)
	}
}
