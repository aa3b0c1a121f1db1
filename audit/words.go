package audit

import (
	"cmp"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/moderation/moderation/dfa"
	"github.com/moderation/moderation/internal/table"
	"github.com/moderation/moderation/internal/textfile"
)

// An Entry is a word, a phrase or a rule of a list.
type Entry struct {
	Text     string
	Category string   // "words" if empty
	Score    *float64 // from 0 to 1; nil is 1
	Mode     dfa.Mode

	// Regexp makes Text a regular expression in the syntax of package regexp.
	// It is matched against the text as written, whatever the Mode.
	Regexp bool

	// Combination, if not nil, names the words that must, and must not, be near.
	Combination *Combination

	// Where it was read, for error messages.
	File string
	Line int
}

// String is what a finding has as its Entry: the Text, and the other words of a combination.
func (w Entry) String() string {
	name := w.Text
	if c := w.Combination; c != nil && c.Near != "" {
		name += " & " + c.Near
	}
	if c := w.Combination; c != nil && c.Unless != "" {
		name += " unless " + c.Unless
	}
	return name
}

var modeNames = [...]string{dfa.Default: "", dfa.Exact: "exact", dfa.Forms: "forms", dfa.Sounds: "homophones"}

// ModeName is what a table has for w in the column mode: "" for the default.
func (w Entry) ModeName() string {
	if w.Regexp {
		return "regex"
	}
	return modeNames[w.Mode]
}

// SetMode is the reverse of [Entry.ModeName].
func (w *Entry) SetMode(name string) error {
	switch strings.ToLower(name) {
	case "", "default":
	case "exact":
		w.Mode = dfa.Exact
	case "forms", "word-forms", "word_forms":
		w.Mode = dfa.Forms
	case "homophones", "homophone":
		w.Mode = dfa.Sounds
	case "regex", "regexp":
		w.Regexp = true
	default:
		return fmt.Errorf("mode %.80q is not default, exact, homophones, forms or regex", name)
	}
	return nil
}

// locate prefixes err with the place where w was read.
func (w Entry) locate(err error) error {
	if w.File == "" {
		return err
	}
	return fmt.Errorf("%s: line %d: %w", w.File, w.Line, err)
}

// Words makes entries of one category, each with the score 1.
func Words(category string, texts ...string) []Entry {
	words := make([]Entry, len(texts))
	for i, text := range texts {
		words[i] = Entry{Text: text, Category: category}
	}
	return words
}

const maxListBytes = 128 << 20

// ReadWordFile reads the word list at path, as [ReadWords] does.
func ReadWordFile(path, encoding string) ([]Entry, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	return ReadWords(f, path, encoding)
}

// ReadWords reads a word list of up to 128 MiB and 5 million entries. The file
// name, less its folder and extension, is the category of the entries.
//
// A plain list has one entry a line, or several separated by , ， 、 or |, and
// comment lines that start with #. A name ending in .csv or .tsv means a table
// with the column word and, if wanted, category, score, mode, and the near,
// unless and within of a [Combination]. So does a
// first line that names word and another of those.
//
// The list is in the encoding that its byte order mark says, or else in the
// named one, such as "gb18030"; "" is UTF-8. A list without entries is empty,
// not nil, so it never stands for the starter list.
func ReadWords(r io.Reader, name, encoding string) (words []Entry, err error) {
	text, err := readList(r, name, encoding, maxListBytes)
	if err != nil {
		return nil, err
	}
	defaults := Entry{Category: categoryOf(name), File: name}
	switch strings.ToLower(filepath.Ext(name)) {
	case ".csv":
		words, err = parseTable(text, ",", defaults)
	case ".tsv":
		words, err = parseTable(text, "\t", defaults)
	default:
		words, err = parseList(text, defaults)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	return words, nil
}

// readList returns the text of a list of words or hashes.
func readList(r io.Reader, name, encoding string, maxBytes int) (string, error) {
	e, err := textfile.Lookup(encoding)
	if err != nil {
		return "", err
	}
	text, err := table.ReadAll(r, e, maxBytes)
	if err != nil {
		return "", fmt.Errorf("%s: %w", name, err)
	}
	return text, nil
}

func categoryOf(path string) string {
	return strings.TrimSuffix(filepath.Base(path), filepath.Ext(path))
}

func likelyEntries(text string) int {
	return min(strings.Count(text, "\n"), len(text)/4, table.MaxEntries) + 1
}

func parseList(original string, w Entry) ([]Entry, error) {
	words, text := make([]Entry, 0, likelyEntries(original)), original
	for _, separator := range []string{"，", "、", "|"} {
		text = strings.ReplaceAll(text, separator, ",")
	}
	for n, line := range textfile.Lines(text) {
		switch line = trim(line); {
		case line == "" || line[0] == '#':
			continue
		case n <= table.MaxTitleLines && wordColumns.IsHeader(line): // spreadsheets save tab-separated text as .txt
			if len(words) > 0 {
				return nil, fmt.Errorf("line %d names the columns of a table; remove the lines above it or, if they are a title, name the file .csv", n)
			}
			return parseTable(original, "\t", w)
		case line[0] == '"': // as a spreadsheet or a program saves a cell
			if cells, err := table.Split(nil, line, ","); err == nil {
				line = strings.Join(cells, ",")
			}
		}
		for field := range strings.SplitSeq(line, ",") {
			switch w.Text, w.Line = trim(field), n; {
			case w.Text == "":
			case strings.Contains(w.Text, "\t"): // read as one phrase, two columns would match nothing
				return nil, fmt.Errorf("line %d: %.80q has a tab in it; separate entries with commas, or name the columns in a first row such as word, category", n, w.Text)
			case len(words) == table.MaxEntries:
				return nil, table.ErrTooMany
			default:
				words = append(words, w)
			}
		}
	}
	if strings.Contains(text, ";") || strings.Contains(text, "；") {
		return words, checkSemicolons(words)
	}
	return words, nil
}

// checkSemicolons refuses a list that was meant to be divided by them, and would match nothing.
func checkSemicolons(words []Entry) error {
	var suspects int
	var first Entry
	for _, w := range words {
		if strings.ContainsAny(w.Text, ";；") {
			suspects, first = suspects+1, cmp.Or(first, w)
		}
	}
	if 2*suspects <= len(words) {
		return nil
	}
	return fmt.Errorf("line %d: %.80q has a semicolon, as most entries do; separate entries with commas or, if it is part of them, use a .csv with the column word",
		first.Line, first.Text)
}

// trim also drops the byte order mark that joining two files leaves at the start of a line.
func trim(s string) string { return strings.TrimSpace(strings.TrimPrefix(s, "\uFEFF")) }
