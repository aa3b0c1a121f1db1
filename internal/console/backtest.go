package console

import (
	"fmt"

	"github.com/moderation/moderation/pipeline/backtest"
)

const backtestsPath = Path + "backtests"

type backtestsView struct {
	Backtests         []backtest.Backtest
	Running           bool
	MaxDays, MaxItems int
}

func (c *console) showBacktests(r *request) error {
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

func (c *console) showBacktest(r *request) error {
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

func (c *console) exportDecisions(r *request) error {
	c.ServeDecisions(r.w, r.Request)
	return nil
}
