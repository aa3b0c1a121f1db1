package labelled

import (
	"errors"
	"strings"
)

// records takes a table apart. It is not encoding/csv because tab-separated
// files come in two kinds: spreadsheets quote cells, and programs do not, so
// that a comment may well start with a quote that is never closed.
type records struct {
	rest      string // with LF for every line end
	separator string
	line      int // where rest starts
}

// next returns the cells of the next row.
func (r *records) next() ([]string, error) {
	var cells []string
	for {
		cell, err := r.cell()
		if err != nil {
			return nil, err
		}
		cells = append(cells, cell)
		var more bool
		if r.rest, more = strings.CutPrefix(r.rest, r.separator); !more {
			r.rest = strings.TrimPrefix(r.rest, "\n")
			r.line++
			return cells, nil
		}
	}
}

func (r *records) cell() (string, error) {
	if inside, ok := strings.CutPrefix(strings.TrimLeft(r.rest, " \uFEFF"), `"`); ok {
		if cell, ok := r.quoted(inside); ok {
			return cell, nil
		}
		if r.separator != "\t" {
			return "", errors.New(`a quoted cell does not end at a quote; write a quote inside it as ""`)
		}
	}
	end := 0
	for end < len(r.rest) && r.rest[end] != '\n' && !strings.HasPrefix(r.rest[end:], r.separator) {
		end++
	}
	cell := r.rest[:end]
	r.rest = r.rest[end:]
	return cell, nil
}

// quoted reads a cell from just after its opening quote, if it is well formed.
func (r *records) quoted(inside string) (cell string, ok bool) {
	after := inside
	for {
		if _, after, ok = strings.Cut(after, `"`); !ok {
			return "", false
		}
		if after, ok = strings.CutPrefix(after, `"`); !ok {
			break
		}
	}
	cell, after = inside[:len(inside)-len(after)-1], strings.TrimLeft(after, " ")
	if after != "" && after[0] != '\n' && !strings.HasPrefix(after, r.separator) {
		return "", false
	}
	if _, below, _ := strings.Cut(cell, "\n"); r.separator == "\t" && strings.Contains(below, "\t") {
		return "", false // two stray quotes, with rows between them
	}
	r.rest = after
	r.line += strings.Count(cell, "\n")
	return strings.ReplaceAll(cell, `""`, `"`), true
}
