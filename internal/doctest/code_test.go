package doctest

import (
	"encoding/json"
	"errors"
	"fmt"
	"go/ast"
	"go/importer"
	"go/parser"
	"go/token"
	"go/types"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"testing"

	"github.com/moderation/moderation/internal/config"
)

// surroundings are what a Go example may use without declaring it.
const surroundings = `package example

import (
	"context"
	"errors"
	"fmt"

	"github.com/hibiken/asynq"

	"github.com/moderation/moderation/audit"
	"github.com/moderation/moderation/audit/classifier"
	"github.com/moderation/moderation/dfa"
	"github.com/moderation/moderation/ocr"
	"github.com/moderation/moderation/pipeline/client"
	"github.com/moderation/moderation/pipeline/client/follow"
)

var (
	ctx                      context.Context
	m                        *audit.Moderator
	config                   audit.Config
	asynqClient              *asynq.Client
	token, title, body, text string
	upload                   []byte
	lastSeq                  int64
)
`

var (
	importLine = regexp.MustCompile(`(?m)^import "(.*)"$`)
	unused     = regexp.MustCompile(`declared and not used|imported and not used`)
)

func TestGoExamplesCompile(t *testing.T) {
	t.Parallel()
	list := exec.Command("go", "list", "-export", "-deps", "-f", "{{.ImportPath}}={{.Export}}")
	for _, quoted := range regexp.MustCompile(`"(.*)"`).FindAllStringSubmatch(surroundings, -1) {
		list.Args = append(list.Args, quoted[1])
	}
	list.Stderr = os.Stderr
	compiled := map[string]string{}
	for line := range strings.Lines(string(must(list.Output()))) {
		path, file, _ := strings.Cut(strings.TrimSpace(line), "=")
		compiled[path] = file
	}
	files := token.NewFileSet()
	imports := importer.ForCompiler(files, "gc", func(path string) (io.ReadCloser, error) { return os.Open(compiled[path]) })
	var importing sync.Mutex

	eachExample(t, func(t *testing.T, e example) {
		importing.Lock()
		defer importing.Unlock()
		for _, line := range importLine.FindAllStringSubmatch(e.code, -1) {
			if compiled[line[1]] == "" {
				t.Errorf("%s is not among the surroundings", line[1])
			}
		}
		source := fmt.Sprintf("%sfunc _() error {\n//line %s:%d\n%s\nreturn nil\n}", surroundings, e.page, e.line+1, importLine.ReplaceAllString(e.code, ""))
		file, err := parser.ParseFile(files, "", source, 0)
		if err != nil {
			t.Fatal(err)
		}
		checker := types.Config{Importer: imports, Error: func(err error) {
			if !unused.MatchString(err.Error()) { // an example ends before its results are used
				t.Error(err)
			}
		}}
		_, _ = checker.Check("example", files, []*ast.File{file}, nil)
	}, "go")
}

func TestTOMLExamplesLoad(t *testing.T) {
	t.Parallel()
	var flags []string
	for _, command := range []string{"serve", "scan"} {
		help := must(exec.Command("auditd", command, "--help").Output())
		for _, flag := range regexp.MustCompile(`(?m)^ +--([a-z0-9-]+)`).FindAllSubmatch(help, -1) {
			flags = append(flags, string(flag[1]))
		}
	}
	eachExample(t, func(t *testing.T, e example) {
		path := filepath.Join(t.TempDir(), "config.toml")
		if err := os.WriteFile(path, []byte(e.code), 0o600); err != nil {
			t.Fatal(err)
		}
		if _, err := config.Load(path, flags); err != nil {
			t.Error(err)
		}
	}, "toml")
}

func TestJSONExamplesParse(t *testing.T) {
	eachExample(t, func(t *testing.T, e example) {
		var err error
		for values := json.NewDecoder(strings.NewReader(e.code)); err == nil; {
			err = values.Decode(new(json.RawMessage))
		}
		if !errors.Is(err, io.EOF) {
			t.Error(err)
		}
	}, "json")
}
