package bench

// These benchmarks run the built command beside stock Tesseract. They take
// minutes, so run them once:
//
//	go test -run '^$' -bench 'Pictures|Photographs|QRCodes|Video' -benchtime 1x -data DIR
//
// CPU is user plus system time, of a command and the processes that it starts.

import (
	"bytes"
	"encoding/json"
	"flag"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"
)

var (
	auditd = flag.String("auditd", "", "the command to measure; by default it is built")
	every  = flag.Int("every", 1, "take only every Nth picture or generated clip, for a quick look")
	alone  = flag.Bool("alone", false, "leave out stock Tesseract, for a quick look")
	misses = flag.Bool("misses", false, "print each keyword that was missed, and each word that should not have been found")
)

// A label is a keyword that is legible in a file.
type label struct {
	file, keyword string
	shown         *interval // known for generated clips
}

func BenchmarkPictures(b *testing.B) {
	files := thin(mediaFiles(b, "text/*"))
	compare(b, files, map[string][]label{"found": labelsOf(b, files)}, stockPicture)
}

func BenchmarkPhotographs(b *testing.B) {
	files := thin(mediaFiles(b, "notext/*"))
	_, stockCPU := readAll(b, files, stockPicture)
	eachEngine(b, func(b *testing.B, command []string) {
		found, cpu := scan(b, append(command, "--words", filepath.Join(*dataDir, "words/zh_15k.txt")), files)
		flagged := 0
		for file, item := range found {
			if item.Verdict != "pass" {
				flagged++
				note(b, "flagged", file, item.Findings[0].Entry)
			}
		}
		b.ReportMetric(float64(flagged), "flagged")
		reportCPU(b, cpu, stockCPU)
	})
}

// BenchmarkQRCodes counts a code as found if its finding has its payload.
func BenchmarkQRCodes(b *testing.B) {
	files := mediaFiles(b, "qr/*.png")
	eachEngine(b, func(b *testing.B, command []string) {
		found, cpu := scan(b, append(command, "--contacts"), files)
		b.ReportMetric(percent(files, func(file string) bool {
			payload := strings.Fields(read(b, "media/qr/"+strings.TrimSuffix(filepath.Base(file), "png")+"txt"))
			ok := slices.ContainsFunc(found[file].Findings, func(f finding) bool {
				return f.Kind == "qr" && slices.Equal(strings.Fields(f.Text), payload)
			})
			if !ok {
				note(b, "missed", file, "its code")
			}
			return ok
		}), "%found")
		b.ReportMetric(cpu.Seconds(), "cpu-s")
	})
}

// compare reports the share of each group of labels that each engine finds,
// and its CPU time against the stock reader's.
func compare(b *testing.B, files []string, groups map[string][]label, stock reader) {
	list := keywordList(b, slices.Concat(slices.Collect(maps.Values(groups))...))
	stockText, stockCPU := readAll(b, files, stock)
	eachEngine(b, func(b *testing.B, command []string) {
		found, cpu := scan(b, append(command, "--words", list), files)
		for name, labels := range groups {
			b.ReportMetric(percent(labels, func(l label) bool {
				ok := len(l.among(found[l.file].Findings)) > 0
				if !ok {
					note(b, "missed", l.file, l.String())
				}
				return ok
			}), "%"+name)
			if !*alone {
				b.ReportMetric(percent(labels, func(l label) bool {
					return strings.Contains(squeeze(stockText[l.file]), squeeze(l.keyword))
				}), "%"+name+"-stock")
			}
			reportTiming(b, name, labels, found)
		}
		reportCPU(b, cpu, stockCPU)
	})
}

func keywordList(b *testing.B, labels []label) (path string) {
	rows := []string{"word"}
	for _, l := range labels {
		rows = append(rows, l.keyword)
	}
	return saveAs(b, "keywords.tsv", rows)
}

func (l label) String() string {
	if l.shown == nil {
		return l.keyword
	}
	return fmt.Sprintf("%s at %.1f", l.keyword, *l.shown)
}

