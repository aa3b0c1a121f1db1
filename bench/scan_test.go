package bench

// These benchmarks time auditd scan on lines, beside ripgrep and grep. Run them with -benchtime 1x.

import (
	"cmp"
	"flag"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
)

var ripgrep = flag.String("rg", "rg", "the ripgrep to compare with; version 14 and later are twice as fast as 13")

// repeated writes text over and over into a file of about size bytes.
func repeated(b *testing.B, text string, size int) (path string) {
	f, err := os.Create(filepath.Join(b.TempDir(), "lines.txt"))
	check(b, err)
	for range max(1, (size+len(text)/2)/len(text)) {
		_, err = f.WriteString(text)
		check(b, err)
	}
	check(b, f.Sync()) // or writing it back would compete with what is timed
	check(b, f.Close())
	return f.Name()
}

// The peers get their best: no line numbers, and no search of a line past its first hit.
func runRipgrep(b *testing.B, list string, files ...string) cost {
	return measure(b, exec.Command(*ripgrep, append([]string{"--no-config", "--no-filename", "-F", "-f", list}, files...)...), 1)
}

func runGrep(b *testing.B, list, file string) cost {
	cmd := exec.Command("grep", "-F", "-f", list, file)
	cmd.Env = append(os.Environ(), "LC_ALL=C")
	cmd.Stdout = io.Discard // a pipe: with /dev/null, grep would end at its first hit
	return measure(b, cmd, 1)
}

// BenchmarkScanLines audits a gigabyte of lines, and a tenth of that, with the
// output going to /dev/null. ripgrep uses one core for one file, so rg-split is
// ripgrep on the same text in a file for each core.
func BenchmarkScanLines(b *testing.B) {
	const size int = 1e9
	var text string
	for _, corpus := range chineseCorpora {
		text += read(b, "corpus/"+corpus+".txt")
	}
	cores := runtime.GOMAXPROCS(0)
	rounds := size / len(text) / cores * cores
	whole, tenth := repeated(b, text, rounds*len(text)), repeated(b, text, size/10)
	parts := slices.Repeat([]string{repeated(b, text, rounds/cores*len(text))}, cores)
	for _, name := range []string{"zh_15k", "zh_large"} {
		b.Run(name, func(b *testing.B) {
			list := dataPath("words/" + name + ".txt")
			rivals := map[string]cost{"rg": runRipgrep(b, list, whole), "rg-split": runRipgrep(b, list, parts...), "grep": runGrep(b, list, whole)}
			for _, format := range []string{"text", "json"} {
				b.Run(format, func(b *testing.B) {
					run := func(file string) cost {
						return measure(b, exec.Command(program(b), "scan", "--lines", "--format", format, "--words", list, file), exitFlagged)
					}
					ours := median(b, func() cost { return run(whole) })
					report(b, ours, rivals)
					b.ReportMetric(rivals["rg"].cpu.Seconds(), "rg-cpu-s")
					b.ReportMetric(run(tenth).peakMB, "tenth-peak-MB")
				})
			}
		})
	}
}

// BenchmarkScanStart audits five lines, so it times reading and compiling 65,000 words.
func BenchmarkScanStart(b *testing.B) {
	list, file := dataPath("words/zh_large.txt"), save(b, lines(read(b, "corpus/zh_comments.txt"))[:5])
	path := program(b)
	var rg, grep []cost
	ours := median(b, func() cost {
		rg, grep = append(rg, runRipgrep(b, list, file)), append(grep, runGrep(b, list, file))
		return measure(b, exec.Command(path, "scan", "--words", list, file), exitFlagged)
	})
	report(b, ours, map[string]cost{"rg": middle(rg), "grep": middle(grep)})
}

// BenchmarkScanMemory audits the texts that take the most memory.
func BenchmarkScanMemory(b *testing.B) {
	const size = 125e6 // just under the limit for one text
	large, nested := dataPath("words/zh_large.txt"), save(b, []string{"哈", "哈哈", "哈哈哈"})
	for _, c := range []struct {
		name, text string
		size       int
		flags      []string
		highest    int
	}{
		{"one text", read(b, "corpus/zh_reviews.txt"), size, []string{"--words", large}, exitFlagged},
		{"one text of hits", strings.Repeat("哈", 1e5), size, []string{"--words", nested}, exitError},
		{"one text of contacts", strings.Repeat("13800138000，", 1e4), size / 4, []string{"--contacts"}, exitFlagged},
		{"lines of hits", strings.Repeat("哈哈哈哈\n", 1e4), size / 10, []string{"--words", nested, "--lines", "--format", "json"}, exitFlagged},
	} {
		b.Run(c.name, func(b *testing.B) {
			args := slices.Concat([]string{"scan"}, c.flags, []string{repeated(b, c.text, c.size)})
			report(b, median(b, func() cost { return measure(b, exec.Command(program(b), args...), c.highest) }), nil)
		})
	}
}

func median(b *testing.B, run func() cost) cost {
	var costs []cost
	for b.Loop() {
		costs = append(costs, run())
	}
	return middle(costs)
}

func middle(costs []cost) cost {
	slices.SortFunc(costs, func(a, b cost) int { return cmp.Compare(a.wall, b.wall) })
	return costs[len(costs)/2]
}

func report(b *testing.B, ours cost, rivals map[string]cost) {
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(ours.wall.Seconds(), "wall-s")
	b.ReportMetric(ours.cpu.Seconds(), "cpu-s")
	b.ReportMetric(ours.peakMB, "peak-MB")
	for name, theirs := range rivals {
		b.ReportMetric(theirs.wall.Seconds()/ours.wall.Seconds(), "x-"+name)
	}
}
