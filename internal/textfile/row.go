package textfile

import "strings"

// AppendRow appends a CSV row that is safe in a spreadsheet. It quotes more than
// encoding/csv does: a spreadsheet that splits at
// semicolons or tabs would otherwise find a formula after one.
func AppendRow(b []byte, cells []string) []byte {
	for i, cell := range cells {
		if i > 0 {
			b = append(b, ',')
		}
		if cell = EscapeFormula(cell); strings.ContainsAny(cell, "\",;\t\r\n") {
			cell = `"` + strings.ReplaceAll(cell, `"`, `""`) + `"`
		}
		b = append(b, cell...)
	}
	return append(b, '\n')
}
