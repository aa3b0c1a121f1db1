package dfa

import (
	"math"
	"unicode/utf8"
)

// Append appends the matches in text to dst, ordered by start, then end, then
// entry. It allocates only to grow dst.
func (m *Matcher) Append(dst []Match, text string) []Match {
	dst, _ = m.AppendUpTo(dst, text, math.MaxInt)
	return dst
}

// AppendUpTo is [Matcher.Append] in bounded memory, for a text that may be nothing but matches. If it
// meets more than limit, counting those that [Allow] drops and its phrases, it appends none and returns false.
func (m *Matcher) AppendUpTo(dst []Match, text string, limit int) ([]Match, bool) {
	s := scan{Matcher: m, text: source(text), found: found{matches: dst, first: len(dst), limit: limit}}
	for offset := 0; offset < len(text) && !s.found.full; {
		if n := asciiPrefix(text[offset:]); n >= worthSkimming || n == len(text) {
			s.skim(offset, offset+n)
			offset += n
		} else {
			offset = s.sift(offset)
		}
	}
	if m.literals.masks != nil {
		s.findLiterals()
	}
	if m.roots != nil {
		s.findForms()
	}
	if m.explorer.everywhere {
		s.exploreAll()
	}
	if s.found.full {
		return dst, false
	}
	if s.found.unordered {
		s.found.sort()
	}
	if m.allowing {
		s.found.dropAllowed(m.listed)
	}
	return s.found.matches, true
}

// A scan is one pass over one text. The filters (sift, skim) name the places
// where a match may start, walk looks up the entries that may match there, and
// verify alone decides.
type scan struct {
	*Matcher
	text  source
	found found

	triedFrom, tried   cursor // the last stretch that tryBack has covered; it never goes back
	lastTried          char   // the char before its end
	lastSplit          cursor // the last place that exploreBack has started from
	wordStart, wordEnd cursor // the last word that a * stretched a match to
}

// lookBack is how many codes before a place a filter may still have a match under way.
const lookBack = 8

// tryBack walks from every place where a match that is under way at end could
// have started. The filters call it wherever they cannot rule one out.
func (s *scan) tryBack(end cursor) {
	if end <= s.tried {
		return
	}
	start, codes, last := end, 0, skipped
	for start > s.tried {
		c, p := s.text.before(start)
		if c.solid() {
			if k := c.code(); k != last || !k.latin() {
				codes, last = codes+1, k
			}
			if codes > lookBack {
				break
			}
		}
		start = p
	}
	if start > s.tried {
		s.lastTried, _ = s.text.previous(start)
		s.triedFrom = start
	}
	s.lastTried, s.tried = s.tryEach(s.lastTried, start, end), end
}

// tryEach walks from every place in a range where a match could start. It
// takes the char before the range, and returns the last one.
func (s *scan) tryEach(previous char, start, end cursor) char {
	for p := start; p < end; {
		c, next := s.text.at(p)
		if !c.ignored() {
			// What matches from the middle of a long run of one letter matches from its start too.
			inWord := previous.wordy() && (c.wordy() || c.noise())
			if (c.solid() || c.leetSymbol()) && (!inWord || s.midWord[c.code()>>soundShift] && !s.text.amidRun(p)) {
				s.try(p, c.leetSymbol())
			}
			if c.kind() == han {
				s.explore(p)
			}
			previous = c
		}
		p = next
	}
	return previous
}

// try reports the matches that start at p. Within one match, the leet symbols
// are either all noise or all letters.
func (s *scan) try(p cursor, atSymbol bool) {
	if atSymbol || s.walk(p, false) {
		s.walk(p, true)
	}
}

// walk follows the index along the text from start, and verifies the patterns
// that it meets. It reports whether it passed over a leet symbol.
func (s *scan) walk(start cursor, symbolsAreLetters bool) (sawSymbol bool) {
	var (
		h      hash
		next   cursor
		last   code
		pieces int // of the current run of one Latin code; a stretched letter is one piece
	)
	for p := start; p < s.text.end(); p = next {
		var k code
		if b := s.text[p.offset()]; b < utf8.RuneSelf {
			k, next = tables.codes[b], p+cursorAt(1)
		} else {
			k, next = s.text.wideCode(p.offset()), p+cursorAt(3)
		}
		if k == doubtful {
			var c char
			if c, next = s.text.at(p); !c.solid() && (!symbolsAreLetters || !c.leetSymbol()) {
				sawSymbol = sawSymbol || c.leetSymbol()
				continue
			}
			k = c.code()
		}
		if k == skipped {
			continue
		}
		if k == last && k.latin() {
			if !s.text.stretchedAt(p) {
				pieces++
				if _, goesOn := s.index.probe(h.withRun(pieces)); !goesOn {
					break
				}
			}
			continue
		}
		h, last, pieces = h.then(k&s.significant), k, 1
		isKey, isPrefix := s.index.probe(h)
		if isKey {
			for n := s.index.slot(h).first; n != 0; n = s.patterns[n-1].next {
				if s.patterns[n-1].traits&halves != 0 {
					s.exploreBack(start)
				} else {
					s.verify(int(n-1), start, symbolsAreLetters)
				}
			}
		}
		// The last run of a key is followed to its end, because that may be a symbol: as$.
		if !isPrefix && (!isKey || !k.latin() || sawSymbol || symbolsAreLetters) {
			break
		}
	}
	return sawSymbol
}
