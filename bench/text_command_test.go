package bench

import (
	"bytes"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	coregx "github.com/coregx/ahocorasick"
)

// A command runs auditd for a benchmark.
type command struct {
	b       *testing.B
	program string
}

// measureText calls measure with the command, and reports no time of its own.
func measureText(b *testing.B, measure func(command)) {
	c := command{b, program(b)}
	for b.Loop() {
		measure(c)
	}
	b.ReportMetric(0, "ns/op")
}

type outcome struct {
	stdout []byte
	cpu    time.Duration
}

func (c command) run(args ...string) outcome {
	c.b.Helper()
	var stdout bytes.Buffer
	cmd := exec.CommandContext(c.b.Context(), c.program, args...)
	cmd.Stdout = &stdout
	cpu := measure(c.b, cmd, exitFlagged).cpu
	return outcome{stdout.Bytes(), cpu}
}

var scanLines = []string{"scan", "--lines", "--format", "json"}

// A verdict is what the command made of one item.
type verdict struct {
	Verdict string
	item    string
}

func (v verdict) flagged() bool { return v.Verdict != "pass" }
func (v verdict) blocked() bool { return v.Verdict == "block" }

func (c command) scan(items []string, flags ...string) (verdicts []verdict) {
	c.b.Helper()
	for line := range bytes.Lines(c.run(slices.Concat(scanLines, flags, []string{save(c.b, items)})...).stdout) {
		var v verdict
		if err := json.Unmarshal(line, &v); err != nil || v.Verdict == "" {
			c.b.Fatalf("no verdict in %s (%v)", line, err)
		}
		verdicts = append(verdicts, v)
	}
	if len(verdicts) != len(items) {
		c.b.Fatalf("auditd reported on %d items of %d", len(verdicts), len(items))
	}
	for i, item := range items {
		verdicts[i].item = item
	}
	return verdicts
}

// exactly tells whether an item holds an entry of the list byte for byte. A
// peer answers, so that the baseline does not move with the product.
func exactly(b *testing.B, list string) func(item string) bool {
	peer, err := coregx.NewBuilder().AddStrings(lines(read(b, list))).Build()
	if err != nil {
		b.Fatal(err)
	}
	return func(item string) bool { return peer.IsMatch([]byte(item)) }
}

func flaggedBeyond(baseline func(item string) bool) func(verdict) bool {
	return func(v verdict) bool { return v.flagged() && !baseline(v.item) }
}

func dataPath(name string) string { return filepath.Join(*dataDir, name) }

// columns reads a table of two columns, without its header.
func columns(b *testing.B, name string) (first, second []string) {
	for _, row := range lines(read(b, name))[1:] {
		left, right, _ := strings.Cut(row, "\t")
		first, second = append(first, left), append(second, right)
	}
	return first, second
}

// oddAndEven counts from one, as line numbers do.
func oddAndEven[T any](all []T) (odd, even []T) {
	for i, v := range all {
		if i%2 == 0 {
			odd = append(odd, v)
		} else {
			even = append(even, v)
		}
	}
	return odd, even
}

func save(b *testing.B, items []string) (path string) { return saveAs(b, "items.txt", items) }

func saveAs(b *testing.B, name string, items []string) (path string) {
	path = filepath.Join(b.TempDir(), name)
	if err := os.WriteFile(path, []byte(strings.Join(items, "\n")+"\n"), 0o600); err != nil {
		b.Fatal(err)
	}
	return path
}
