package cli

import (
	"fmt"
	"io"
	"os"

	"github.com/google/renameio/v2/maybe"

	"github.com/moderation/moderation/internal/labelled"
	"github.com/moderation/moderation/internal/textfile"
)

// openInput opens a file, or standard input for "-".
func openInput(path string) (io.ReadCloser, error) {
	if path == "-" {
		return io.NopCloser(os.Stdin), nil
	}
	return os.Open(path)
}

func readLabelled(paths []string, encodingName string) ([]labelled.Row, error) {
	encoding, err := textfile.Lookup(encodingName)
	if err != nil {
		return nil, err
	}
	var all []labelled.Row
	for _, path := range paths {
		f, err := openInput(path)
		if err != nil {
			return nil, err
		}
		rows, err := labelled.Read(f, path, encoding)
		f.Close()
		if err != nil {
			return nil, err
		}
		all = append(all, rows...)
	}
	return all, nil
}

// checkOut refuses an --out that is one of the inputs, or not an ordinary file.
func checkOut(out string, inputs ...string) error {
	target, err := os.Stat(out)
	if err != nil {
		return nil //nolint:nilerr // nothing is there to lose, and writing reports any other cause
	}
	if !target.Mode().IsRegular() {
		return fmt.Errorf("--out %s is not an ordinary file", out)
	}
	for _, path := range inputs {
		if input, err := os.Stat(path); err == nil && os.SameFile(input, target) {
			return fmt.Errorf("--out would overwrite the input %s; give another name", path)
		}
	}
	return nil
}

// writeOut replaces a file in one step, so that a daemon never reads half of it.
func writeOut(path string, content []byte) error {
	if err := maybe.WriteFile(path, content, 0o644); err != nil {
		return fmt.Errorf("writing %s: %w", path, err)
	}
	return nil
}

func readText(path string, encoding textfile.Encoding, limit int) (string, error) {
	f, err := openInput(path)
	if err != nil {
		return "", err
	}
	defer f.Close()
	text, err := encoding.ReadAll(f, 0, limit)
	if err != nil {
		return "", fmt.Errorf("%s: %w", path, err)
	}
	return text, nil
}
