// Package terminal makes users' text safe to show in a terminal.
package terminal

import (
	"io"
	"os"
	"strconv"
	"unicode"
	"unicode/utf8"

	"golang.org/x/term"
)

// Is reports whether w is a terminal that understands escape sequences.
func Is(w io.Writer) bool {
	f, ok := w.(*os.File)
	return ok && term.IsTerminal(int(f.Fd())) && os.Getenv("TERM") != "dumb"
}

// Printable escapes whatever in s could steer a terminal or break a line.
func Printable(s string) string { return string(AppendPrintable(nil, s)) }

// AppendPrintable appends [Printable] of s to b.
func AppendPrintable(b []byte, s string) []byte {
	if IsPlain(s) {
		return append(b, s...)
	}
	copied := 0
	for i := 0; i < len(s); {
		r, size := utf8.DecodeRuneInString(s[i:])
		if Steers(r) {
			b = appendEscape(append(b, s[copied:i]...), r)
			copied = i + size
		}
		i += size
	}
	return append(b, s[copied:]...)
}

func appendEscape(b []byte, r rune) []byte {
	if r == '\t' {
		return append(b, ' ')
	}
	quoted := strconv.QuoteRuneToASCII(r)
	return append(b, quoted[1:len(quoted)-1]...)
}

// Steers reports whether r is a control character, reorders or breaks a line,
// or stands for an invalid byte.
func Steers(r rune) bool {
	if r < 0xA0 {
		return r < ' ' || r >= 0x7F
	}
	if r > 0x2069 {
		return r == utf8.RuneError
	}
	return r == '\u2028' || r == '\u2029' || unicode.Is(unicode.Bidi_Control, r)
}
