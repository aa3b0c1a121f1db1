package contact

import "strings"

// skip passes over what cannot start a contact, which is nearly all of ordinary
// text. It only saves time: what it stops at, the readers decide.
func (s *scanner) skip(i int) int {
	text, glyphs := s.text, s.table
	for i < len(text) {
		switch c := text[i]; {
		case isASCIILetter(c):
			end := i + 1
			for end < len(text) && isASCIILetter(text[end]) {
				end++
			}
			if !endsPlainly(text[end:]) || glyphs[c]&cueStart != 0 && mayBeCue(text[i:end]) {
				return i
			}
			i = end + 1
		case c < 0x80:
			if glyphs[c]&stop != 0 {
				return i
			}
			i++
		default:
			r := threeBytes(text[i:])
			if r == 0 {
				return i
			}
			if g := glyphs[r]; g&stop != 0 && (g&han == 0 || glyphs[threeBytes(text[i+3:])]&(han|spelled|cueRest) != han) {
				return i
			}
			i += 3
		}
	}
	return i
}

func isASCIILetter(c byte) bool { return c|0x20-'a' < 26 }

// threeBytes decodes the first character of text if it has that length, as Chinese does, or returns 0.
func threeBytes(text string) uint16 {
	if len(text) < 3 || text[0]&0xF0 != 0xE0 || (text[1]^0x80)|(text[2]^0x80) >= 0x40 {
		return 0
	}
	return uint16(text[0]&0x0F)<<12 | uint16(text[1]&0x3F)<<6 | uint16(text[2]&0x3F)
}

// endsPlainly reports whether what follows a word rules out that it starts an address.
func endsPlainly(rest string) bool {
	if len(rest) < len(" dot ") {
		return rest == ""
	}
	switch rest[0] {
	case ' ':
		switch rest[1] | 0x20 {
		case 'a':
			return rest[2]|0x20 != 't' || rest[3] != ' '
		case 'd':
			return rest[2]|0x20 != 'o' || rest[3]|0x20 != 't'
		}
		return isASCIILetter(rest[1]) || rest[1]-'0' < 10
	case '.':
		return rest[1] == ' ' || rest[1] == '\n' || rest[1] == '\r'
	}
	return strings.IndexByte(",;!?)'\"\r\n", rest[0]) >= 0
}

// cuePairs says which two letters begin a cue.
var cuePairs = func() (pairs [26][26]bool) {
	for _, list := range cues {
		for _, c := range list {
			if len(c.word) > 1 && isASCIILetter(c.word[0]) && isASCIILetter(c.word[1]) {
				pairs[c.word[0]-'a'][c.word[1]-'a'] = true
			}
		}
	}
	return pairs
}()

// mayBeCue reports whether an ASCII word may be a cue, or the start of one.
func mayBeCue(word string) bool {
	if len(word) == 1 {
		return true
	}
	if !cuePairs[word[0]|0x20-'a'][word[1]|0x20-'a'] {
		return false
	}
	for _, c := range cues[rune(word[0]|0x20)] {
		if len(c.word) >= len(word) && c.word[len(word)-1] == word[len(word)-1]|0x20 && strings.EqualFold(c.word[:len(word)], word) {
			return true
		}
	}
	return false
}
