package main

import (
	"cmp"
	_ "embed" // for the chart's template
	"html/template"
	"io"
	"maps"
	"math"
	"slices"
	"strings"
)

//go:embed chart.svg.tmpl
var chartTemplate string

// titles names the benchmarks that have peers, as the chart does.
var titles = map[string]string{
	"Match": "Matcher", "Cloudflare": "Matcher", "GoAway": "Word forms", "ScanStart": "scan of a small file", "ScanLines": "scan of 1 GB",
	"Pictures": "Pictures (CPU)", "Photographs": "Photographs (CPU)", "VideoReal": "Video (CPU)",
}

// A bar spans our ratios to one peer, over the corpora, shapes and formats of one case.
type bar struct {
	Case, Peer string
	Low, High  float64
}

func bars(results []result) (all []bar) {
	for _, r := range results {
		name := strings.Join(append([]string{cmp.Or(titles[r.name[0]], r.name[0])}, r.name[1:min(2, len(r.name))]...), ", ")
		for _, unit := range slices.Sorted(maps.Keys(r.metrics)) {
			peer, isRatio := strings.CutPrefix(unit, "x-")
			if !isRatio {
				continue
			}
			ratio := r.metrics[unit]
			if i := slices.IndexFunc(all, func(b bar) bool { return b.Case == name && b.Peer == peer }); i >= 0 {
				all[i].Low, all[i].High = min(all[i].Low, ratio), max(all[i].High, ratio)
			} else {
				all = append(all, bar{name, peer, ratio, ratio})
			}
		}
	}
	return all
}

// writeChart draws the ratios on a scale of doublings. A bar past its end is cut, but not its figure.
func writeChart(w io.Writer, results []result) error {
	ticks := []float64{0.25, 0.5, 1, 2, 4, 8, 16, 32}
	chart := template.Must(template.New("").Funcs(template.FuncMap{
		"x": func(ratio float64) int {
			return 420 + int(56*math.Log2(min(max(ratio, ticks[0]), ticks[len(ticks)-1])))
		},
		"y":      func(row int) int { return 64 + 20*row },
		"figure": figure,
	}).Parse(chartTemplate))
	return chart.Execute(w, struct {
		Ticks []float64
		Bars  []bar
	}{ticks, bars(results)})
}
