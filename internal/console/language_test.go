package console

import (
	"io/fs"
	"os"
	"path"
	"regexp"
	"strings"
	"testing"
)

func TestEveryMessageIsInBothLanguagesAndInUse(t *testing.T) {
	wordings, err := readWordings()
	if err != nil {
		t.Fatal(err)
	}
	var source strings.Builder
	for _, pattern := range []string{"*.go", "templates/*.html"} {
		names, _ := fs.Glob(os.DirFS("."), pattern)
		for _, name := range names {
			if text, err := os.ReadFile(name); err == nil && !strings.HasSuffix(name, "_test.go") {
				source.Write(text)
			}
		}
	}
	for _, use := range regexp.MustCompile(`(?:[{(|] ?t |\.t\(|\.done\([^\n]*?, |Key: )"([a-z_]+\.[a-z_.0-9]*[a-z0-9])"`).FindAllStringSubmatch(source.String(), -1) {
		if _, ok := wordings[use[1]]; !ok {
			t.Errorf("%s is used, and not in messages/", use[1])
		}
	}
	verbs := func(text string) int { return strings.Count(strings.ReplaceAll(text, "%%", ""), "%") }
	for key, w := range wordings {
		if w.En == "" || w.Zh == "" || verbs(w.En) != verbs(w.Zh) {
			t.Errorf("%s: %q and %q do not agree", key, w.En, w.Zh)
		}
		set, _, _ := strings.Cut(key, ".")
		if s := source.String(); !strings.Contains(s, `"`+key+`"`) && !strings.Contains(s, `name "`+set+`"`) && !strings.Contains(s, `"`+set+`."`) {
			t.Errorf("%s is not used", key)
		}
	}
}

func TestEveryPageParses(t *testing.T) {
	languages, err := translations()
	if err != nil {
		t.Fatal(err)
	}
	names, _ := fs.Glob(files, "templates/*.html")
	for _, name := range names {
		if _, err := languages[0].page(strings.TrimSuffix(path.Base(name), ".html")); err != nil {
			t.Error(err)
		}
	}
}
