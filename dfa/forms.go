package dfa

import (
	_ "embed" // for the dictionary
	"strings"
	"sync"

	"github.com/moderation/moderation/dfa/internal/wordform"
)

// Word forms are judged a whole word at a time, in a pass of their own. The rules are in package wordform.

const longestForm = 40

//go:embed tables/rarer.txt
var rarerTable string

var englishWords = sync.OnceValue(func() *wordform.Dictionary {
	_, rarer, _ := strings.Cut(rarerTable, "\n")
	d := &wordform.Dictionary{Common: make(map[string]bool, 3*len(tables.english))}
	d.Text = "\n" + strings.Join(tables.english, "\n") + "\n" + rarer
	for word := range strings.FieldsSeq(rarer) {
		d.Common[word] = false
	}
	for _, word := range tables.english {
		d.Common[word] = true
	}
	return d
})

// addForms makes the letters of a pattern a root, if it has nothing else but spaces and hyphens.
func (m *Matcher) addForms(i int) {
	root := strings.NewReplacer(" ", "", "-", "").Replace(string(m.folded(&m.patterns[i])))
	if len(root) < 3 || strings.ContainsFunc(root, func(r rune) bool { return r < 'a' || r > 'z' }) {
		return
	}
	if m.roots == nil {
		m.roots = wordform.NewRoots(englishWords())
	}
	m.roots.Add(root, i)
}

func isMask(c char) bool { return c.rune() == '*' || c.rune() == '#' }

func (s *scan) findForms() {
	word := make([]byte, 0, longestForm)
	for p := cursor(0); p < s.text.end(); {
		c, next := s.text.at(p)
		if !c.wordy() && (!c.leetSymbol() || c.rune() == '!') {
			p = next
			continue
		}
		var end cursor
		word, end, next = s.text.readWord(word[:0], p)
		if len(word) >= 3 && len(word) < longestForm && (isLetter(word[0]) && isLetter(word[1]) || !isQuantity(word)) {
			first := s.text[p.offset()]
			s.reportForms(word, 'A' <= first && first <= 'Z', p, end)
		}
		p = next
	}
}

// readWord appends the word at p, with its leet symbols and masks. It returns
// its end, which leaves out an exclamation mark, and where to go on.
func (s source) readWord(dst []byte, p cursor) (word []byte, end, next cursor) {
	length := 0
	for p < s.end() {
		c, after := s.at(p)
		if !c.ignored() {
			if !c.wordy() && !c.leetSymbol() && !isMask(c) {
				break
			}
			r := c.rune()
			if c.kind() == alpha && c.twin() != 0 {
				r = c.twin()
			}
			if len(dst) < cap(dst) {
				dst = append(dst, byte(min(r, 0xFF)))
			}
			if r != '!' {
				length, end = len(dst), after
			}
		}
		p = after
	}
	return dst[:length], end, p
}

func (s *scan) reportForms(word []byte, capital bool, start, end cursor) {
	var found [4]wordform.Form
	for _, form := range s.roots.AppendForms(found[:0], word, capital) {
		disguise := WordForm
		if form.BySound {
			disguise |= Homophone
		}
		if form.Everyday {
			disguise |= everyday
		}
		s.report(form.Root, start, end, disguise)
	}
}

// inflectedEnd returns the end of the word that goes on at p, if the rest of it is an inflection.
func (s source) inflectedEnd(p cursor) (cursor, bool) {
	ending := make([]byte, 0, 8)
	for c, next := s.following(p); c.wordy() && len(ending) < cap(ending); c, next = s.following(next) {
		ending, p = append(ending, byte(min(c.rune(), 0xFF))), next
	}
	return p, wordform.IsInflection(ending)
}
