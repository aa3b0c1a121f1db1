package dfa

import "unicode/utf8"

// AppendFold appends r as a [Matcher] reads it: in lower case, ordinary width
// and simplified script, and without accents. An invisible character or a
// combining mark adds nothing, and a ligature adds several characters.
func AppendFold(dst []byte, r rune) []byte {
	loadTables()
	switch c := charOf(r); {
	case c&expands != 0:
		return append(dst, tables.expansions[c.rune()]...)
	case c.ignored():
		return dst
	default:
		return utf8.AppendRune(dst, c.rune())
	}
}
