package dfa

import (
	"strings"
	"unicode/utf8"
)

// Exact entries, and entries of nothing but symbols, have no key of codes. They
// are indexed by their bytes, and found in a pass of their own.
type literals struct {
	keys   []string // until sealed
	width  int      // of the shortest key, up to 8; 0 if there are none
	starts filter   // the first width bytes of each key
}

// A byte is hashed as a value that no code has, so the two kinds of key share the index.
func (h hash) thenByte(b byte) hash { return h.then(code(b) + doubtful + 1) }

func (m *Matcher) addLiteral(i int) {
	p := &m.patterns[i]
	key := string(m.folded(p))
	if p.traits&literal == 0 {
		_, size := utf8.DecodeRuneInString(key)
		key = key[:size]
		m.literals.keys = append(m.literals.keys, tables.symbolForms[key]...)
	}
	m.literals.keys = append(m.literals.keys, key)
	var h hash
	for j := range len(key) {
		if h = h.thenByte(key[j]); j < len(key)-1 {
			m.index.addPrefix(h)
		}
	}
	m.link(h, i)
}

func (l *literals) seal() {
	if len(l.keys) == 0 {
		return
	}
	l.width, l.starts = 8, newFilter(64*len(l.keys))
	for _, key := range l.keys {
		l.width = min(l.width, len(key))
	}
	for _, key := range l.keys {
		h := l.hash(key)
		*l.starts.word(h) |= oneBit(h)
	}
	l.keys = nil
}

// hash covers the first width bytes of s.
func (l *literals) hash(s string) hash {
	if len(s) < 8 {
		var padded [8]byte
		copy(padded[:], s)
		return head(load64(string(padded[:])) << (64 - 8*l.width)).hash()
	}
	return head(load64(s) << ((64 - 8*l.width) & 63)).hash()
}

func (s *scan) findLiterals() {
	text, l := string(s.text), &s.literals
	for i := range len(text) - l.width + 1 {
		if h := l.hash(text[i:]); *l.starts.word(h)&oneBit(h) == 0 {
			continue
		}
		s.walkBytes(i, text[i:], literal)
		if c, _ := s.text.at(cursorAt(i)); c.noise() {
			var folded [utf8.UTFMax]byte
			s.walkBytes(i, string(utf8.AppendRune(folded[:0], c.rune())), 0)
		}
	}
}

// walkBytes reports the patterns, literal or not, whose key is a prefix of spelling and that match at offset.
func (s *scan) walkBytes(offset int, spelling string, want traits) {
	var h hash
	for j := range len(spelling) {
		h = h.thenByte(spelling[j])
		isKey, isPrefix := s.index.probe(h)
		if isKey {
			for n := s.index.slot(h).first; n != 0; n = s.patterns[n-1].next {
				switch p := &s.patterns[n-1]; {
				case p.traits&literal != want:
				case want != literal:
					s.compare(int(n-1), cursorAt(offset), false)
				case strings.HasPrefix(spelling, string(s.folded(p))):
					s.found.add(Match{Start: offset, End: offset + int(p.size), Entry: int(n - 1)})
				}
			}
		}
		if !isPrefix {
			return
		}
	}
}
