package dfa

import "unicode/utf8"

// A kind is the part that a character plays in the matching rules.
type kind uint8

const (
	// Noise can fill a gap.
	symbol kind = iota
	stop        // a sentence mark
	space
	lineBreak
	junk // a control character or a byte that is not UTF-8; never counted

	// These are passed over as if they were not there.
	invisible
	mark

	// Solid characters make up words.
	other // of a script that needs no word boundaries
	han
	alpha // Greek, Cyrillic, or Latin beyond a to z
	digit
	letter // a to z
)

// A char is a character of text after folding: its rune, its kind, and the
// Latin letter that it can stand for, if any.
type char uint32

const (
	kindShift = 21
	twinShift = 25

	refolded char = 1 << 30 // folding did more than lower an ASCII letter
	expands  char = 1 << 31 // to several chars; the rune is an index in tables.expansions
)

func makeChar(r rune, k kind) char { return char(r) | char(k)<<kindShift }

func (c char) rune() rune { return rune(c & (1<<kindShift - 1)) }
func (c char) kind() kind { return kind(c >> kindShift & 15) }

func (c char) noise() bool   { return c.kind() <= junk }
func (c char) ignored() bool { return c.kind() == invisible || c.kind() == mark }
func (c char) solid() bool   { return c.kind() >= other }
func (c char) wordy() bool   { return c.kind() >= alpha } // needs a word boundary
func (c char) blank() bool   { return c.kind() == space || c.kind() == lineBreak }

// twin is the letter that c looks like, such as a for 4, @ or Cyrillic а, or else 0.
func (c char) twin() rune {
	if n := c >> twinShift & 31; n != 0 {
		return 'a' - 1 + rune(n)
	}
	return 0
}

func (c char) withTwin(letter rune) char { return c | char(letter-'a'+1)<<twinShift }

// standsFor reports whether c can be read as a letter that it is not.
func (c char) standsFor(letter rune) bool {
	return c.twin() == letter || c.rune() == '1' && letter == 'l'
}

// leetSymbol reports whether c is @, $ or !, which may be noise or a letter.
func (c char) leetSymbol() bool { return c.noise() && c.twin() != 0 }

// A code is what the filters and the index see of a character. Characters that
// could match each other have the same code, but for homophones, whose codes
// differ only outside soundBits.
type code uint16

const (
	soundShift      = 7
	soundBits  code = 0x1FF << soundShift

	skipped  code = 0                // noise, or ignored
	doubtful code = 1                // a leet symbol, or a character that expands
	firstHan code = 32 << soundShift // the codes below are Latin letters, digits and look-alikes
)

func (c code) latin() bool { return c > doubtful && c < firstHan }

// latinCode merges the letters that share a stand-in: 1 is i or l, and the
// Greek letters that look like H, N and Y look like n, v and u in lower case.
func latinCode(letter rune) code {
	switch letter {
	case 'l':
		letter = 'i'
	case 'h', 'v':
		letter = 'n'
	case 'y':
		letter = 'u'
	}
	return code(letter-'a'+1) << soundShift
}

// A cursor is a place in a text: a byte offset, and an index into the
// expansion of the character there, such as the i of the ligature ﬁ.
type cursor int

func cursorAt(offset int) cursor { return cursor(offset << 2) }
func (p cursor) offset() int     { return int(p >> 2) }
func (p cursor) index() int      { return int(p & 3) }

// A source is a text read as chars.
type source string

func (s source) end() cursor { return cursorAt(len(s)) }

// at returns the char at p, which must be before the end, and the place after it.
func (s source) at(p cursor) (char, cursor) {
	if b := s[p.offset()]; b < utf8.RuneSelf {
		return tables.chars[b], p + cursorAt(1)
	}
	return s.decode(p)
}

// wide is a short cut to the rune of a three-byte character at offset, such as
// a Han character. For anything else it returns a surrogate, which the tables
// mark as a char that expands and a code that is doubtful.
func (s source) wide(offset int) uint16 {
	if offset < 0 || offset >= len(s)-2 || !continues(s[offset+2]) {
		return noRow
	}
	return tables.wideRows[uint16(s[offset])|uint16(s[offset+1])<<8] ^ uint16(s[offset+2])
}

