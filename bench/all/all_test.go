package main

import (
	"encoding/xml"
	"slices"
	"strings"
	"testing"
)

const output = "goos: linux\n" +
	"BenchmarkScanLines/zh_15k/text-2   \t       1\t         2.500 x-rg\t         0.8000 x-rg-split\n" +
	"BenchmarkScanLines/zh_15k/json-2   \t       1\t         2.100 x-rg\n" +
	"BenchmarkFeature/words/go/1MB-2 \t 1\t 100.0 %flagged\t 412.3 MB/s\t 80.2 peak-MB\n" +
	"BenchmarkFeature/words/http/1MB \t 1\t 100.0 %flagged\t 61.27 MB/s\t 120 peak-MB\n" +
	"PASS\n"

func TestTables(t *testing.T) {
	var got strings.Builder
	printTables(&got, parse(output))
	want := "ScanLines x-rg x-rg-split zh_15k text 2.5 0.8 zh_15k json 2.1 Feature go (peak MB) http (peak MB) words 1MB, MB/s 412 (80) 61.3 (120)"
	if strings.Join(strings.Fields(got.String()), " ") != want {
		t.Error(got.String())
	}
}

func TestTheChartShowsLossesToo(t *testing.T) {
	want := []bar{{"scan of 1 GB, zh_15k", "rg", 2.1, 2.5}, {"scan of 1 GB, zh_15k", "rg-split", 0.8, 0.8}}
	if got := bars(parse(output)); !slices.Equal(got, want) {
		t.Errorf("got %v", got)
	}
	var svg strings.Builder
	if err := writeChart(&svg, parse(output)); err != nil || xml.Unmarshal([]byte(svg.String()), new(struct{})) != nil || !strings.Contains(svg.String(), ">0.8x<") {
		t.Errorf("%v\n%s", err, &svg)
	}
}
