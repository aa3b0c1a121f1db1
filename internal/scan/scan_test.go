package scan

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/moderation/moderation/audit"
)

func newScanner(t testing.TB, stdin io.Reader, stdout io.Writer) *Scanner {
	t.Helper()
	m, err := audit.New(audit.Config{Lexicon: audit.Lexicon{Words: audit.Words("fraud", "代开发票")}})
	if err != nil {
		t.Fatal(err)
	}
	return &Scanner{Moderator: m, Lines: true, Format: JSON{}, Stdin: stdin, Stdout: stdout, Stderr: io.Discard}
}

type row struct {
	Path, Error string
	Line        int
	Verdict     audit.Verdict
	Findings    []audit.Finding
}

func decodeRows(t *testing.T, r io.Reader) (rows []row) {
	t.Helper()
	for d := json.NewDecoder(r); d.More(); {
		var next row
		if err := d.Decode(&next); err != nil {
			t.Fatal(err)
		}
		rows = append(rows, next)
	}
	return rows
}

func TestLinesKeepTheirOrderAcrossBlocks(t *testing.T) {
	const lines = 30_000
	var in, out bytes.Buffer
	for n := 1; n <= lines; n++ {
		if in.WriteString(strings.Repeat(" ", n%90)); n%7 == 0 {
			in.WriteString("代开发票")
		}
		in.WriteString("\r\n")
	}
	tally, err := newScanner(t, &in, &out).Scan(t.Context(), []string{"-"})
	if want := (Tally{Passed: lines - lines/7, Blocked: lines / 7}); err != nil || tally != want {
		t.Fatalf("got %+v, %v; want %+v", tally, err, want)
	}
	rows := decodeRows(t, &out)
	if len(rows) != lines {
		t.Fatalf("%d rows, want %d", len(rows), lines)
	}
	for i, r := range rows {
		n := i + 1
		if r.Line != n || (r.Verdict == audit.Block) != (n%7 == 0) || n%7 == 0 && r.Findings[0].Start != n%90 {
			t.Fatalf("row %d is %+v", n, r)
		}
	}
}

