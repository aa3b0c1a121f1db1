package audit

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/moderation/moderation/dfa"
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
		return fmt.Errorf("mode %q is not default, exact, homophones, forms or regex", name)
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

// ReadWords reads a word list of up to 128 MiB. The file name, less its folder
// and extension, is the category of the entries.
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
func ReadWords(r io.Reader, name, encoding string) ([]Entry, error) {
	e, err := textfile.Lookup(encoding)
	if err != nil {
		return nil, err
	}
	text, err := e.ReadAll(r, 0, maxListBytes)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	extension := filepath.Ext(name)
	defaults := Entry{Category: strings.TrimSuffix(filepath.Base(name), extension), File: name}
	switch strings.ToLower(extension) {
	case ".csv":
		return parseTable(text, ',', defaults)
	case ".tsv":
		return parseTable(text, '\t', defaults)
	}
	if startsWithHeader(text) {
		return parseTable(text, '\t', defaults)
	}
	return parseList(text, defaults)
}

func parseList(text string, w Entry) ([]Entry, error) {
	words := make([]Entry, 0, min(textfile.CountLineEnds(text), len(text)/4)+1)
	for _, separator := range []string{"，", "、", "|"} {
		text = strings.ReplaceAll(text, separator, ",")
	}
	for n, line := range textfile.Lines(text) {
		if line = trim(line); strings.HasPrefix(line, "#") {
			continue
		}
		for field := range strings.SplitSeq(line, ",") {
			w.Text, w.Line = trim(field), n
			if strings.Contains(w.Text, "\t") { // read as one phrase, two columns would match nothing
				return nil, w.locate(fmt.Errorf("%q has a tab in it; separate entries with commas, or name the columns in a first row such as word, category", w.Text))
			}
			if w.Text != "" {
				words = append(words, w)
			}
		}
	}
	return words, nil
}

// trim also drops the byte order mark that joining two files leaves at the start of a line.
func trim(s string) string { return strings.TrimSpace(strings.TrimPrefix(s, "\uFEFF")) }
