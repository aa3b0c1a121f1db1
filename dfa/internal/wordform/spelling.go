package wordform

import (
	"bytes"
	"strings"
)

const mask = '*'

func isVowel(b byte) bool {
	return b == 'a' || b == 'e' || b == 'i' || b == 'o' || b == 'u' || b == 'y'
}

// appendLetters undoes leetspeak, and reports whether there was any. It returns nil for what is no English word.
func appendLetters(dst, written []byte) (word []byte, disguised bool) {
	const standIns, meant = "4@83961!05$7#", "aabeggiiosst*"
	letters := 0
	for _, b := range written {
		if i := strings.IndexByte(standIns, b); i >= 0 {
			b, disguised = meant[i], true
		} else if 'a' <= b && b <= 'z' {
			letters++
		} else if b != mask {
			return nil, false
		}
		dst = append(dst, b)
	}
	if letters == 0 || dst[0] == mask {
		return nil, false
	}
	return dst, disguised
}

// appendSound spells alike what sounds alike: ph is f; c, k, q and ck are k; z is s; a double letter is single.
func appendSound(dst, s []byte) []byte {
	start := len(dst)
	for i := 0; i < len(s); i++ {
		b := s[i]
		betweenConsonants := i > 0 && i+1 < len(s) && !isVowel(s[i-1]) && !isVowel(s[i+1])
		switch {
		case b == 'p' && i+1 < len(s) && s[i+1] == 'h':
			b, i = 'f', i+1
		case b == 'c' || b == 'q':
			if i+1 == len(s) || s[i+1] != 'h' {
				b = 'k'
			}
		case b == 'z':
			b = 's'
		case betweenConsonants && (b == 'v' || b == 'x'):
			b = 'u'
		}
		if len(dst) == start || dst[len(dst)-1] != b || isVowel(b) {
			dst = append(dst, b)
		}
	}
	return dst
}

// appendSkeleton keeps the first letter and the consonants of a sound. Whatever is like a root has its skeleton.
func appendSkeleton(dst, s []byte) []byte {
	sound := appendSound(dst, s)
	dst = sound[:1]
	for _, b := range sound[1:] {
		if !isVowel(b) && b != dst[len(dst)-1] {
			dst = append(dst, b)
		}
	}
	return dst
}

// A likeness is how near a spelling is to a root.
type likeness int

const (
	unlike likeness = iota
	same
	respelled // phuk
	clipped   // fck
	revoweled // feck, biatch
)

func (r *root) likeness(s []byte) likeness {
	var buffer, bones [64]byte
	sound := appendSound(buffer[:0], s)
	switch {
	case string(s) == r.text:
		return same
	case len(s) < 3 || string(appendSkeleton(bones[:0], s)) != r.skeleton:
		return unlike
	case string(sound) == r.sound && (len(r.text) > 3 || len(s) > 3 || bytes.IndexByte(s, 'z') >= 0):
		return respelled
	case len(r.text) < 4 || s[0] != r.text[0]:
		return unlike
	case !bytes.ContainsAny(s, "aeiouy"):
		return clipped
	case len(s) >= 4 && oneVowelDiffers(sound, r.sound):
		return revoweled
	}
	return unlike
}

// oneVowelDiffers reports whether two sounds differ only inside, in one run of vowels or by two letters changing places.
func oneVowelDiffers(a []byte, b string) bool {
	if a[0] != b[0] || a[len(a)-1] != b[len(b)-1] {
		return false
	}
	for len(a) > 0 && len(b) > 0 && a[0] == b[0] {
		a, b = a[1:], b[1:]
	}
	for len(a) > 0 && len(b) > 0 && a[len(a)-1] == b[len(b)-1] {
		a, b = a[:len(a)-1], b[:len(b)-1]
	}
	return len(bytes.Trim(a, "aeiouy")) == 0 && strings.Trim(b, "aeiouy") == "" || len(a) == 1 && b == "" && a[0] == 'k'
}

// IsInflection reports whether an ending is one of grammar's.
func IsInflection(ending []byte) bool {
	switch string(ending) {
	case "s", "es", "d", "ed", "ing", "er", "ers":
		return true
	}
	return false
}

// isEnding also knows those of slang, and that a root's last letter may be doubled before one.
func isEnding(last byte, s []byte) bool {
	if len(s) > 1 && s[0] == last && !isVowel(last) {
		s = s[1:]
	}
	for len(s) > 1 && (s[len(s)-1] == 's' || s[len(s)-1] == 'z') {
		s = s[:len(s)-1]
	}
	switch string(s) {
	case "s", "z", "e", "d", "ed", "in", "ing", "er", "y", "ey", "ie", "ier", "iest", "a", "ah", "uh", "ish", "less":
		return true
	}
	return len(s) == 1 && (s[0] == last || s[0] == 'r' && last == 'e')
}

// isRegular reports whether rest, which starts at a root's last letter, inflects the root by the rules of grammar.
// If the root with an e is a word too, then spiced is of spice and not of spic.
func isRegular(last byte, rest []byte, longerBase bool) bool {
	ending := string(rest[1:])
	switch {
	case rest[0] != last:
		return last == 'y' && (string(rest) == "ies" || string(rest) == "ied") || last == 'e' && string(rest) == "ing"
	case ending == "s":
		return last != 's'
	case last == 'e':
		return ending == "d"
	case ending == "es":
		return !longerBase && strings.IndexByte("sxzho", last) >= 0
	case rest[1] == last:
		return ending[1:] == "ed" || ending[1:] == "ing"
	}
	return !longerBase && (ending == "ed" || ending == "ing")
}
