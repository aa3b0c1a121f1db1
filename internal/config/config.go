// Package config reads auditd's TOML file: the policy, and values for flags.
package config

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"sort"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/pelletier/go-toml/v2"

	"github.com/moderation/moderation/audit"
	"github.com/moderation/moderation/audit/remote"
	"github.com/moderation/moderation/internal/textfile"
)

// A File is a configuration file that has been read and checked.
type File struct {
	Policy audit.Policy
	Remote *remote.Config // nil without a [remote] table

	path     string
	settings map[string]setting
	lines    map[string]int // of the settings
}

// A setting is the value of a top-level key, as it would be typed after a flag.
type setting []string

// Load reads the file at path. Apart from [scene] and [remote], it may have only
// the keys of the given flags, in which - is written as _.
func Load(path string, flags []string) (*File, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	return read(f, path, flags)
}

func read(f io.Reader, path string, flags []string) (*File, error) {
	const maxBytes = 128 << 10 // go-toml takes time with the square of a table's keys
	text, err := textfile.Encoding{}.ReadAll(f, 0, maxBytes)
	if errors.Is(err, textfile.ErrNotUTF8) {
		return nil, fmt.Errorf("%s is not UTF-8; save it as UTF-8", path)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}

	keys := make([]string, len(flags))
	for i, flag := range flags {
		keys[i] = keyOf(flag)
	}
	file := &File{path: path}
	text = strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(text)
	if err := file.parse(text, keys); err != nil {
		if at, ok := errors.AsType[*toml.DecodeError](err); ok {
			line, _ := at.Position()
			return nil, fmt.Errorf("%s: line %d: %s", path, line, explain(at, text))
		}
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	if err := file.Policy.Validate(); err != nil {
		return nil, fmt.Errorf("%s: line %d: %w", path, lineOf(err, text, keys), err)
	}
	return file, nil
}

// lineOf finds the line with which the policy gets a fault, by reading shorter and shorter files.
func lineOf(fault error, text string, keys []string) int {
	lines := strings.SplitAfter(text, "\n")
	return sort.Search(len(lines), func(n int) bool {
		var start File
		return start.parse(strings.Join(lines[:n], ""), keys) == nil && fmt.Sprint(start.Policy.Validate()) == fault.Error()
	})
}

// explain words a TOML error without the Go types that it may name.
func explain(err *toml.DecodeError, text string) string {
	message := strings.TrimPrefix(err.Error(), "toml: ")
	switch r := characterAt(err, text); {
	case r > unicode.MaxASCII: // from a Chinese keyboard, a word processor or a web page
		return fmt.Sprintf("%#U must be in quotes; type spaces, quotes, brackets, commas and = in plain ASCII", r)
	case strings.HasSuffix(message, "of type float64"):
		return "the value must be a number without quotes, such as 0.8"
	case strings.HasSuffix(message, "of type bool"):
		return "the value must be true or false, without quotes"
	case strings.HasSuffix(message, "of type audit.Mode"):
		return `mode must be "enforce", "shadow", "manual" or "off"`
	case strings.HasSuffix(message, "of type audit.Homophones"):
		return `homophones must be "off", "long" or "all"`
	case strings.HasSuffix(message, "of type audit.Duration"):
		return `the value must be a time in quotes, such as "12h" or "90d"`
	case strings.HasSuffix(message, "of type string"):
		return `the value must be in quotes; a time has a unit, as in "10s"`
	case strings.HasSuffix(message, "config.remoteTable"):
		return "remote is a table: put [remote] on a line, and url = \"https://host/v1\" below it"
	case strings.HasSuffix(message, "audit.Rules"):
		return "the rules of a scene go in a table such as [scene.article]"
	case strings.HasSuffix(message, "of type audit.Policy"):
		return "scene is for tables such as [scene.article]; choose one with --scene or AUDITD_SCENE"
	}
	return message
}

// characterAt returns the character that err points at. The message has only its first byte.
func characterAt(err *toml.DecodeError, text string) rune {
	row, column := err.Position()
	for n, line := range textfile.Lines(text) {
		if n == row && column <= len(line) {
			r, _ := utf8.DecodeRuneInString(line[column-1:])
			return r
		}
	}
	return 0
}

func keyOf(flag string) string { return strings.ReplaceAll(flag, "-", "_") }

func (f *File) parse(text string, keys []string) error {
	var tables struct {
		Scene  audit.Policy `toml:"scene"`
		Remote *remoteTable `toml:"remote"`
	}
	err := toml.NewDecoder(strings.NewReader(text)).DisallowUnknownFields().Decode(&tables)
	others, ok := errors.AsType[*toml.StrictMissingError](err)
	if err != nil && !ok {
		return err
	}
	f.Policy = tables.Scene
	if others != nil {
		if err := f.parseSettings(text, others.Errors, keys); err != nil {
			return err
		}
	}
	if tables.Remote != nil {
		if f.Remote, err = tables.Remote.config(); err != nil {
			return err
		}
	}
	return nil
}

// parseSettings reads the keys that are no part of the policy.
func (f *File) parseSettings(text string, found []toml.DecodeError, keys []string) error {
	var document map[string]any // the flags, not this package, know their types
	if err := toml.Unmarshal([]byte(text), &document); err != nil {
		return err
	}
	f.settings, f.lines = map[string]setting{}, map[string]int{}
	for _, at := range found {
		line, _ := at.Position()
		key := strings.Join(at.Key(), ".")
		if !slices.Contains(keys, key) {
			return fmt.Errorf("line %d: unknown key %.80q; %s", line, key, hint(at.Key(), keys))
		}
		f.lines[key] = line
		values, ok := document[key].([]any)
		if !ok {
			values = []any{document[key]}
		}
		for _, value := range values {
			switch value.(type) {
			case string, bool, int64, float64:
				f.settings[key] = append(f.settings[key], fmt.Sprint(value))
			default:
				return fmt.Errorf("line %d: %s takes a plain value, as its flag does", line, key)
			}
		}
	}
	return nil
}

func hint(unknown toml.Key, keys []string) string {
	switch {
	case len(unknown) > 1 && slices.Contains(keys, unknown[len(unknown)-1]):
		return "move it above the first [table]"
	case len(unknown) > 1 && unknown[0] == "remote":
		return "[remote] has url, api_key, model, timeout and images"
	case len(unknown) > 1 && unknown[0] == "scene":
		return "a scene has mode, review, block, pass_ratio, spot_check, publish, contacts, homophones, word_forms, review_deadline, retention and [category.NAME] with review and block"
	}
	return "the keys are " + strings.Join(keys, ", ") + ", [remote] and [scene.NAME]"
}

// Values returns what the file gives for a flag, or nil.
func (f *File) Values(flag string) []string { return f.settings[keyOf(flag)] }

// Paths is Values for a flag that names files: they are relative to the file's folder.
func (f *File) Paths(flag string) []string {
	paths := slices.Clone(f.Values(flag))
	for i, path := range paths {
		if !filepath.IsAbs(path) {
			paths[i] = filepath.Join(filepath.Dir(f.path), path)
		}
	}
	return paths
}
