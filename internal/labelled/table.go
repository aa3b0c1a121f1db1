// Package labelled reads tables of labelled texts, and measures predictions against their labels.
package labelled

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/moderation/moderation/audit/classifier"
	"github.com/moderation/moderation/internal/table"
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
	text, err := table.ReadAll(r, encoding, maxTableBytes)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	rows, err := parse(text, name)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	return rows, nil
}

func parse(text, name string) ([]Row, error) {
	t, err := table.Columns{Required: []string{"label", "text"}}.Open(text, "\t")
	if errors.Is(err, table.ErrNoHeader) {
		return nil, fmt.Errorf(`%w "label" and "text"; add one at the top`, err)
	} else if err != nil {
		return nil, err
	}
	var rows []Row
	for cells, err := range t.Rows() {
		row := Row{File: name, Line: t.Line()}
		if err == nil {
			row.Example, err = example(t, cells)
		}
		switch {
		case err != nil:
			return nil, t.At(err)
		case row.Text == "":
		case len(rows) == table.MaxEntries:
			return nil, table.ErrTooMany
		default:
			rows = append(rows, row)
		}
	}
	if len(rows) == 0 {
		return nil, errors.New("the table has no rows with text")
	}
	return rows, nil
}

func example(t *table.Reader, cells []string) (e classifier.Example, err error) {
	label, text, columns := slices.Index(t.Names, "label"), slices.Index(t.Names, "text"), len(t.Names)
	filled := len(cells)
	for filled > 0 && strings.TrimSpace(cells[filled-1]) == "" {
		filled--
	}
	switch {
	case len(cells) <= max(label, text):
		return e, fmt.Errorf("the row has no %q between a label and a text; put quotes around a text of several lines", t.Separator())
	case filled > columns && text != columns-1:
		return e, fmt.Errorf("there are more cells than columns; put quotes around a text that holds %q", t.Separator())
	case filled > columns: // in the last column, a separator can only be part of the text
		cells[text] = strings.Join(cells[text:filled], t.Separator())
	}
	e.Label, e.Text = table.Keyword(cells[label]), strings.TrimSpace(cells[text])
	if e.Label == "" && e.Text != "" {
		return e, fmt.Errorf("the text has no label; harmless text is labelled %s", classifier.Harmless)
	}
	return e, nil
}
