package audit

import (
	"encoding/csv"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/moderation/moderation/internal/textfile"
)

// A header is the row of a table that names its columns.
type header struct {
	line      int
	separator rune
	names     []string // in lower case
}

// parseTable reads a .csv or .tsv list. Its cells override defaults.
func parseTable(text string, separator rune, defaults Entry) ([]Entry, error) {
	h, err := findHeader(text, separator)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", defaults.File, err)
	}
	words := []Entry{}
	for n, line := range textfile.Lines(text) {
		if n <= h.line || trim(line) == "" {
			continue
		}
		w := defaults
		w.Line = n
		if err := h.parseRow(line, &w); err != nil {
			return nil, w.locate(err)
		}
		if w.Text != "" {
			words = append(words, w)
		}
	}
	return words, nil
}

// findHeader finds the first row with a column named word, below any title.
// Spreadsheets choose the separator by locale, whatever the extension says.
func findHeader(text string, usual rune) (header, error) {
	const maxTitleLines = 100
	for n, line := range textfile.Lines(text) {
		if n > maxTitleLines {
			break
		}
		for _, separator := range []rune{usual, ',', '\t', ';', '|', '，'} {
			names, err := splitRow(strings.ToLower(line), separator)
			if err != nil || !slices.Contains(names, "word") {
				continue
			}
			for i, name := range names {
				if name != "" && slices.Contains(names[:i], name) {
					return header{}, fmt.Errorf("line %d: there are two columns named %q", n, name)
				}
			}
			return header{n, separator, names}, nil
		}
	}
	return header{}, errors.New(`no column is named "word"; add a first row such as word,category,score, or name a plain list .txt`)
}

// startsWithHeader recognises a table under a plain list's name: spreadsheets save tab-separated text as .txt.
func startsWithHeader(text string) bool {
	for _, line := range textfile.Lines(text) {
		if line = trim(line); line != "" && line[0] != '#' {
			h, err := findHeader(line, '\t')
			return err == nil && slices.ContainsFunc(h.names, func(name string) bool {
				return slices.Contains([]string{"category", "score", "mode", "near", "unless", "within"}, name)
			})
		}
	}
	return false
}

// splitRow splits one line into trimmed cells. Rows are read one at a time so
// that a stray quote cannot swallow the entries below it.
func splitRow(line string, separator rune) ([]string, error) {
	cells := strings.Split(line, string(separator))
	if slices.ContainsFunc(cells, func(cell string) bool { return strings.HasPrefix(trim(cell), `"`) }) {
		if strings.Count(line, `"`)%2 != 0 {
			return nil, errors.New(`a quote is not closed; keep each row on one line, and write a quote inside a quoted cell as ""`)
		}
		r := csv.NewReader(strings.NewReader(strings.Trim(line, " ")))
		r.Comma, r.LazyQuotes, r.TrimLeadingSpace = separator, true, separator != '\t'
		var err error
		if cells, err = r.Read(); err != nil {
			return nil, err
		}
	}
	for i := range cells {
		cells[i] = trim(cells[i])
	}
	return cells, nil
}

func (h header) parseRow(line string, w *Entry) error {
	cells, err := splitRow(line, h.separator)
	if err != nil {
		return err
	}
	if slices.EqualFunc(cells, h.names, strings.EqualFold) && len(cells) > 1 {
		return nil // the header again, where two files were joined
	}
	if len(cells) > len(h.names) && strings.Join(cells[len(h.names):], "") != "" {
		return fmt.Errorf("there are more cells than columns; put quotes around a word that holds %q", h.separator)
	}
	var c Combination
	for i, cell := range cells {
		if cell == "" {
			continue
		}
		switch h.names[i] {
		case "word":
			w.Text = textfile.UnescapeFormula(cell)
		case "category":
			w.Category = textfile.UnescapeFormula(cell)
		case "score":
			score, err := strconv.ParseFloat(strings.Replace(cell, ",", ".", 1), 64)
			if err != nil || !isShare(score) {
				return fmt.Errorf("score %q is not a number from 0 to 1", cell)
			}
			w.Score = &score
		case "mode":
			if err := w.SetMode(cell); err != nil {
				return err
			}
		case "near":
			c.Near = textfile.UnescapeFormula(cell)
		case "unless":
			c.Unless = textfile.UnescapeFormula(cell)
		case "within":
			n, err := strconv.Atoi(strings.TrimSuffix(cell, ".0")) // as data tools write a column with gaps
			if err != nil || n < 1 {
				return fmt.Errorf("within %q is not a whole number of characters, such as 20", cell)
			}
			c.Within = n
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
