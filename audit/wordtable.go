package audit

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"github.com/moderation/moderation/internal/table"
)

const maxCellBytes = 64 << 10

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
	var count int
	for cells, err := range t.Rows() {
		w := defaults
		if w.Line = t.Line(); err == nil {
			err = w.fill(t, cells)
		}
		if err != nil {
			return nil, t.At(err)
		}
		if w.Text == "" {
			continue
		}
		if count += w.countWords(); count > table.MaxEntries {
			return nil, table.ErrTooMany
		}
		words = append(words, w)
	}
	return words, nil
}

func (w *Entry) countWords() int {
	if w.Combination == nil {
		return 1
	}
	return len(w.Terms()) + len(splitGroups(w.Combination.Unless)[0])
}

// fill sets what a row says.
func (w *Entry) fill(t *table.Reader, cells []string) (err error) {
	var c Combination
	for i, cell := range cells {
		switch cell = table.Text(cell); {
		case cell == "":
			continue
		case i >= len(t.Names):
			return fmt.Errorf("there are more cells than columns; put quotes around a word that holds %q", t.Separator())
		case strings.Contains(cell, "\n"): // two stray quotes would swallow the entries between them
			return errors.New("a quote is not closed; keep each row on one line")
		case len(cell) > maxCellBytes:
			return fmt.Errorf("%.40q is longer than %d KiB", cell, maxCellBytes>>10)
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
