package rulebook

import (
	"cmp"
	"fmt"
	"io"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/moderation/moderation/audit"
	"github.com/moderation/moderation/internal/textfile"
)

// NameOf names a list after its file.
func NameOf(path string) string {
	base := strings.ToValidUTF8(filepath.Base(path), "\uFFFD")
	if name := strings.Trim(strings.TrimSuffix(base, filepath.Ext(base)), ". /"); name != "" {
		return name
	}
	return "list"
}

// Read reads a list from a file, as [audit.ReadWords] or [audit.ReadHashes]
// does. Entries without a category take the file's name.
func (k Kind) Read(name string, r io.Reader, file, encoding string) (List, error) {
	if k != Pictures {
		words, err := audit.ReadWords(r, file, encoding)
		if err != nil {
			return List{}, err
		}
		return k.ListOf(name, words)
	}
	source, err := audit.ReadHashes(r, file, encoding)
	if err != nil {
		return List{}, err
	}
	if len(source.TooPlain) > 0 {
		return List{}, fmt.Errorf("%s: the picture is too plain to recognise; remove the line", source.TooPlain[0])
	}
	return PictureList(name, source.Pictures)
}

// ListOf makes a list of words, phrases or domains.
func (k Kind) ListOf(name string, words []audit.Entry) (List, error) {
	entries := make([]Entry, len(words))
	for i, w := range words {
		entries[i] = Entry{Text: w.Text, Category: strings.ToValidUTF8(w.Category, "\uFFFD"), Score: w.Score, Mode: w.ModeName()}.At(w.File, w.Line)
		if c := w.Combination; c != nil {
			entries[i].Near, entries[i].Unless, entries[i].Within = c.Near, c.Unless, c.Within
		}
	}
	return List{Kind: k, Name: name}.adopt(entries)
}

// PictureList makes a list of pictures.
func PictureList(name string, pictures []audit.BlockedPicture) (List, error) {
	entries := make([]Entry, len(pictures))
	for i, p := range pictures {
		entries[i] = Entry{Text: p.Hash.String(), Category: cmp.Or(p.Category, "blocked"), Score: p.Score, Label: strings.ToValidUTF8(p.Label, "\uFFFD")}
	}
	return List{Kind: Pictures, Name: name}.adopt(entries)
}

// CSV returns the list as a table that [Kind.Read] reads back, and that is safe in a spreadsheet.
func (l List) CSV() []byte {
	// Two columns at least, so that the first row is known for a header under any file name.
	header, cells := []string{"word", "category"}, func(e *Entry) []string { return []string{e.Text, l.Name} }
	score := func(e *Entry) string { return strconv.FormatFloat(e.Weight(), 'f', -1, 64) }
	switch l.Kind {
	case Words:
		header = []string{"word", "category", "score", "mode", "near", "unless", "within"}
		cells = func(e *Entry) []string {
			return []string{e.Text, e.Category, score(e), e.Mode, e.Near, e.Unless, strings.TrimPrefix(strconv.Itoa(e.Within), "0")}
		}
	case Pictures:
		header = []string{"hash", "category", "score", "label"}
		cells = func(e *Entry) []string { return []string{e.Text, e.Category, score(e), e.Label} }
	case Allow, BlockedDomains, AllowedDomains:
	}
	table := textfile.AppendRow([]byte("\uFEFF"), header) // without the mark, Excel would not read UTF-8
	for i := range l.Entries {
		table = textfile.AppendRow(table, cells(&l.Entries[i]))
	}
	return table
}
