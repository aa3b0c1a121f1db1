package doctest

import (
	"bytes"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/text"
)

const root = "../.."

// A page is a Markdown file.
type page struct {
	name           string // from the root
	links, anchors []string
	examples       []example
}

// An example is a fenced block.
type example struct {
	page, language, code string
	line                 int
}

func (e example) String() string { return fmt.Sprintf("%s:%d", e.page, e.line) }

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func pages() (all []page) {
	for _, path := range slices.Concat(must(filepath.Glob(root+"/*.md")), must(filepath.Glob(root+"/docs/*.md"))) {
		all = append(all, readPage(path))
	}
	return all
}

// notInAnchor is what GitHub drops from a heading.
var notInAnchor = regexp.MustCompile(`[^\pL\pN _-]`)

func readPage(path string) page {
	source := must(os.ReadFile(path))
	p := page{name: filepath.ToSlash(must(filepath.Rel(root, path)))}
	document := goldmark.New(goldmark.WithExtensions(extension.Table)).Parser().Parse(text.NewReader(source))
	_ = ast.Walk(document, func(node ast.Node, entering bool) (ast.WalkStatus, error) {
		if !entering {
			return ast.WalkContinue, nil
		}
		switch n := node.(type) {
		case *ast.Link:
			p.links = append(p.links, string(n.Destination))
		case *ast.Image:
			p.links = append(p.links, string(n.Destination))
		case *ast.Heading:
			title := notInAnchor.ReplaceAllString(strings.ToLower(string(n.Lines().Value(source))), "")
			p.anchors = append(p.anchors, strings.ReplaceAll(title, " ", "-"))
		case *ast.FencedCodeBlock:
			line := bytes.Count(source[:n.Lines().At(0).Start], []byte("\n"))
			p.examples = append(p.examples, example{p.name, string(n.Language(source)), string(n.Lines().Value(source)), line})
		}
		return ast.WalkContinue, nil
	})
	return p
}

// eachExample runs a parallel subtest for every block in one of the languages.
func eachExample(t *testing.T, test func(*testing.T, example), languages ...string) {
	found := false
	for _, p := range pages() {
		for _, e := range p.examples {
			if slices.Contains(languages, e.language) {
				found = true
				t.Run(e.String(), func(t *testing.T) {
					t.Parallel()
					test(t, e)
				})
			}
		}
	}
	if !found {
		t.Fatalf("no page has a block of %s", languages)
	}
}

func TestLinksResolve(t *testing.T) {
	for _, p := range pages() {
		for _, link := range p.links {
			to := must(url.Parse(link))
			if to.Scheme != "" {
				continue
			}
			path := filepath.Join(root, p.name)
			if to.Path != "" {
				path = filepath.Join(filepath.Dir(path), to.Path)
			}
			if _, err := os.Stat(path); err != nil {
				t.Errorf("%s: %s leads nowhere", p.name, link)
			} else if to.Fragment != "" && !slices.Contains(readPage(path).anchors, to.Fragment) {
				t.Errorf("%s: %s has no such heading", p.name, link)
			}
		}
	}
}

func TestReadmesListEveryPage(t *testing.T) {
	for _, readme := range []page{readPage(root + "/README.md"), readPage(root + "/README.zh.md")} {
		for _, p := range pages() {
			if p.name != readme.name && !slices.Contains(readme.links, p.name) {
				t.Errorf("%s has no link to %s", readme.name, p.name)
			}
		}
	}
}
