package api

import (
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
	}, s.decide(s.Pipeline.Approve))
	route(s, auth.Review, huma.Operation{
		OperationID: "reject-item", Method: http.MethodPost, Path: "/v1/items/{id}/reject", Tags: tags,
		Summary: "Reject an item that waits for a person",
	}, s.decide(s.Pipeline.Reject))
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
