package console

import (
	"context"
	"fmt"
	"strconv"

	"github.com/moderation/moderation/internal/auth"
	"github.com/moderation/moderation/pipeline"
	"github.com/moderation/moderation/pipeline/backtest"
)

const (
	backtestsPath = Path + "backtests"
	rescansPath   = Path + "rescans"
)

func (c *console) impactRoutes() {
	const need = auth.EditPolicy
	c.handle("GET /console/backtests", need, c.backtestsPage)
	c.handle("POST /console/backtests", need, c.startBacktest)
	c.handle("GET /console/backtests/{id}", need, c.backtestPage)
	c.handle("POST /console/backtests/{id}/stop", need, c.stopBacktest)
	c.handle("GET /console/decisions.csv", need, func(r *request) error {
		c.ServeDecisions(r.w, r.Request)
		return nil
	})
	c.handle("GET /console/rescans", need, c.rescansPage)
	c.handle("GET /console/rescans/{version}", need, c.rescanPage)
	c.handle("POST /console/rescans/{version}/stop", need, alterRescan("stop-rescan", "rescan.stopped", c.Pipeline.StopRescan))
	c.handle("POST /console/rescans/{version}/repeat", need, alterRescan("repeat-rescan", "rescan.repeated", c.Pipeline.RepeatRescan))
	c.handle("POST /console/rescans/{version}/undo", need, alterRescan("undo-rescan", "rescan.undoing", c.Pipeline.UndoRescan))
	c.handle("POST /console/takedown-cap", need, alterCap("set-takedown-cap", "daily", c.Pipeline.SetTakedownCap))
	c.handle("POST /console/takedown-cap/lift", need, alterCap("lift-takedown-cap", "more", c.Pipeline.LiftTakedownCap))
}

type backtestsView struct {
	Backtests         []backtest.Backtest
	Running           bool
	MaxDays, MaxItems int
}

func (c *console) backtestsPage(r *request) error {
	all, err := c.Backtests.Backtests(r.Context())
	if err != nil {
		return err
	}
	return r.render("backtests", backtestsView{all, len(all) > 0 && all[0].State == backtest.Running, backtest.MaxDays, backtest.MaxItems})
}

func (c *console) startBacktest(r *request) error {
	days, err := r.number("days")
	if err != nil {
		return err
	}
	limit, err := r.number("limit")
	if err != nil {
		return err
	}
	b, err := c.BacktestDraft(r.Context(), days, limit)
	if err != nil {
		return err
	}
	r.action.What = "start-backtest"
	r.redirect(fmt.Sprintf("%s/%d", backtestsPath, b.ID))
	return nil
}

type backtestView struct {
	backtest.Backtest
	Outdated bool // the draft has changed since
	Groups   []exampleGroup
}

type exampleGroup struct {
	backtest.Flip
	Examples []backtest.Example
}

// Share is the part of the items that flip.
func (v backtestView) Share() float64 { return float64(v.Flipped) / float64(max(v.Before.Total(), 1)) }

// Overruled counts the decisions that each policy would act against.
func (v backtestView) Overruled() struct{ Before, After int } {
	return struct{ Before, After int }{v.Approved.Before.Block + v.Rejected.Before.Pass, v.Approved.After.Block + v.Rejected.After.Pass}
}

// Decided counts the items on which a person decided.
func (v backtestView) Decided() int { return v.Approved.After.Total() + v.Rejected.After.Total() }

func (c *console) backtestPage(r *request) error {
	id, err := r.id("id")
	if err != nil {
		return err
	}
	var v backtestView
	if v.Backtest, err = c.Backtests.Backtest(r.Context(), int64(id)); err != nil {
		return err
	}
	if v.State != backtest.Running {
		draft, err := c.Policy.DraftModerator(r.Context())
		v.Outdated = err != nil || draft.PolicyVersion() != v.Draft
	}
	for _, flip := range v.Flips {
		group := exampleGroup{Flip: flip}
		for _, e := range v.Examples {
			if e.From == flip.From && e.To == flip.To {
				group.Examples = append(group.Examples, e)
			}
		}
		v.Groups = append(v.Groups, group)
	}
	return r.render("backtest", v)
}

func (c *console) stopBacktest(r *request) error {
	id, err := r.id("id")
	if err == nil {
		_, err = c.Backtests.Stop(r.Context(), int64(id))
	}
	if err != nil {
		return err
	}
	r.action.What = "stop-backtest"
	r.redirect(backtestsPath + "/" + id.String())
	return nil
}

type rescansView struct {
	Cap     pipeline.TakedownCap
	Rescans []pipeline.Rescan
	Busy    bool
	Next    int
}

func (c *console) rescansPage(r *request) error {
	before, err := r.number("before")
	if err != nil {
		return err
	}
	var v rescansView
	if v.Cap, err = c.Pipeline.TakedownCap(r.Context()); err != nil {
		return err
	}
	if v.Rescans, err = c.Pipeline.Rescans(r.Context(), before); err != nil {
		return err
	}
	for i, rescan := range v.Rescans {
		if v.Busy = v.Busy || rescan.In(pipeline.SweepRunning, pipeline.SweepUndoing); i+1 == pipeline.RescansAPage {
			v.Next = rescan.Policy
		}
	}
	return r.render("rescans", v)
}

type rescanView struct {
	pipeline.Rescan
	pipeline.RescanHitPage
	Outcome pipeline.HitOutcome
}

func (c *console) rescanPage(r *request) error {
	version, err := r.id("version")
	if err != nil {
		return err
	}
	var cursor pipeline.Cursor
	if after := r.field("after"); after != "" {
		if err := cursor.After.UnmarshalText([]byte(after)); err != nil {
			return err
		}
	}
	v := rescanView{Outcome: pipeline.HitOutcome(r.field("outcome"))}
	if v.Rescan, err = c.Pipeline.RescanOf(r.Context(), int(version)); err != nil {
		return err
	}
	if v.RescanHitPage, err = c.Pipeline.RescanHits(r.Context(), v.Policy, v.Outcome, cursor); err != nil {
		return err
	}
	return r.render("rescan", v)
}

func alterRescan(what, message string, act func(context.Context, int) error) func(*request) error {
	return func(r *request) error {
		version, err := r.id("version")
		if err == nil {
			err = act(r.Context(), int(version))
		}
		if err != nil {
			return err
		}
		r.action.What = what
		return r.done(rescansPath+"/"+version.String(), message)
	}
}

func alterCap(what, field string, act func(context.Context, int) (pipeline.TakedownCap, error)) func(*request) error {
	return func(r *request) error {
		n, err := strconv.Atoi(r.field(field)) // an empty field is not 0
		if err != nil {
			return fmt.Errorf("%w: %s must be a whole number", pipeline.ErrInvalid, field)
		}
		now, err := act(r.Context(), n)
		if err != nil {
			return err
		}
		r.action.What, r.action.Detail = what, strconv.Itoa(n)
		return r.done(rescansPath, "cap.changed", now.Left())
	}
}
