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

var wordJoiner = strings.NewReplacer(" ", "", "-", "")

// addForms makes the letters of a pattern a root, if it has nothing else but spaces and hyphens.
func (m *Matcher) addForms(i int) {
	root := wordJoiner.Replace(string(m.folded(&m.patterns[i])))
	if len(root) < 3 || strings.ContainsFunc(root, func(r rune) bool { return r < 'a' || r > 'z' }) {
		return
	}
	if m.roots == nil {
		m.roots = wordform.NewRoots(englishWords())
	}
	m.roots.Add(root, i)
}

func isMask(c char) bool { return c.rune() == '*' || c.rune() == '#' }

func endsInMask(word []byte) bool { return len(word) > 0 && isMask(char(word[len(word)-1])) }

func (s *scan) findForms() {
	word := make([]byte, 0, longestForm)
	for p := cursor(0); p < s.text.end(); {
		c, next := s.text.at(p)
		if !c.wordy() && (!c.leetSymbol() || c.rune() == '!') {
			p = next
			continue
		}
		var end cursor
		if word, end, next = s.text.readWord(word[:0], p); len(word) >= longestForm {
			p = next
			continue
		}
		word, end = s.text.trimEmphasis(word, p, end)
		if !s.reportForms(word, p, end) && endsInMask(word) {
			for endsInMask(word) { // a footnote, or the end of a longer emphasis
				word, end = s.text.trimLast(word, end)
			}
			s.reportForms(word, p, end)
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

// trimEmphasis takes off the end of a word the asterisks that answer those before it, as in **scams**. They mask nothing.
func (s source) trimEmphasis(word []byte, start, end cursor) ([]byte, cursor) {
	for start > 0 && len(word) > 0 && word[len(word)-1] == '*' {
		var opening char
		if opening, start = s.previous(start); opening.rune() != '*' {
			break
		}
		word, end = s.trimLast(word, end)
	}
	return word, end
}

// trimLast takes off the last char of a word, and any exclamation marks that then end it.
func (s source) trimLast(word []byte, end cursor) ([]byte, cursor) {
	for {
		_, end = s.previous(end)
		if word = word[:len(word)-1]; len(word) == 0 || word[len(word)-1] != '!' {
			return word, end
		}
	}
}

// reportForms reports the entries of which a word is a form, and returns whether there are any.
func (s *scan) reportForms(word []byte, start, end cursor) bool {
	if len(word) < 3 || (!isLetter(word[0]) || !isLetter(word[1])) && isQuantity(word) {
		return false
	}
	var room [4]wordform.Form
	first := s.text[start.offset()]
	forms := s.roots.AppendForms(room[:0], word, 'A' <= first && first <= 'Z')
	for _, form := range forms {
		disguise := WordForm
		if form.BySound {
			disguise |= Homophone
		}
		if form.Everyday {
			disguise |= everyday
		}
		s.report(form.Root, start, end, disguise)
	}
	return len(forms) > 0
}

// inflectedEnd returns the end of the word that goes on at p, if the rest of it is an inflection.
func (s source) inflectedEnd(p cursor) (cursor, bool) {
	ending := make([]byte, 0, 8)
	for c, next := s.following(p); c.wordy() && len(ending) < cap(ending); c, next = s.following(next) {
		ending, p = append(ending, byte(min(c.rune(), 0xFF))), next
	}
	return p, wordform.IsInflection(ending)
}
