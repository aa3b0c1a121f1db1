// Package table reads lists and tables as spreadsheets save them and people
// type them: below a title, with any separator, and with columns in any order.
package table

import (
	"errors"
	"fmt"
	"iter"
	"slices"
	"strings"
)

// MaxTitleLines is how far down a header is looked for.
const MaxTitleLines = 100

// Separators are those that a table may have. Spreadsheets choose one by
// locale, whatever the file's extension says.
const Separators = ",\t;|，"

// ErrNoHeader means that no row names the required columns.
var ErrNoHeader = errors.New("no row names the columns")

// Columns are the names that a kind of table knows. It may have others too.
type Columns struct{ Required, Optional []string }

// A Reader reads the rows below a header.
type Reader struct {
	Names []string // of the current row's columns, as keywords

	columns Columns
	splitter
	line int
}

// Open finds the header in what [ReadAll] returned. A table of one column is
// taken to have the usual separator.
func (c Columns) Open(text, usual string) (*Reader, error) {
	for n := 1; n <= MaxTitleLines && text != ""; n++ {
		var line string
		line, text, _ = strings.Cut(text, "\n")
		if names, separator := c.header(line, usual); names != nil {
			r := &Reader{columns: c, splitter: splitter{text, separator, n}, line: n}
			return r, r.At(r.rename(names))
		}
	}
	return nil, ErrNoHeader
}

// IsHeader reports whether a line names the required columns and one more, so
// that it can hardly be anything else.
func (c Columns) IsHeader(line string) bool {
	names, _ := c.header(line, "\t")
	return c.known(names) > len(c.Required)
}

func (c Columns) header(line, usual string) (names []string, separator string) {
	const maxBytes = 1 << 20
	if len(line) > maxBytes || !strings.Contains(Keyword(line), c.Required[0]) {
		return nil, ""
	}
	for separator := range strings.SplitSeq(usual+Separators, "") {
		cells, _ := Split(nil, line, separator) // a title may be anything
		if names = keywords(cells); c.known(names) > 0 {
			return names, separator
		}
	}
	return nil, ""
}

// known counts the names that c has, or returns 0 if a required one is missing.
func (c Columns) known(names []string) (n int) {
	for i, name := range slices.Concat(c.Required, c.Optional) {
		if slices.Contains(names, name) {
			n++
		} else if i < len(c.Required) {
			return 0
		}
	}
	return n
}

func (r *Reader) rename(names []string) error {
	for _, name := range slices.Concat(r.columns.Required, r.columns.Optional) {
		if i := slices.Index(names, name); i >= 0 && slices.Contains(names[i+1:], name) {
			return fmt.Errorf("there are two columns named %q", name)
		}
	}
	r.Names = names
	return nil
}

// Rows yields the cells of each row that is not empty, or ends with an error.
// The slice is valid until the next.
func (r *Reader) Rows() iter.Seq2[[]string, error] {
	return func(yield func([]string, error) bool) {
		var cells []string
		for r.rest != "" {
			r.line = r.lines + 1
			var err error
			switch cells, err = r.row(cells[:0]); {
			case err != nil:
			case r.isEmpty(cells):
				continue
			case r.isHeaderAgain(cells):
				if err = r.rename(keywords(cells)); err == nil {
					continue
				}
			}
			if !yield(cells, err) || err != nil {
				return
			}
		}
	}
}

// isEmpty includes the rule under the header of a Markdown table.
func (r *Reader) isEmpty(cells []string) bool {
	return !slices.ContainsFunc(cells, func(cell string) bool {
		return strings.TrimSpace(cell) != "" && (r.separator != "|" || strings.Trim(cell, " -:") != "")
	})
}

// isHeaderAgain finds where two files were joined. The second may have its
// columns in another order.
func (r *Reader) isHeaderAgain(cells []string) bool {
	first := func(cell string) bool { return strings.EqualFold(strings.TrimSpace(cell), r.columns.Required[0]) }
	if len(cells) < 2 || !slices.ContainsFunc(cells, first) {
		return false
	}
	names := keywords(cells)
	return r.columns.known(names) > 1 || slices.Equal(names, r.Names)
}

// Separator is what divides the cells.
func (r *Reader) Separator() string { return r.separator }

// Line is where the current row starts.
func (r *Reader) Line() int { return r.line }

// At prefixes an error, if there is one, with the current row's line.
func (r *Reader) At(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("line %d: %w", r.line, err)
}
