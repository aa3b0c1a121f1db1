// Package labelled reads tables of labelled texts, and measures predictions against their labels.
package labelled

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/moderation/moderation/audit/classifier"
	"github.com/moderation/moderation/internal/textfile"
)

// A Row is an example, with the place where it was read.
type Row struct {
	classifier.Example
	File string
	Line int
}

const maxTableBytes = 256 << 20

// Read reads a table with the columns label and text, in any order, among any
// others and below any title. Labels are put in lower case. Rows without text are left out.
func Read(r io.Reader, name string, encoding textfile.Encoding) ([]Row, error) {
	text, err := encoding.ReadAll(r, 0, maxTableBytes)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	rows, err := parse(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(text), name)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	return rows, nil
}

func parse(text, name string) ([]Row, error) {
	records, h, err := findHeader(text)
	if err != nil {
		return nil, err
	}
	var rows []Row
	for records.rest != "" {
		row := Row{File: name, Line: records.line}
		cells, err := records.next()
		if err == nil {
			row.Example, err = h.example(cells, records.separator)
		}
		if err != nil {
			return nil, fmt.Errorf("line %d: %w", row.Line, err)
		}
		if row.Text != "" {
			rows = append(rows, row)
		}
	}
	if len(rows) == 0 {
		return nil, errors.New("the table has no rows with text")
	}
	return rows, nil
}

// A header says where the columns are.
type header struct{ label, text, columns int }

// findHeader returns the records below the header. Spreadsheets choose the
// separator by locale, whatever the file's extension says.
func findHeader(text string) (*records, header, error) {
	const maxTitleLines = 100
	for line := 1; line <= maxTitleLines && text != ""; line++ {
		first, rest, _ := strings.Cut(text, "\n")
		for _, separator := range []string{"\t", ",", ";", "|", "，"} {
			names, _ := (&records{rest: first, separator: separator}).next() // a title may be anything
			for i := range names {
				names[i] = normal(names[i])
			}
			h := header{slices.Index(names, "label"), slices.Index(names, "text"), len(names)}
			if h.label < 0 || h.text < 0 {
				continue
			}
			if slices.Contains(names[h.label+1:], "label") || slices.Contains(names[h.text+1:], "text") {
				return nil, h, fmt.Errorf("line %d: two columns are named label, or text", line)
			}
			return &records{rest, separator, line + 1}, h, nil
		}
		text = rest
	}
	return nil, header{}, errors.New(`no row names the columns "label" and "text"; add one at the top`)
}

// normal gives one spelling to a label however it was typed, such as ＯＫ or "Ok.".
// It also drops the byte order mark that joining two files leaves at the start of a line.
func normal(cell string) string {
	return strings.ToLower(strings.TrimSpace(strings.Trim(norm.NFKC.String(cell), " \uFEFF.。")))
}

// example reads a row. One to pass over has no text.
func (h header) example(cells []string, separator string) (classifier.Example, error) {
	var e classifier.Example
	given := len(cells)
	for len(cells) > 0 && strings.TrimSpace(cells[len(cells)-1]) == "" {
		cells = cells[:len(cells)-1]
	}
	switch {
	case len(cells) == 0:
		return e, nil
	case given <= max(h.label, h.text):
		return e, fmt.Errorf("the row has no %q between a label and a text; put quotes around a text of several lines", separator)
	case len(cells) > h.columns && h.text != h.columns-1:
		return e, fmt.Errorf("there are more cells than columns; put quotes around a text that holds %q", separator)
	case len(cells) > h.columns: // in the last column, a separator can only be part of the text
		cells[h.text] = strings.Join(cells[h.text:], separator)
	}
	cells = cells[:given]
	e.Label, e.Text = normal(cells[h.label]), strings.TrimSpace(cells[h.text])
	switch {
	case e.Label == "label" && normal(e.Text) == "text": // the header again, where two files were joined
		e.Text = ""
	case e.Label == "" && e.Text != "":
		return e, fmt.Errorf("the text has no label; harmless text is labelled %s", classifier.Harmless)
	}
	return e, nil
}
