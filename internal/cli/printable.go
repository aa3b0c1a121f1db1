package cli

import (
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// printable escapes whatever in s could steer a terminal or break a line.
func printable(s string) string {
	if !strings.ContainsFunc(s, steers) {
		return s
	}
	var b strings.Builder
	for _, r := range s {
		switch {
		case r == '\t':
			b.WriteByte(' ')
		case r != utf8.RuneError && steers(r):
			b.WriteString(strings.Trim(strconv.QuoteRuneToASCII(r), "'"))
		default:
			b.WriteRune(r)
		}
	}
	return b.String()
}

// steers reports whether r is a control character, reorders or breaks a line,
// or stands for an invalid byte.
func steers(r rune) bool {
	if r < 0xA0 {
		return r < ' ' || r >= 0x7F
	}
	if r > 0x2069 {
		return r == utf8.RuneError
	}
	return r == '\u2028' || r == '\u2029' || unicode.Is(unicode.Bidi_Control, r)
}
