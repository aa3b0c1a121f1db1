package table

import (
	"encoding/csv"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"
)

// What encoding/csv writes is read back cell for cell, with its line numbers.
func FuzzRows(f *testing.F) {
	f.Add("a", "b", uint8(0))
	f.Add(`"a`, "b\n\"c\",", uint8(1))
	f.Add(" a；", "，\n", uint8(4))
	f.Fuzz(func(t *testing.T, a, b string, which uint8) {
		separators := []rune(Separators)
		separator, both := separators[int(which)%len(separators)], a+" "+b
		strays := separator == '\t' && strings.Contains(both, "\n") && strings.Contains(both, "\t") // see splitter.quoted
		if strays || !utf8.ValidString(both) || strings.ContainsAny(both, "\r"+bom) {
			t.Skip()
		}
		want := [][]string{{"1", a, b}, {"2", b, a}}
		var file strings.Builder
		w := csv.NewWriter(&file)
		w.Comma = separator
		if err := w.WriteAll(append([][]string{{"A title"}, {"ID", "x", "y"}}, want...)); err != nil {
			t.Fatal(err)
		}
		r, err := Columns{Required: []string{"id"}}.Open(file.String(), ",")
		if err != nil {
			t.Fatal(err)
		}
		line := 3
		for cells, err := range r.Rows() {
			if err != nil || len(want) == 0 || !slices.Equal(cells, want[0]) || r.Line() != line {
				t.Fatalf("%q: got %q at line %d, %v", &file, cells, r.Line(), err)
			}
			want, line = want[1:], line+1+strings.Count(both, "\n")
		}
		if len(want) > 0 {
			t.Errorf("%q lost %q", &file, want)
		}
	})
}
