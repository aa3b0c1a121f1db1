package contact

import (
	"slices"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// A glyph is a character in its plain form, with its classes above it. Unlike
// the word matcher we keep accents and look-alikes: göod.com is not good.com.
type glyph uint32

const (
	letter    glyph = 1 << (21 + iota) // of an alphabet
	digit                              // 8, ８ or ⑧
	spelled                            // 八 or 捌
	han                                // any Chinese character
	invisible                          // or combining
	cueStart                           // the first character of a cue
	cueRest                            // it may follow that

	alnum   = letter | digit
	numeral = digit | spelled
	stop    = alnum | spelled | cueStart
)

func (g glyph) rune() rune { return rune(g & (letter - 1)) }

// isFiller reports whether g is a space or a symbol within a line.
func (g glyph) isFiller() bool {
	return g != 0 && g&(alnum|han) == 0 && g != '\n' && g != '\r'
}

func (g glyph) in(set string) bool { return strings.ContainsRune(set, g.rune()) }

type glyphTable [1 << 16]glyph

var table = sync.OnceValue(func() *glyphTable {
	t := new(glyphTable)
	for r := range t {
		t[r] = classify(rune(r))
	}
	for _, row := range []string{"零一二三四五六七八九", "〇壹贰叁肆伍陆柒捌玖", "洞幺貳參肆伍陸拐捌勾"} {
		for value, r := range []rune(row) {
			t[r] = glyph('0'+value) | spelled | han
		}
	}
	for _, one := range "❶➀➊⓵⑴⒈㈠㊀" {
		for value := range rune(9) {
			t[one+value] = glyph('1'+value) | digit
		}
	}
	t['⓿'] = '0' | digit
	t['➕'] = '+'
	for _, list := range cues {
		for _, c := range list {
			if c.second != 0 {
				t[c.second] |= cueRest
			}
		}
	}
	for _, word := range slices.Concat(promises, glue) {
		if r, _ := utf8.DecodeRuneInString(word); t[r]&han != 0 {
			t[r] |= cueRest
		}
	}
	for _, pair := range strings.Fields("電电 話话 機机 號号 碼码 聯联 繫系 係系 線线 熱热 撥拨 點点 維维 圍围 衛卫 鵝鹅 詢询 諮咨 為为 眾众") {
		forms := []rune(pair)
		t[forms[0]] = t[forms[1]]
	}
	for r, g := range t {
		if cues[g.rune()] != nil {
			t[r] |= cueStart
		}
	}
	return t
})

func classify(r rune) glyph {
	if 0x4E00 <= r && r <= 0x9FFF || unicode.Is(unicode.Han, r) {
		return glyph(r) | han
	}
	if 0xAC00 <= r && r <= 0xF8FF { // Hangul and private use, a third of the table
		return glyph(r)
	}
	if unicode.In(r, unicode.Cf, unicode.Mn, unicode.Me) {
		return invisible
	}
	var buffer [utf8.UTFMax]byte
	if plain := norm.NFKC.Properties(utf8.AppendRune(buffer[:0], r)).Decomposition(); len(plain) == 1 {
		r = rune(plain[0])
	}
	switch r = unicode.ToLower(r); {
	case '0' <= r && r <= '9':
		return glyph(r) | digit
	case unicode.IsLower(r):
		return glyph(r) | letter
	case unicode.Is(unicode.Pd, r):
		return '-'
	}
	return glyph(r)
}

// glyph returns the visible character at i and its end, or 0 after the text.
func (s *scanner) glyph(i int) (glyph, int) {
	for i < len(s.text) {
		r, size := utf8.DecodeRuneInString(s.text[i:])
		i += size
		if g := s.lookUp(r); g != invisible {
			return g, i
		}
	}
	return 0, i
}

// before returns the character that ends at i, or 0.
func (s *scanner) before(i int) (glyph, int) {
	if i == 0 {
		return 0, 0
	}
	r, size := utf8.DecodeLastRuneInString(s.text[:i])
	return s.lookUp(r), i - size
}

func (s *scanner) lookUp(r rune) glyph {
	if int(r) < len(s.table) {
		return s.table[r]
	}
	return classify(r)
}

// span returns the end of the characters of a class from i.
func (s *scanner) span(i int, class glyph) int {
	for {
		g, next := s.glyph(i)
		if g&class == 0 {
			return i
		}
		i = next
	}
}

// match returns the end of the first of words that stands at i.
func (s *scanner) match(i int, words ...string) (int, bool) {
	first, second := s.glyph(i)
words:
	for _, word := range words {
		r, size := utf8.DecodeRuneInString(word)
		if r != first.rune() {
			continue
		}
		end := second
		for _, r := range word[size:] {
			var g glyph
			if g, end = s.glyph(end); g.rune() != r {
				continue words
			}
		}
		return end, true
	}
	return i, false
}

// plain returns a stretch of the text in its plain form.
func (s *scanner) plain(start, end int) string {
	var b strings.Builder
	for _, r := range s.text[start:end] {
		if g := s.lookUp(r); g&spelled != 0 {
			b.WriteRune(r)
		} else if g != invisible {
			b.WriteRune(g.rune())
		}
	}
	return b.String()
}
