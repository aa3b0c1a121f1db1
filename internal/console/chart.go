package console

import (
	"math"
	"strings"
	"time"

	"github.com/moderation/moderation/pipeline"
)

// The plot's place in the viewBox of overview.html.
const (
	plotLeft, plotWidth = 56.0, 536.0
	plotTop, plotHeight = 10.0, 160.0

	gridLines  = 4
	timeLabels = 8 // at most
)

// A chart is stacked bars over time, laid out for SVG.
type chart struct {
	Key     string // of its title
	Series  []series
	Columns []chartColumn
	Grid    []chartLabel // from 0 up
	Times   []chartLabel
}

// A series is one colour of a chart.
type series struct {
	Key, Class string
	value      func(pipeline.Activity) int64
}

type chartColumn struct {
	X, Width float64
	Tooltip  string
	Bars     []chartBar
}

type chartBar struct {
	Y, Height float64
	Class     string
}

type chartLabel struct {
	At   float64
	Text string
}

// An axis says what a chart's values are.
type axis struct {
	step   func(least int64) int64 // a round distance between grid lines
	format func(*translation, int64) string
}

var countAxis = axis{roundCount, func(tr *translation, n int64) string { return tr.printer.Sprint(n) }}

var secondsAxis = axis{roundSeconds, func(tr *translation, n int64) string { return tr.span(time.Duration(n) * time.Second) }}

func roundCount(least int64) int64 {
	for scale := int64(1); ; scale *= 10 {
		for _, digit := range []int64{1, 2, 3, 5} {
			if digit*scale >= least {
				return digit * scale
			}
		}
	}
}

// roundSeconds returns a step whose multiples are whole in the units that span gives them.
func roundSeconds(least int64) int64 {
	const minute, hour, day = 60, 60 * 60, 24 * 60 * 60
	for _, step := range []int64{1, 5, 15, minute, 2 * minute, 5 * minute, 15 * minute, hour, 2 * hour, 3 * hour, 6 * hour, 12 * hour} {
		if step >= least {
			return step
		}
	}
	return day * roundCount((least+day-1)/day)
}

func (tr *translation) chartOf(key string, periods []pipeline.Activity, y axis, stack ...series) chart {
	var highest int64
	for _, period := range periods {
		var sum int64
		for _, s := range stack {
			sum += s.value(period)
		}
		highest = max(highest, sum)
	}
	step := y.step((highest + gridLines - 1) / gridLines)
	heightOf := func(value int64) float64 { return plotHeight * float64(value) / float64(step*gridLines) }

	c := chart{Key: key, Series: stack}
	for line := range int64(gridLines + 1) {
		c.Grid = append(c.Grid, chartLabel{tenths(plotTop + plotHeight - heightOf(line*step)), y.format(tr, line*step)})
	}
	pitch := plotWidth / float64(len(periods))
	for i, period := range periods {
		column := chartColumn{X: tenths(plotLeft + (float64(i)+0.12)*pitch), Width: tenths(0.76 * pitch)}
		tooltip, top := []string{period.Start.Format(tr.t("overview.date") + " 15:04")}, plotTop+plotHeight
		for _, s := range stack {
			value := s.value(period)
			tooltip = append(tooltip, tr.t(s.Key)+": "+y.format(tr, value))
			if value > 0 {
				height := max(heightOf(value), 1) // a rare thing still shows
				top -= height
				column.Bars = append(column.Bars, chartBar{tenths(top), tenths(height), s.Class})
			}
		}
		column.Tooltip = strings.Join(tooltip, "\n")
		c.Columns = append(c.Columns, column)
		if text := tr.timeLabel(periods, i); text != "" {
			c.Times = append(c.Times, chartLabel{tenths(plotLeft + (float64(i)+0.5)*pitch), text})
		}
	}
	return c
}

// timeLabel is empty for the periods that go without.
func (tr *translation) timeLabel(periods []pipeline.Activity, i int) string {
	start, every := periods[i].Start, (len(periods)+timeLabels-1)/timeLabels
	switch length := periods[len(periods)-1].Start.Sub(periods[0].Start) / time.Duration(len(periods)-1); {
	case length < 2*time.Hour:
		if start.Hour()%every == 0 {
			return start.Format("15:04")
		}
	case length < 12*time.Hour && start.Hour() == 0, length >= 12*time.Hour && i%every == 0:
		return start.Format(tr.t("overview.date"))
	}
	return ""
}

func tenths(x float64) float64 { return math.Round(10*x) / 10 }
