// Command all times every feature through every interface, beside its peers.
// It runs the benchmarks of bench and internal/system, prints their figures as
// tables, and charts the ratios to the peers. Run it in the folder bench:
//
//	go run ./all -data DATA
//	go run ./all -data DATA -only scan,features -features 'words|video'
package main

import (
	"bytes"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

var (
	data      = flag.String("data", "", "the folder of word lists and corpora; see docs/performance.md")
	only      = flag.String("only", "", "the parts to run, with commas, of matcher, auditor, scan, features, media and daemon; by default all")
	features  = flag.String("features", ".", "a pattern of the features to time, as for go test -bench: 'words|video', or 'html/http/1MB'")
	seed      = flag.Uint64("seed", 0, "draws the texts and pictures of the features; by default new ones each time")
	ripgrep   = flag.String("rg", "rg", "the ripgrep to compare with")
	hyperscan = flag.Bool("hyperscan", true, "compare with Hyperscan, which needs libhyperscan-dev")
	chartPath = flag.String("chart", "", "where to write the chart; by default ../docs/performance.svg, after a whole run")
)

// A job is one run of go test.
type job struct {
	part, dir, pattern, rounds string
	flags                      []string
}

func jobs() []job {
	const system = "../internal/system"
	feature, rest, _ := strings.Cut(*features, "/")
	return []job{
		{"matcher", ".", "^BenchmarkMatch$/./^default$", "5x", []string{"-cpu", "1"}},
		{"matcher", ".", "Cloudflare|GoAway", "3x", []string{"-cpu", "1"}},
		{"auditor", ".", "Auditor$/./score=1", "11x", []string{"-cpu", "1"}},
		{"scan", ".", "ScanStart", "9x", nil},
		{"scan", ".", "ScanLines|ScanMemory", "1x", nil},
		{"features", ".", "Feature$/(" + feature + ")/" + rest, "1x", nil},
		{"media", ".", "Pictures", "1x", []string{"-every", "3"}},
		{"media", ".", "Photographs|VideoReal", "1x", nil},
		{"daemon", system, "Throughput", "3000x", nil},
		{"daemon", system, "AuditText", "30000x", nil},
	}
}

func main() {
	flag.Parse()
	if err := run(); err != nil {
		fmt.Fprintln(os.Stderr, "all:", err)
		os.Exit(1)
	}
}

func run() error {
	chosen, err := choose(jobs(), *only)
	if err != nil {
		return err
	}
	if _, err := os.Stat(filepath.Join(*data, "words")); *data == "" || err != nil {
		return errors.New("name the data folder with -data; see docs/performance.md")
	}
	if *chartPath == "" && *only == "" && *features == "." {
		*chartPath = "../docs/performance.svg"
	}
	if *seed == 0 {
		*seed = uint64(time.Now().Unix() % 1e6)
	}
	dir, err := os.MkdirTemp("", "auditd-bench")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	auditd := filepath.Join(dir, "auditd")
	if output, err := exec.Command("go", "build", "-C", "..", "-o", auditd, "./cmd/auditd").CombinedOutput(); err != nil {
		return fmt.Errorf("building auditd (run this in the folder bench): %w\n%s", err, output)
	}

	fmt.Printf("Seed %d. x-PEER is our speed over the peer's.\n", *seed)
	var all []result
	var failures []error
	for _, j := range chosen {
		start := time.Now()
		results, err := j.run(auditd)
		printTables(os.Stdout, results)
		fmt.Printf("(%s, %.0f s)\n", j.part, time.Since(start).Seconds())
		all, failures = append(all, results...), append(failures, err)
	}
	if err := errors.Join(failures...); err != nil || *chartPath == "" {
		return err // a chart of what is left would hide the failure
	}
	var svg bytes.Buffer
	if err := writeChart(&svg, all); err != nil {
		return err
	}
	return os.WriteFile(*chartPath, svg.Bytes(), 0o644)
}

func choose(all []job, parts string) (chosen []job, err error) {
	if parts == "" {
		return all, nil
	}
	for part := range strings.SplitSeq(parts, ",") {
		some := slices.DeleteFunc(slices.Clone(all), func(j job) bool { return j.part != part })
		if len(some) == 0 {
			return nil, fmt.Errorf("there is no part %q; see -help", part)
		}
		chosen = append(chosen, some...)
	}
	return chosen, nil
}

func (j job) run(auditd string) ([]result, error) {
	args := []string{"test", "-run", "^$", "-bench", j.pattern, "-benchtime", j.rounds, "-timeout", "1h"}
	if j.dir == "." {
		if *hyperscan {
			args = append(args, "-tags", "hyperscan")
		}
		args = append(args, "-data", *data, "-auditd", auditd, "-rg", *ripgrep, "-seed", fmt.Sprint(*seed))
	}
	cmd := exec.Command("go", append(args, j.flags...)...)
	cmd.Dir, cmd.Env = j.dir, append(os.Environ(), "CI=true") // so that a missing server is a failure, not a gap
	output, err := cmd.CombinedOutput()
	results := parse(string(output))
	if err == nil && len(results) == 0 {
		err = errors.New("no such benchmark")
	}
	if err != nil {
		err = fmt.Errorf("%s: %w\n%s", j.pattern, err, output)
	}
	return results, err
}
