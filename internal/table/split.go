package table

import (
	"errors"
	"strings"
)

// maxColumns is as many as a spreadsheet has.
const maxColumns = 16384

var (
	errTooWide   = errors.New("the row has more than 16,384 cells")
	errOpenQuote = errors.New(`a quote is not closed at the end of its cell; write a quote inside a quoted cell as ""`)
)

// Split appends the cells of one line to cells.
func Split(cells []string, line, separator string) ([]string, error) {
	s := splitter{rest: line, separator: separator}
	return s.row(cells)
}

// A splitter takes a table apart. It is not encoding/csv because tab-separated
// files come in two kinds: spreadsheets quote cells, and programs do not, so
// that a comment may well start with a quote that is never closed.
type splitter struct {
	rest      string // with LF for every line end
	separator string
	lines     int // above rest
}

// row appends the cells of the next row.
func (s *splitter) row(cells []string) ([]string, error) {
	for range maxColumns {
		cell, err := s.cell()
		if err != nil {
			return nil, err
		}
		cells = append(cells, cell)
		var more bool
		if s.rest, more = strings.CutPrefix(s.rest, s.separator); !more {
			s.rest = strings.TrimPrefix(s.rest, "\n")
			s.lines++
			return cells, nil
		}
	}
	return nil, errTooWide
}

func (s *splitter) cell() (string, error) {
	s.rest = strings.TrimPrefix(s.rest, bom)
	if inside, ok := strings.CutPrefix(strings.TrimLeft(s.rest, " "), `"`); ok {
		if cell, ok := s.quoted(inside); ok {
			return cell, nil
		}
		if s.separator != "\t" {
			return "", errOpenQuote
		}
	}
	end := 0
	for end < len(s.rest) && !s.endsCell(s.rest[end:]) {
		end++
	}
	cell := s.rest[:end]
	s.rest = s.rest[end:]
	return cell, nil
}

func (s *splitter) endsCell(rest string) bool {
	return rest[0] == '\n' || rest[0] == s.separator[0] && strings.HasPrefix(rest, s.separator)
}

// quoted reads a cell from just after its opening quote, if it is well formed.
func (s *splitter) quoted(inside string) (cell string, ok bool) {
	after := inside
	for {
		if _, after, ok = strings.Cut(after, `"`); !ok {
			return "", false
		}
		if after, ok = strings.CutPrefix(after, `"`); !ok {
			break
		}
	}
	cell = inside[:len(inside)-len(after)-1]
	if s.separator != " " {
		after = strings.TrimLeft(after, " ")
	}
	if after != "" && !s.endsCell(after) {
		return "", false
	}
	if _, below, _ := strings.Cut(cell, "\n"); s.separator == "\t" && strings.Contains(below, "\t") {
		return "", false // two stray quotes, with rows between them
	}
	s.rest = after
	s.lines += strings.Count(cell, "\n")
	return strings.ReplaceAll(cell, `""`, `"`), true
}
