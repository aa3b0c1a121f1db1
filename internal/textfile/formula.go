package textfile

import "strings"

// EscapeFormula puts an apostrophe before a cell that a spreadsheet would run
// as a formula, and before one that [UnescapeFormula] would take for escaped.
func EscapeFormula(cell string) string {
	if startsFormula(strings.TrimLeft(cell, "'")) {
		return "'" + cell
	}
	return cell
}

// UnescapeFormula undoes [EscapeFormula]. Any other apostrophe stays.
func UnescapeFormula(cell string) string {
	if startsFormula(strings.TrimLeft(cell, "'")) {
		return strings.TrimPrefix(cell, "'")
	}
	return cell
}

// startsFormula includes the full-width signs, which Excel accepts in East Asian locales.
func startsFormula(cell string) bool {
	return strings.IndexAny(cell, "=+-@＝＋－＠") == 0
}
