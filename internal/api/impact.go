package api

import (
	"context"
	"net/http"

	"github.com/moderation/moderation/internal/auth"
	"github.com/moderation/moderation/pipeline"
	"github.com/moderation/moderation/pipeline/backtest"
)

func (s *server) impactRoutes() {
	const need, get, post = auth.EditPolicy, http.MethodGet, http.MethodPost
	op, p := section{"Impact", "/v1"}.operation, s.Pipeline
	route(s, need, accepted(op("start-backtest", post, "/backtests", "Compare the draft with the policy in force, on past items")), s.startBacktest)
	route(s, need, op("list-backtests", get, "/backtests", "List the last 50 backtests"), s.listBacktests)
	route(s, need, op("get-backtest", get, "/backtests/{id}", "Get a backtest's progress or report"), onBacktest(s.Backtests.Backtest))
	route(s, need, op("stop-backtest", post, "/backtests/{id}/stop", "Stop a backtest"), onBacktest(s.Backtests.Stop))

	route(s, need, op("list-rescans", get, "/rescans", "List the re-scans of live items, newest first"), s.listRescans)
	route(s, need, op("get-rescan", get, "/rescans/{version}", "Get the re-scan for a version of the policy"), s.getRescan)
	route(s, need, op("list-rescan-hits", get, "/rescans/{version}/hits", "List the items that a re-scan acted on"), s.listRescanHits)
	route(s, need, op("stop-rescan", post, "/rescans/{version}/stop", "Stop a re-scan"), s.alterRescan(p.StopRescan))
	route(s, need, accepted(op("repeat-rescan", post, "/rescans/{version}/repeat", "Run a re-scan again")), s.alterRescan(p.RepeatRescan))
	route(s, need, accepted(op("undo-rescan", post, "/rescans/{version}/undo", "Lift a re-scan's takedowns, and close its cases")), s.alterRescan(p.UndoRescan))

	route(s, need, op("get-takedown-cap", get, "/takedown-cap", "Get the daily cap on automatic takedowns"), s.getTakedownCap)
	route(s, need, op("set-takedown-cap", http.MethodPut, "/takedown-cap", "Set the cap for every day"), s.setTakedownCap)
	route(s, need, op("lift-takedown-cap", post, "/takedown-cap/lift", "Allow more takedowns today"), s.liftTakedownCap)

	route(s, need, op("export-decisions", get, "/decisions.csv", "Export reviewers' decisions for auditd train"), s.exportDecisions)
}

type startBacktestInput struct {
	Body *struct {
		Days  int `json:"days,omitempty" doc:"How far back to go; 30 by default."`
		Limit int `json:"limit,omitempty" doc:"The most items, newest first; 100,000 by default."`
	}
}

func (s *server) startBacktest(ctx context.Context, in *startBacktestInput) (*reply[backtest.Backtest], error) {
	if in.Body == nil {
		return answer(s.BacktestDraft(ctx, 0, 0))
	}
	return answer(s.BacktestDraft(ctx, in.Body.Days, in.Body.Limit))
}

// BacktestDraft starts a backtest of the policy's draft as it is now.
func (s *Services) BacktestDraft(ctx context.Context, days, limit int) (backtest.Backtest, error) {
	draft, err := s.Policy.DraftModerator(ctx)
	if err != nil {
		return backtest.Backtest{}, err
	}
	return s.Backtests.Start(ctx, draft, backtest.Request{Actor: actor(ctx), Days: days, Limit: limit})
}

type backtestList struct {
	Backtests []backtest.Backtest `json:"backtests"`
}

func (s *server) listBacktests(ctx context.Context, _ *struct{}) (*reply[backtestList], error) {
	all, err := s.Backtests.Backtests(ctx)
	return answer(backtestList{all}, err)
}

type backtestInput struct {
	ID int64 `path:"id"`
}

func onBacktest(act func(context.Context, int64) (backtest.Backtest, error)) func(context.Context, *backtestInput) (*reply[backtest.Backtest], error) {
	return func(ctx context.Context, in *backtestInput) (*reply[backtest.Backtest], error) {
		return answer(act(ctx, in.ID))
	}
}

type rescansInput struct {
	Before int `query:"before" minimum:"0" doc:"Only those of earlier versions than this. A page has 20."`
}

type rescanList struct {
	Rescans []pipeline.Rescan `json:"rescans"`
}

func (s *server) listRescans(ctx context.Context, in *rescansInput) (*reply[rescanList], error) {
	all, err := s.Pipeline.Rescans(ctx, in.Before)
	return answer(rescanList{all}, err)
}

type rescanInput struct {
	Version int `path:"version"`
}

func (s *server) getRescan(ctx context.Context, in *rescanInput) (*reply[pipeline.Rescan], error) {
	return answer(s.Pipeline.RescanOf(ctx, in.Version))
}

func (s *server) alterRescan(act func(context.Context, int) error) func(context.Context, *rescanInput) (*reply[pipeline.Rescan], error) {
	return func(ctx context.Context, in *rescanInput) (*reply[pipeline.Rescan], error) {
		if err := act(ctx, in.Version); err != nil {
			return nil, err
		}
		return s.getRescan(ctx, in)
	}
}

type rescanHitsInput struct {
	Version int                 `path:"version"`
	Outcome pipeline.HitOutcome `query:"outcome" enum:"in_review,taken_down,capped,unreadable,undone,kept"`
	Paging
}

func (s *server) listRescanHits(ctx context.Context, in *rescanHitsInput) (*reply[pipeline.RescanHitPage], error) {
	return answer(s.Pipeline.RescanHits(ctx, in.Version, in.Outcome, in.cursor()))
}

func (s *server) getTakedownCap(ctx context.Context, _ *struct{}) (*reply[pipeline.TakedownCap], error) {
	return answer(s.Pipeline.TakedownCap(ctx))
}

type setCapInput struct {
	Body struct {
		Daily int `json:"daily" doc:"With 0, a person sees every hit."`
	}
}

func (s *server) setTakedownCap(ctx context.Context, in *setCapInput) (*reply[pipeline.TakedownCap], error) {
	return answer(s.Pipeline.SetTakedownCap(ctx, in.Body.Daily))
}

type liftCapInput struct {
	Body struct {
		More int `json:"more" doc:"They go first to the hits that the cap has sent to review."`
	}
}

func (s *server) liftTakedownCap(ctx context.Context, in *liftCapInput) (*reply[pipeline.TakedownCap], error) {
	return answer(s.Pipeline.LiftTakedownCap(ctx, in.Body.More))
}