// among returns the findings of l's keyword.
func (l label) among(findings []finding) []finding {
	return slices.DeleteFunc(slices.Clone(findings), func(f finding) bool { return !strings.EqualFold(f.Entry, l.keyword) })
}

// squeeze forgives stock Tesseract its case and spacing.
func squeeze(text string) string { return strings.ToLower(strings.Join(strings.Fields(text), "")) }

func percent[T any](all []T, ok func(T) bool) float64 {
	n := 0
	for _, v := range all {
		if ok(v) {
			n++
		}
	}
	return 100 * float64(n) / float64(len(all))
}

func reportCPU(b *testing.B, ours, stock time.Duration) {
	b.ReportMetric(ours.Seconds(), "cpu-s")
	if !*alone {
		b.ReportMetric(ours.Seconds()/stock.Seconds(), "cpu/stock")
		b.ReportMetric(stock.Seconds()/ours.Seconds(), "x-stock")
	}
}

func note(b *testing.B, what, file, word string) {
	if *misses {
		_, _ = os.Stderr.WriteString(b.Name() + ": " + filepath.Base(file) + ": " + what + " " + word + "\n")
	}
}

func mediaFiles(b *testing.B, pattern string) []string {
	files, err := filepath.Glob(filepath.Join(*dataDir, "media", pattern))
	if err != nil || len(files) == 0 {
		b.Fatalf("no media/%s; name the data folder with -data (%v)", pattern, err)
	}
	return files
}

func thin[T any](all []T) (some []T) {
	for i := 0; i < len(all); i += *every {
		some = append(some, all[i])
	}
	return some
}

func labelsOf(b *testing.B, files []string) (labels []label) {
	for _, line := range lines(read(b, "media/labels.tsv")) {
		fields := strings.Split(line, "\t")
		if file := filepath.Join(*dataDir, "media", fields[0]); slices.Contains(files, file) {
			labels = append(labels, label{file: file, keyword: fields[1]})
		}
	}
	return labels
}

// eachEngine runs measure with the start of a command line for each engine.
func eachEngine(b *testing.B, measure func(b *testing.B, command []string)) {
	path := program(b)
	for _, engine := range []string{"tesseract", "paddle"} {
		b.Run(engine, func(b *testing.B) {
			for b.Loop() {
				measure(b, []string{path, "scan", "--format", "json", "--ocr", engine})
			}
			b.ReportMetric(0, "ns/op")
		})
	}
}

type interval struct{ From, To float64 }

type finding struct {
	Kind, Entry, Text string
	interval
}

type scanned struct {
	Path, Verdict string
	Findings      []finding
}

func scan(b *testing.B, args, files []string) (map[string]scanned, time.Duration) {
	run := command{b, args[0]}.run(slices.Concat(args[1:], files)...)
	found := map[string]scanned{}
	for line := range bytes.Lines(run.stdout) {
		var item scanned
		if err := json.Unmarshal(line, &item); err != nil {
			b.Fatal(err)
		}
		found[item.Path] = item
	}
	if len(found) != len(files) {
		b.Fatalf("auditd reported on %d files of %d", len(found), len(files))
	}
	return found, run.cpu
}

// A reader returns the text in a file, and the CPU time that reading took.
type reader func(b *testing.B, file string) (string, time.Duration)

func stockPicture(b *testing.B, file string) (string, time.Duration) {
	return execute(b, "tesseract", file, "-", "-l", "chi_sim+eng")
}

func readAll(b *testing.B, files []string, read reader) (texts map[string]string, total time.Duration) {
	texts = map[string]string{}
	if *alone {
		return texts, 0
	}
	for _, file := range files {
		text, cpu := read(b, file)
		texts[file], total = text, total+cpu
	}
	return texts, total
}

func execute(b *testing.B, program string, args ...string) (string, time.Duration) {
	var output strings.Builder
	cmd := exec.CommandContext(b.Context(), program, args...)
	cmd.Env, cmd.Stdout = append(os.Environ(), "OMP_THREAD_LIMIT=1"), &output
	cpu := measure(b, cmd, 0).cpu
	return output.String(), cpu
}
