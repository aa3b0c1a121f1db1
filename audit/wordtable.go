package audit

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"github.com/moderation/moderation/internal/table"
)

var wordColumns = table.Columns{
	Required: []string{"word"},
	Optional: []string{"category", "score", "mode", "near", "unless", "within"},
}

// parseTable reads a .csv or .tsv list. Its cells override defaults.
func parseTable(text, separator string, defaults Entry) ([]Entry, error) {
	t, err := wordColumns.Open(text, separator)
	if errors.Is(err, table.ErrNoHeader) {
		return nil, errors.New(`no column is named "word"; add a first row such as word,category,score, or name a plain list .txt`)
	} else if err != nil {
		return nil, err
	}
	words := make([]Entry, 0, likelyEntries(text))
	for cells, err := range t.Rows() {
		w := defaults
		if w.Line = t.Line(); err == nil {
			err = w.fill(t, cells)
		}
		switch {
		case err != nil:
			return nil, t.At(err)
		case w.Text == "":
		case len(words) == table.MaxEntries:
			return nil, table.ErrTooMany
		default:
			words = append(words, w)
		}
	}
	return words, nil
}

// fill sets what a row says.
func (w *Entry) fill(t *table.Reader, cells []string) (err error) {
	var c Combination
	for i, cell := range cells {
		if cell = table.Text(cell); cell == "" {
			continue
		}
		if i >= len(t.Names) {
			return fmt.Errorf("there are more cells than columns; put quotes around a word that holds %q", t.Separator())
		}
		if strings.Contains(cell, "\n") { // two stray quotes would swallow the entries between them
			return errors.New("a quote is not closed; keep each row on one line")
		}
		switch t.Names[i] {
		case "word":
			w.Text = cell
		case "category":
			w.Category = cell
		case "score":
			w.Score, err = table.Score(cell)
		case "mode":
			err = w.SetMode(cmp.Or(table.Keyword(cell), cell))
		case "near":
			c.Near = cell
		case "unless":
			c.Unless = cell
		case "within":
			if c.Within, _ = table.Whole(cell); c.Within < 1 {
				err = fmt.Errorf("within %.80q is not a whole number of characters, such as 20", cell)
			}
		}
		if err != nil {
			return err
		}
	}
	if c == (Combination{}) {
		return nil
	}
	if w.Text == "" {
		return errors.New("the row has near, unless or within, but no word")
	}
	w.Combination = new(c)
	return nil
}
