package policy

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/moderation/moderation/audit/rulebook"
	"github.com/moderation/moderation/internal/textfile"
)

const (
	maxDocumentBytes = 128 << 20

	// Two bytes can stand for an entry, which takes over a hundred once decoded.
	// No export within the size has this many commas.
	maxDocumentCommas = 10_000_000
)

// ImportDocument replaces the whole draft with a book in JSON, such as another site's export.
func (s *Store) ImportDocument(ctx context.Context, revision int, r io.Reader) (State, error) {
	book, err := readDocument(r)
	if err != nil {
		return State{}, invalid(err)
	}
	return s.edit(ctx, &revision, func(State) (rulebook.Book, error) { return book, nil })
}

func readDocument(r io.Reader) (book rulebook.Book, err error) {
	text, err := textfile.Encoding{}.ReadAll(r, 0, maxDocumentBytes)
	if err != nil {
		return book, fmt.Errorf("the policy: %w", err)
	}
	if strings.Count(text, ",") > maxDocumentCommas {
		return book, fmt.Errorf("the policy has more than %d values", maxDocumentCommas)
	}
	decoder := json.NewDecoder(strings.NewReader(text))
	decoder.DisallowUnknownFields()
	err = decoder.Decode(&book)
	lineAt := func(offset int64) int { return 1 + textfile.CountLineEnds(text[:min(int(offset), len(text))]) }
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		return book, fmt.Errorf("line %d: %w", lineAt(syntax.Offset), err)
	}
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		return book, fmt.Errorf("line %d: %q cannot be a JSON %s", lineAt(wrong.Offset), wrong.Field, wrong.Value)
	}
	switch {
	case err != nil:
		return book, fmt.Errorf("this is no exported policy: %w", err)
	case decoder.More():
		return book, fmt.Errorf("line %d: the file goes on after the policy", lineAt(decoder.InputOffset()))
	case book.Lists == nil:
		return book, errors.New(`this is no exported policy: it has no "lists"`)
	}
	return book.Checked()
}