// continues is [utf8.RuneStart] negated, in one instruction.
func continues(b byte) bool { return int8(b) < -64 }

func (s source) wideChar(offset int) char { return tables.chars[s.wide(offset)] }
func (s source) wideCode(offset int) code { return tables.codes[s.wide(offset)] }

// The four-byte emoji all start with the same two bytes.
const emojiPrefix, firstEmoji = "\xF0\x9F", 0x1F000

func (s source) decode(p cursor) (char, cursor) {
	rest := string(s[p.offset():])
	if len(rest) >= 4 && rest[:2] == emojiPrefix && continues(rest[2]) && continues(rest[3]) {
		if c := tables.chars[firstEmoji|int(rest[2]&0x3F)<<6|int(rest[3]&0x3F)]; c&expands == 0 {
			return c, p + cursorAt(4)
		}
	} else if c := s.wideChar(p.offset()); c&expands == 0 {
		return c, p + cursorAt(3)
	}
	r, size := utf8.DecodeRuneInString(rest)
	c, next := charOf(r), cursorAt(p.offset()+size)
	if c&expands == 0 {
		return c, next
	}
	letters := tables.expansions[c.rune()]
	if p.index()+1 < len(letters) {
		next = p + 1
	}
	return tables.chars[letters[p.index()]] | refolded, next
}

// before returns the char before p, which must be after the start, and its place.
func (s source) before(p cursor) (char, cursor) {
	if p.index() > 0 {
		p--
	} else if b := s[p.offset()-1]; b < utf8.RuneSelf {
		return tables.chars[b], p - cursorAt(1)
	} else if c := s.wideChar(p.offset() - 3); c&expands == 0 {
		return c, p - cursorAt(3)
	} else {
		r, size := utf8.DecodeLastRuneInString(string(s[:p.offset()]))
		p -= cursorAt(size)
		if c := charOf(r); c&expands != 0 {
			p += cursor(len(tables.expansions[c.rune()]) - 1)
		}
	}
	c, _ := s.at(p)
	return c, p
}

// previous is like before, but passes over ignored chars. At the start it returns a symbol.
func (s source) previous(p cursor) (char, cursor) {
	for q := p; q > 0; {
		var c char
		if c, q = s.before(q); !c.ignored() {
			return c, q
		}
	}
	return 0, p
}

// following is like at, but passes over ignored chars. At the end it returns a symbol.
func (s source) following(p cursor) (char, cursor) {
	for q := p; q < s.end(); {
		var c char
		if c, q = s.at(q); !c.ignored() {
			return c, q
		}
	}
	return 0, p
}

// stretchedAt reports whether the char at p, which is not the first, is a letter that repeats the one before it.
func (s source) stretchedAt(p cursor) bool {
	if a, b := s[max(p.offset()-1, 0)], s[p.offset()]; a|b < utf8.RuneSelf {
		return tables.chars[a] == tables.chars[b] && tables.chars[b].kind() == letter
	}
	c, _ := s.at(p)
	before, _ := s.previous(p)
	return c.kind() == letter && c.rune() == before.rune()
}

// amidRun reports whether the char at p is a letter that has two of itself on each side.
func (s source) amidRun(p cursor) bool {
	c, next := s.at(p)
	same := c.kind() == letter
	for n := 0; same && n < 2; n++ {
		var before, after char
		before, p = s.previous(p)
		after, next = s.following(next)
		same = before.rune() == c.rune() && after.rune() == c.rune()
	}
	return same
}

func (s source) wordyBefore(p cursor) bool {
	c, _ := s.previous(p)
	return c.wordy()
}

func (s source) wordyAt(p cursor) bool {
	c, _ := s.following(p)
	return c.wordy()
}

// pastMarks moves p past the combining marks that belong to the char before it.
func (s source) pastMarks(p cursor) cursor {
	const firstMarkByte, firstHanByte, lastHanByte = 0xCC, 0xE4, 0xE9
	for p < s.end() {
		if b := s[p.offset()]; b < firstMarkByte || firstHanByte <= b && b <= lastHanByte {
			break
		}
		c, next := s.decode(p)
		if c.kind() != mark {
			break
		}
		p = next
	}
	return p
}
