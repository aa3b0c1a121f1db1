package console

import (
	"cmp"
	"time"

	"github.com/moderation/moderation/internal/auth"
	"github.com/moderation/moderation/pipeline"
)

type overviewView struct {
	pipeline.Overview
	Days    int
	Spans   []int // the choices of Days
	Zone    string
	Charts  []chart
	Leaders []entryLine
	Dead    pipeline.JobPage
}

// PassShare is that of the audits that needed nobody and blocked nothing.
func (v overviewView) PassShare() float64 {
	return float64(v.Total.Passed) / float64(max(v.Total.Passed+v.Total.Held+v.Total.Blocked, 1))
}

// An entryLine is an entry with what its bars need.
type entryLine struct {
	pipeline.EntryTally
	Width           float64 // from 0 to 100
	Decided         int64
	OverturnedShare float64
}

// Doubtful reports whether people overturn the entry more often than not, in enough cases to tell.
func (e entryLine) Doubtful() bool { return e.Decided >= 5 && e.OverturnedShare > 0.5 }

func (c *console) showOverview(r *request) error {
	days, err := r.number("days")
	if err != nil {
		return err
	}
	zone := r.zone()
	view := overviewView{Days: cmp.Or(days, 7), Spans: []int{1, 7, 30, pipeline.MaxOverviewDays}, Zone: zone.String()}
	if view.Overview, err = c.Pipeline.Overview(r.Context(), view.Days, zone); err != nil {
		return err
	}
	view.Charts = r.words.overviewCharts(view.Periods)
	for _, e := range view.Entries {
		decided := e.Upheld + e.Overturned
		view.Leaders = append(view.Leaders, entryLine{
			e, 100 * float64(e.Hits) / float64(view.Entries[0].Hits), decided, float64(e.Overturned) / float64(max(decided, 1)),
		})
	}
	if r.who.Can(auth.Operate) {
		after, err := r.idField("after")
		if err != nil {
			return err
		}
		if view.Dead, err = c.Pipeline.DeadJobs(r.Context(), pipeline.Cursor{After: after, Limit: 10}); err != nil {
			return err
		}
	}
	return r.render("overview", view)
}

// zone is the reader's, or UTC.
func (r *request) zone() *time.Location {
	if zone, err := time.LoadLocation(r.cookie(zoneCookie)); err == nil {
		return zone
	}
	return time.UTC
}

func (tr *translation) overviewCharts(periods []pipeline.Activity) []chart {
	type activity = pipeline.Activity
	return []chart{
		tr.chartOf("overview.verdicts", periods, countAxis,
			series{"verdict.pass", "calm", func(a activity) int64 { return a.Passed }},
			series{"verdict.review", "warn", func(a activity) int64 { return a.Held }},
			series{"verdict.block", "bad", func(a activity) int64 { return a.Blocked }}),
		tr.chartOf("overview.decisions", periods, countAxis,
			series{"state.approved", "good", func(a activity) int64 { return a.Approved }},
			series{"state.rejected", "bad", func(a activity) int64 { return a.Rejected }},
			series{"state.taken_down", "plain", func(a activity) int64 { return a.TakenDown }}),
		tr.chartOf("overview.backlog", periods, countAxis,
			series{"overview.open_cases", "warn", func(a activity) int64 { return *cmp.Or(a.Backlog, new(int64)) }}),
		tr.chartOf("overview.waiting", periods, secondsAxis,
			series{"overview.mean_wait", "calm", func(a activity) int64 { return int64(a.MeanWait().Seconds()) }}),
	}
}

func (c *console) retryJob(r *request) error {
	job, err := r.id("id")
	if err != nil {
		return err
	}
	if _, err := c.Pipeline.Retry(r.Context(), job, pipeline.Decision{Actor: r.who.Name}); err != nil {
		return err
	}
	r.action.What = "retry-job"
	return r.done(Path+"overview#dead", "overview.retried")
}
