package main

import (
	"fmt"
	"io"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"text/tabwriter"
)

// A result is one line of go test -bench.
type result struct {
	name    []string // without "Benchmark", and split at each slash
	metrics map[string]float64
}

var resultLine = regexp.MustCompile(`(?m)^Benchmark(\S+?)(?:-\d+)?[ \t]+\d+\t(.+)$`)

func parse(output string) (results []result) {
	for _, line := range resultLine.FindAllStringSubmatch(output, -1) {
		r := result{strings.Split(line[1], "/"), map[string]float64{}}
		for metric := range strings.SplitSeq(line[2], "\t") {
			var value float64
			var unit string
			if _, err := fmt.Sscan(metric, &value, &unit); err == nil && unit != "ns/op" {
				r.metrics[unit] = value
			}
		}
		results = append(results, r)
	}
	return results
}

// A table keeps its rows and columns in the order in which they first came.
type table struct {
	title         string
	rows, columns []string
	cells         map[[2]string]string
}

func (t *table) set(row, column, text string) {
	if !slices.Contains(t.rows, row) {
		t.rows = append(t.rows, row)
	}
	if !slices.Contains(t.columns, column) {
		t.columns = append(t.columns, column)
	}
	t.cells[[2]string{row, column}] = text
}

// add gives each metric a column, but for the features, where each interface has one.
func (t *table) add(r result) {
	for _, unit := range slices.Sorted(maps.Keys(r.metrics)) {
		if r.name[0] != "Feature" {
			t.set(strings.Join(r.name[1:], " "), unit, figure(r.metrics[unit]))
		} else if strings.HasSuffix(unit, "/s") {
			feature, way, size := r.name[1], r.name[2], r.name[3]
			t.set(feature+" "+size+", "+unit, way+" (peak MB)", fmt.Sprintf("%s (%.0f)", figure(r.metrics[unit]), r.metrics["peak-MB"]))
		}
	}
}

// figure keeps three digits, or all that are before the point.
func figure(x float64) string {
	if x >= 100 {
		return strconv.FormatFloat(x, 'f', 0, 64)
	}
	return strconv.FormatFloat(x, 'g', 3, 64)
}

// printTables prints one for each benchmark.
func printTables(out io.Writer, results []result) {
	for len(results) > 0 {
		t := table{title: results[0].name[0], cells: map[[2]string]string{}}
		for ; len(results) > 0 && results[0].name[0] == t.title; results = results[1:] {
			t.add(results[0])
		}
		w := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
		fmt.Fprintf(w, "\n%s\t%s\n", t.title, strings.Join(t.columns, "\t"))
		for _, row := range t.rows {
			fmt.Fprint(w, row)
			for _, column := range t.columns {
				fmt.Fprint(w, "\t", t.cells[[2]string{row, column}])
			}
			fmt.Fprintln(w)
		}
		w.Flush()
	}
}