func TestFilesKeepTheirOrder(t *testing.T) {
	const files = 2 * maxPendingTasks
	dir := t.TempDir()
	name := func(i int) string { return filepath.Join(dir, fmt.Sprintf("%04d", i)) }
	for i := range files {
		if err := os.WriteFile(name(i), bytes.Repeat([]byte("a"), 1+i%5*5000), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	for _, lines := range []bool{false, true} {
		var out bytes.Buffer
		s := newScanner(t, nil, &out)
		s.Lines = lines
		if tally, err := s.Scan(t.Context(), []string{dir}); err != nil || tally != (Tally{Passed: files}) {
			t.Fatalf("got %+v, %v", tally, err)
		}
		for i, r := range decodeRows(t, &out) {
			if r.Path != name(i) {
				t.Fatalf("row %d is for %s", i, r.Path)
			}
		}
	}
}

func TestALineIsAnsweredBeforeTheNextArrives(t *testing.T) {
	stdin, feed := io.Pipe()
	answers, stdout := io.Pipe()
	s := newScanner(t, stdin, stdout)
	go func() {
		_, err := s.Scan(t.Context(), []string{"-"})
		stdout.CloseWithError(err)
	}()
	defer feed.Close()
	r := bufio.NewReader(answers)
	for _, tt := range []struct{ line, want string }{{"hello", `"pass"`}, {"代开发票", `"block"`}} {
		fmt.Fprintln(feed, tt.line)
		if got, err := r.ReadString('\n'); err != nil || !strings.Contains(got, tt.want) {
			t.Fatalf("%s: got %q, %v", tt.line, got, err)
		}
	}
}

func TestTooLarge(t *testing.T) {
	var out bytes.Buffer
	s := newScanner(t, strings.NewReader("a\n"+strings.Repeat("a", maxLineBytes+1)+"\n代开发票"), &out)
	if tally, err := s.Scan(t.Context(), []string{"-"}); err != nil || tally != (Tally{Passed: 1, Failed: 1, Blocked: 1}) {
		t.Errorf("long line: got %+v, %v", tally, err)
	}

	path := filepath.Join(t.TempDir(), "large.txt")
	if err := errors.Join(os.WriteFile(path, bytes.Repeat([]byte("a"), 5000), 0o600), os.Truncate(path, maxTextBytes+1)); err != nil {
		t.Fatal(err)
	}
	out.Reset()
	s.Lines = false
	if tally, err := s.Scan(t.Context(), []string{path}); err != nil || tally.Failed != 1 || !strings.Contains(out.String(), "too large") {
		t.Errorf("large file: got %+v, %v, %s", tally, err, &out)
	}
}

func TestAFloodOfOutputIsWrittenInBoundedPieces(t *testing.T) {
	const lines = 100_000
	var largest, rows int
	stdout := writerFunc(func(p []byte) (int, error) {
		largest, rows = max(largest, len(p)), rows+bytes.Count(p, []byte("\n"))
		return len(p), nil
	})
	_, err := newScanner(t, strings.NewReader(strings.Repeat("\n", lines)), stdout).Scan(t.Context(), []string{"-"})
	if err != nil || rows != lines || largest > 2*chunkBytes {
		t.Errorf("%d rows in pieces of up to %d bytes, %v", rows, largest, err)
	}
}

type writerFunc func([]byte) (int, error)

func (f writerFunc) Write(p []byte) (int, error) { return f(p) }

func TestAFailedWriteEndsTheScan(t *testing.T) {
	closed, stdout := io.Pipe()
	closed.Close()
	endless := readerFunc(func(p []byte) (int, error) { return copy(p, "hello\n"), nil })
	if _, err := newScanner(t, endless, stdout).Scan(t.Context(), []string{"-"}); !errors.Is(err, io.ErrClosedPipe) {
		t.Errorf("got %v", err)
	}
}

func TestJSONAgreesWithTheLibrary(t *testing.T) {
	full := audit.Finding{
		Kind: "word", Category: `a"b\c`, Entry: "赌博 👍", Text: "\x00\x1b\n\u009b\u202e\xff\ufffd<", Start: 1, End: 2, Score: 0.625,
		Doubt: "same-sound", Disguises: []string{"noise", "leet"}, Part: "body",
		Box: &audit.Box{X: 1, Y: 2, Width: 3, Height: 4}, Interval: &audit.Interval{From: 0.1, To: 1},
		Evidence: &audit.Evidence{At: 0.5},
	}
	for field, value := range reflect.ValueOf(full).Fields() {
		if value.IsZero() {
			t.Errorf("set %s here, and write it in appendFinding", field.Name)
		}
	}
	for _, f := range []audit.Finding{full, {}} {
		ours := appendFinding(nil, &f)
		theirs, err := json.Marshal(f)
		var got, want map[string]any
		if err := errors.Join(err, json.Unmarshal(ours, &got), json.Unmarshal(theirs, &want)); err != nil {
			t.Fatal(err)
		}
		if !reflect.DeepEqual(got, want) || bytes.ContainsAny(ours, "\u009b\u202e") {
			t.Errorf(" got %q\nwant %q", ours, theirs)
		}
	}
}

func TestContext(t *testing.T) {
	long := strings.Repeat("很", 100)
	for _, tt := range []struct{ before, hit, after, want string }{
		{"", "x", "", "<x>"},
		{"one\r\ntwo ", "x", " three\r\nfour", "two <x> three"},
		{long + "a", "x", "a" + long, "…" + long[:48] + "a<x>a" + long[:45] + "…"},
		{"\x1b[2J", "x\ny", "\a", `\x1b[2J<x\ny>\a`},
		{long[:48], "x", long[:45] + "\u202e", long[:48] + "<x>" + long[:45] + `\u202e`},
		{"", long + long, "a", "<" + (long + long)[:399] + ">…"},
	} {
		text, start, end := tt.before+tt.hit+tt.after, len(tt.before), len(tt.before+tt.hit)
		b := Text{Color: true}.appendContext(nil, text, start, end, new(bookmark))
		if got := strings.NewReplacer(colorHit, "<", colorReset, ">").Replace(string(b)); got != tt.want {
			t.Errorf("got %q, want %q", got, tt.want)
		}
		seen := new(bookmark)
		Text{}.appendContext(nil, text, 0, 0, seen) // an earlier hit
		if got := (Text{}).appendContext(nil, text, start, end, seen); string(got) != strings.NewReplacer("<", "", ">", "").Replace(tt.want) {
			t.Errorf("without colour got %q, want %q", got, tt.want)
		}
	}
}

func TestClassify(t *testing.T) {
	const png = "\x89PNG\r\n\x1a\n\x00\x00\x00\rIHDR"
	for _, tt := range []struct {
		path, head string
		want       audit.MediaClass
	}{
		{"empty", "", audit.ClassText},
		{"a.txt", "GIF89a is an old format", audit.ClassText},
		{"a.txt", ("MZ" + strings.Repeat("很", 2000))[:audit.SniffLen], audit.ClassText},
		{"gbk.txt", "\xb6\xc4\xb2\xa9", audit.ClassText},
		{"a.txt", png, audit.ClassPicture},
		{"a.JPG", "<html>Not found</html>", audit.ClassPicture},
		{"a.mp4", "", audit.ClassVideo},
		{"a.pdf", "%PDF-1.4\n", ""},
		{"a.docx", "PK\x03\x04\x14\x00\x00\x00", ""},
	} {
		if got, err := classify(tt.path, []byte(tt.head)); got != tt.want || (err != nil) != (tt.want == "") {
			t.Errorf("%s %.20q: got %q, %v; want %q", tt.path, tt.head, got, err, tt.want)
		}
	}
}

func BenchmarkLines(b *testing.B) {
	text := strings.Repeat(strings.Repeat("周末去了西湖，天气很好，回来的路上在书店买了两本小说。\n", 19)+"本公司长期代开发票，欢迎咨询。\n", 10_000)
	for name, format := range map[string]Format{"text": Text{}, "json": JSON{}} {
		b.Run(name, func(b *testing.B) {
			s := newScanner(b, nil, io.Discard)
			b.SetBytes(int64(len(text)))
			for b.Loop() {
				s.Stdin, s.Format = strings.NewReader(text), format
				if _, err := s.Scan(b.Context(), []string{"-"}); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}

func TestProgressShowsOnlyForLongWorkAndLeavesNoTrace(t *testing.T) {
	for wait, want := range map[time.Duration]bool{progressDelay / 2: false, 2 * progressDelay: true} {
		synctest.Test(t, func(t *testing.T) {
			slow := readerFunc(func([]byte) (int, error) {
				time.Sleep(wait / 2) // the end is read twice
				return 0, io.EOF
			})
			var screen strings.Builder
			s := newScanner(t, slow, io.Discard)
			s.Progress, s.Stderr = true, &screen
			if _, err := s.Scan(t.Context(), []string{"-"}); err != nil {
				t.Fatal(err)
			}
			if got := screen.String(); strings.Contains(got, "scanning") != want || strings.HasSuffix(got, "\r\x1b[K") != want {
				t.Errorf("after %v the screen has %q", wait, got)
			}
		})
	}
}
