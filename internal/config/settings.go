package config

import (
	"bytes"
	"fmt"
	"io"
	"strconv"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"github.com/moderation/moderation/audit"
	"github.com/moderation/moderation/audit/rulebook"
)

// ReadSettings reads a configuration file that holds only a policy's settings.
func ReadSettings(r io.Reader, name string) (s rulebook.Settings, err error) {
	file, err := read(r, name, []string{"contacts", "homophones", "word-forms"})
	if err != nil {
		return s, err
	}
	if file.Remote != nil {
		return s, fmt.Errorf("%s: [remote] is no part of the policy; it stays in each node's own file", name)
	}
	s.Scenes, s.Homophones = file.Policy, audit.Homophones(strings.Join(file.Values("homophones"), ","))
	if err := (rulebook.Settings{Homophones: s.Homophones}).Validate(); err != nil {
		return s, fmt.Errorf("%s: line %d: %w", name, file.lines["homophones"], err)
	}
	for key, into := range map[string]*bool{"contacts": &s.Contacts, "word_forms": &s.WordForms} {
		if values := file.Values(key); values != nil {
			if *into, err = strconv.ParseBool(strings.Join(values, ",")); err != nil {
				return s, fmt.Errorf("%s: line %d: %s must be true or false", name, file.lines[key], key)
			}
		}
	}
	return s, nil
}

// FormatSettings writes what [ReadSettings] and --config read.
func FormatSettings(s rulebook.Settings) ([]byte, error) {
	text, err := toml.Marshal(s)
	return bytes.Replace(text, []byte("[scene]\n"), nil, 1), err
}
