package terminal

import (
	"strings"
	"testing"
	"unicode"
)

func TestPrintable(t *testing.T) {
	for text, want := range map[string]string{
		"café，赌博 👍 \\":   "café，赌博 👍 \\",
		"a\tb":           "a b",
		"\x1b[2J\r\n\a":  `\x1b[2J\r\n\a`,
		"\u009b2J":       `\u009b2J`,
		"a\u202eb\u2028": `a\u202eb\u2028`,
		"\xe8\x1b[":      `\ufffd\x1b[`,
		"\xe8\xb5":       `\ufffd\ufffd`,
		"\x9b":           `\ufffd`,
	} {
		if got := Printable(text); got != want {
			t.Errorf("Printable(%q) = %q, want %q", text, got, want)
		}
	}
}

func TestNoCharacterThatSteersIsLeft(t *testing.T) {
	for r := range rune(0x10000) {
		if got := Printable(string(r)); strings.ContainsFunc(got, Steers) || strings.ContainsFunc(got, unicode.IsControl) {
			t.Errorf("%U is printed as %q", r, got)
		}
	}
}
