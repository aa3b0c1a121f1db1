package cli

import (
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"strings"
	"testing"

	"github.com/alecthomas/kong"

	"github.com/moderation/moderation/audit"
)

// enableExample returns deploy/config.toml without the # before the settings that match.
func enableExample(t *testing.T, enable func(line string) bool) (path, text string) {
	raw, err := os.ReadFile("../../deploy/config.toml")
	if err != nil {
		t.Fatal(err)
	}
	text = regexp.MustCompile(`(?m)^#[a-z\[].*`).ReplaceAllStringFunc(string(raw), func(line string) string {
		if enable(line) {
			return line[1:]
		}
		return line
	})
	path = filepath.Join(t.TempDir(), "config.toml")
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return path, text
}

// parseWith returns the settings that the commands get from a file, and its scenes.
func parseWith(t *testing.T, path string) (settings map[string]string, scenes []audit.Scene) {
	settings = map[string]string{}
	file := new(fileResolver)
	for _, command := range [][]string{{"serve"}, {"scan", "-"}, {"reindex"}} {
		*file = fileResolver{}
		ctx, err := mustParser(t, file).Parse(append(command, "--config", path))
		if err != nil {
			t.Fatal(err)
		}
		for _, flag := range ctx.Flags() {
			if configurable(flag) {
				settings[flag.Name] = fmt.Sprint(flag.Target)
			}
		}
	}
	m, err := audit.New(audit.Config{Policy: file.file.Policy})
	if err != nil {
		t.Fatal(err)
	}
	return settings, m.Scenes()
}

func mustParser(t *testing.T, file *fileResolver) *kong.Kong {
	parser, err := newParser(file)
	if err != nil {
		t.Fatal(err)
	}
	return parser
}

func TestExampleConfigurationIsComplete(t *testing.T) {
	path, text := enableExample(t, func(string) bool { return true })
	parseWith(t, path)

	top, tables, _ := strings.Cut(text, "\n[")
	for _, command := range mustParser(t, new(fileResolver)).Model.Leaves(false) {
		for _, flag := range command.Flags {
			if key := strings.ReplaceAll(flag.Name, "-", "_"); configurable(flag) && !strings.Contains(top, "\n"+key+" = ") {
				t.Errorf("deploy/config.toml lacks %s, of %s", key, command.Path())
			}
		}
	}
	for _, field := range reflect.VisibleFields(reflect.TypeFor[audit.Rules]()) {
		key, _, _ := strings.Cut(field.Tag.Get("toml"), ",")
		if key != "" && !strings.Contains(tables, "\n"+key+" = ") && !strings.Contains(tables, "."+key+".") {
			t.Errorf("deploy/config.toml lacks %s, of a scene", key)
		}
	}
}

func TestExampleConfigurationShowsTheDefaults(t *testing.T) {
	asShipped, _ := enableExample(t, func(string) bool { return false })
	enabled, _ := enableExample(t, func(line string) bool { return !strings.HasSuffix(line, "# example") })
	defaults, defaultScenes := parseWith(t, asShipped)
	shown, shownScenes := parseWith(t, enabled)
	for name, want := range defaults {
		if shown[name] != want {
			t.Errorf("%s is shown as %s, but its default is %s", name, shown[name], want)
		}
	}
	if got, want := fmt.Sprintf("%+v", shownScenes), fmt.Sprintf("%+v", defaultScenes); got != want {
		t.Errorf("the scenes are shown as\n%s\nbut their defaults are\n%s", got, want)
	}
}
