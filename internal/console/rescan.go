package console

import (
	"context"
	"fmt"
	"strconv"

	"github.com/moderation/moderation/pipeline"
)

const rescansPath = Path + "rescans"

type rescansView struct {
	Cap     pipeline.TakedownCap
	Rescans []pipeline.Rescan
	Busy    bool
	Next    int
}

func (c *console) showRescans(r *request) error {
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

func (c *console) showRescan(r *request) error {
	version, err := r.id("version")
	if err != nil {
		return err
	}
	after, err := r.idField("after")
	if err != nil {
		return err
	}
	v := rescanView{Outcome: pipeline.HitOutcome(r.field("outcome"))}
	if v.Rescan, err = c.Pipeline.RescanOf(r.Context(), int(version)); err != nil {
		return err
	}
	if v.RescanHitPage, err = c.Pipeline.RescanHits(r.Context(), v.Policy, v.Outcome, pipeline.Cursor{After: after}); err != nil {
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
