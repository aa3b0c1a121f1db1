package npm

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"

	"gopkg.in/ini.v1"
)

// settings are npm's configuration, by key.
type settings map[string]string

var variable = regexp.MustCompile(`\$\{(\w+)\??\}`)

// loadSettings reads, in npm's order of precedence, the environment and the
// .npmrc of the project, of the user and of the machine.
func loadSettings() (settings, error) {
	s := settings{}
	const prefix = "npm_config_"
	for _, entry := range os.Environ() {
		name, value, _ := strings.Cut(entry, "=")
		if !strings.HasPrefix(strings.ToLower(name), prefix) || value == "" {
			continue
		}
		key := name[len(prefix):]
		if !strings.HasPrefix(key, "//") {
			key = strings.ToLower(key)
		}
		s[key] = value
	}
	if err := s.fillFrom(filepath.Join(projectFolder(), ".npmrc")); err != nil {
		return nil, err
	}
	home, _ := os.UserHomeDir() // without one, the project's file is read again
	if err := s.fillFrom(cmp.Or(s["userconfig"], filepath.Join(home, ".npmrc"))); err != nil {
		return nil, err
	}
	return s, s.fillFrom(cmp.Or(s["globalconfig"], filepath.Join(cmp.Or(s["prefix"], nodePrefix()), "etc", "npmrc")))
}

// fillFrom adds the keys that have no value yet.
func (s settings) fillFrom(path string) error {
	file, err := ini.LoadSources(ini.LoadOptions{KeyValueDelimiters: "=", SkipUnrecognizableLines: true}, path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	for _, key := range file.Section("").Keys() {
		s[key.Name()] = cmp.Or(s[key.Name()], variable.ReplaceAllStringFunc(key.Value(), func(reference string) string {
			return os.Getenv(strings.Trim(reference, "${?}"))
		}))
	}
	return nil
}

// projectFolder is the nearest folder with a package.json, or else the current one.
func projectFolder() string {
	folder, _ := os.Getwd()
	for ; folder != filepath.Dir(folder); folder = filepath.Dir(folder) {
		if _, err := os.Stat(filepath.Join(folder, "package.json")); err == nil {
			return folder
		}
	}
	return "."
}

// nodePrefix is the folder above node's bin.
func nodePrefix() string {
	node, err := exec.LookPath("node")
	if err == nil {
		node, err = filepath.EvalSymlinks(node)
	}
	if err != nil {
		return "/"
	}
	return filepath.Dir(filepath.Dir(node))
}
