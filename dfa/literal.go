package dfa

import (
	"cmp"
	"math"
	"strings"
	"unicode/utf8"
)

// Exact entries, and entries of nothing but symbols, have no key of codes. They
// are indexed by their bytes, and found in a pass of their own.
type literals struct {
	keys   []string     // until sealed
	masks  *[256]uint64 // by first byte, ones over the length of the shortest key, up to 8; nil if there are no keys
	starts filter       // that much of each key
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
	l.masks, l.starts = new([256]uint64), newFilter(max(64*len(l.keys), 1<<14))
	for _, key := range l.keys {
		mask := uint64(math.MaxUint64) >> (64 - 8*min(len(key), 8))
		l.masks[key[0]] = mask & cmp.Or(l.masks[key[0]], mask)
	}
	for _, key := range l.keys {
		set(l.starts.bit(loadPadded(key) & l.masks[key[0]]))
	}
	l.keys = nil
}

// loadPadded is load64 for a string that may be shorter.
func loadPadded(s string) (bytes uint64) {
	for i := range min(len(s), 8) {
		bytes |= uint64(s[i]) << (8 * i)
	}
	return bytes
}

// next returns the first place from i on where a key may start, or the end of the text.
func (l *literals) next(text string, i int) int {
	m, starts := l.masks, l.starts
	_ = starts[0] // checked once, not in the loop
	for ; i+16 <= len(text); i += 8 {
		t := text[i : i+16]
		if m[t[0]]|m[t[1]]|m[t[2]]|m[t[3]]|m[t[4]]|m[t[5]]|m[t[6]]|m[t[7]] == 0 { // the usual case, if the keys are symbols
			continue
		}
		for j := range 8 {
			if isSet(starts.bit(load64(t[j:j+8]) & m[t[j]])) {
				return i + j
			}
		}
	}
	for i < len(text) && (m[text[i]] == 0 || !isSet(starts.bit(loadPadded(text[i:])&m[text[i]]))) {
		i++
	}
	return i
}

func (s *scan) findLiterals() {
	text := string(s.text)
	for i := s.literals.next(text, 0); i < len(text); i = s.literals.next(text, i+1) {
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
