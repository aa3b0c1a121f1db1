package api

import (
	"cmp"
	"context"
	"net/http"

	"github.com/danielgtaylor/huma/v2"

	"github.com/moderation/moderation/internal/auth"
	"github.com/moderation/moderation/pipeline"
)

func (s *server) reviewRoutes() {
	tags := []string{"Review"}
	route(s, auth.Review, huma.Operation{
		OperationID: "list-cases", Method: http.MethodGet, Path: "/v1/cases", Tags: tags,
		Summary: "List what waits for a person, oldest first",
	}, s.cases)
	route(s, auth.Review, huma.Operation{
		OperationID: "approve-item", Method: http.MethodPost, Path: "/v1/items/{id}/approve", Tags: tags,
		Summary: "Approve an item that waits for a person",
	}, s.rule(true))
	route(s, auth.Review, huma.Operation{
		OperationID: "reject-item", Method: http.MethodPost, Path: "/v1/items/{id}/reject", Tags: tags,
		Summary: "Reject an item that waits for a person",
	}, s.rule(false))
	route(s, auth.Review, huma.Operation{
		OperationID: "escalate-item", Method: http.MethodPost, Path: "/v1/items/{id}/escalate", Tags: tags,
		Summary: "Hand an item's case to the senior reviewers",
	}, s.escalate)
	route(s, auth.BulkTakedown, huma.Operation{
		OperationID: "reopen-item", Method: http.MethodPost, Path: "/v1/items/{id}/reopen", Tags: tags,
		Summary: "Send a rejected revision back to the queue",
	}, s.decide(s.Pipeline.Reopen))
	route(s, auth.Review, huma.Operation{
		OperationID: "get-dossier", Method: http.MethodGet, Path: "/v1/items/{id}/dossier", Tags: tags,
		Summary: "Get all that a reviewer needs to know of an item",
	}, s.dossier)
	route(s, auth.Review, huma.Operation{
		OperationID: "get-author-record", Method: http.MethodGet, Path: "/v1/authors/record", Tags: tags,
		Summary: "Get how an author's latest items stand",
	}, s.authorRecord)
	route(s, auth.Submit, huma.Operation{
		OperationID: "appeal-item", Method: http.MethodPost, Path: "/v1/items/{id}/appeal", Tags: tags,
		Summary: "Pass on an author's appeal against a rejection or a takedown",
	}, s.decide(s.Pipeline.Appeal))
	route(s, auth.Submit, huma.Operation{
		OperationID: "report-item", Method: http.MethodPost, Path: "/v1/items/{id}/report", Tags: tags,
		Summary: "Pass on a reader's report on a live item",
	}, s.reportItem)
	s.queueRoutes(tags)
}

type casesInput struct {
	Scene     string `query:"scene"`
	Escalated bool   `query:"escalated" doc:"Only the cases that have been escalated."`
	Paging
}

func (s *server) cases(ctx context.Context, in *casesInput) (*reply[pipeline.CasePage], error) {
	return answer(s.Pipeline.OpenCases(ctx, pipeline.CaseFilter{Scene: in.Scene, Escalated: in.Escalated, Cursor: in.cursor()}))
}

type decision struct {
	Reason   string `json:"reason,omitempty"`
	Revision int    `json:"revision,omitempty" doc:"If given, the call is refused unless this is the latest revision, or that of the case."`
}

func (d *decision) by(ctx context.Context) pipeline.Decision {
	if d == nil {
		return pipeline.Decision{Actor: actor(ctx)}
	}
	return pipeline.Decision{Actor: actor(ctx), Reason: d.Reason, Revision: d.Revision}
}

type decisionInput struct {
	ID   pathID   `path:"id"`
	Wait patience `query:"wait" doc:"How long to wait for the page, such as 2s; at most 1m."`
	Body *decision
}

type decider func(context.Context, pipeline.ID, pipeline.Decision) (pipeline.Item, error)

func (s *server) decide(act decider) func(context.Context, *decisionInput) (*reply[pipeline.Item], error) {
	return func(ctx context.Context, in *decisionInput) (*reply[pipeline.Item], error) {
		item, err := act(ctx, in.ID.value(), in.Body.by(ctx))
		if err != nil {
			return nil, err
		}
		return answer(s.await(ctx, item, in.Wait), nil)
	}
}

// A CaseDecision is exported only so that huma sees its fields where it is embedded.
type CaseDecision struct {
	Reason   string      `json:"reason,omitempty"`
	Revision int         `json:"revision,omitempty" doc:"If given, the call is refused unless this revision has an open case."`
	Case     pipeline.ID `json:"case,omitempty" doc:"If given, the call is refused unless this case is still open."`
}

func (d CaseDecision) by(ctx context.Context) pipeline.Decision {
	r := auth.From(ctx).Reviewer()
	return pipeline.Decision{Actor: r.Name, Senior: r.Senior, Reason: d.Reason, Revision: d.Revision, Case: d.Case}
}

type ruling struct {
	CaseDecision
	Copies bool `json:"copies,omitempty" doc:"Decide the copies that the dossier counts, too."`
	Stamp  int  `json:"stamp,omitempty" doc:"The dossier's. If given, an approval is refused once a report or a re-scan's hit has come since."`
}

type rulingInput struct {
	ID   pathID   `path:"id"`
	Wait patience `query:"wait" doc:"How long to wait for the page, such as 2s; at most 1m."`
	Body *ruling
}

func (s *server) rule(approve bool) func(context.Context, *rulingInput) (*reply[pipeline.Ruled], error) {
	return func(ctx context.Context, in *rulingInput) (*reply[pipeline.Ruled], error) {
		body := cmp.Or(in.Body, &ruling{})
		r := pipeline.Ruling{Decision: body.by(ctx), Approve: approve, Copies: body.Copies, Stamp: body.Stamp}
		ruled, err := s.Pipeline.Decide(ctx, in.ID.value(), r)
		if err != nil {
			return nil, err
		}
		ruled.Item = s.await(ctx, ruled.Item, in.Wait)
		return answer(ruled, nil)
	}
}

type escalationInput struct {
	ID   pathID `path:"id"`
	Body *CaseDecision
}

func (s *server) escalate(ctx context.Context, in *escalationInput) (*reply[pipeline.Item], error) {
	return answer(s.Pipeline.Escalate(ctx, in.ID.value(), cmp.Or(in.Body, &CaseDecision{}).by(ctx)))
}

func (s *server) dossier(ctx context.Context, in *idInput) (*reply[pipeline.Dossier], error) {
	return answer(s.Pipeline.Dossier(ctx, in.ID.value(), auth.From(ctx).Reviewer()))
}

type authorRecordInput struct {
	Author string `query:"author" required:"true"`
}

func (s *server) authorRecord(ctx context.Context, in *authorRecordInput) (*reply[pipeline.AuthorRecord], error) {
	return answer(s.Pipeline.AuthorRecord(ctx, in.Author))
}

type readerReport struct {
	Reader string `json:"reader" doc:"The site's name for the reader. Each counts once for a revision."`
	Reason string `json:"reason,omitempty"`
}

type readerReportInput struct {
	ID   pathID `path:"id"`
	Body readerReport
}

func (s *server) reportItem(ctx context.Context, in *readerReportInput) (*struct{}, error) {
	return nil, s.Pipeline.Report(ctx, in.ID.value(), in.Body.Reader, pipeline.Decision{Actor: actor(ctx), Reason: in.Body.Reason})
}
