package api

import (
	"context"
	"net/http"

	"github.com/danielgtaylor/huma/v2"

	"github.com/moderation/moderation/pipeline"
)

func (s *server) reviewRoutes() {
	tags := []string{"Review"}
	route(s, huma.Operation{
		OperationID: "list-cases", Method: http.MethodGet, Path: "/v1/cases", Tags: tags,
		Summary: "List what waits for a person, oldest first",
	}, s.cases)
	route(s, huma.Operation{
		OperationID: "approve-item", Method: http.MethodPost, Path: "/v1/items/{id}/approve", Tags: tags,
		Summary: "Approve an item that waits for a person",
	}, s.decide(s.Pipeline.Approve))
	route(s, huma.Operation{
		OperationID: "reject-item", Method: http.MethodPost, Path: "/v1/items/{id}/reject", Tags: tags,
		Summary: "Reject an item that waits for a person",
	}, s.decide(s.Pipeline.Reject))
	route(s, huma.Operation{
		OperationID: "take-down-item", Method: http.MethodPost, Path: "/v1/items/{id}/takedown", Tags: tags,
		Summary: "Stop serving an item's page and media, or keep it from being published",
	}, s.decide(s.Pipeline.Takedown))
}

type casesInput struct {
	Scene string `query:"scene"`
	After string `query:"after" doc:"The id of the last case on the previous page."`
	Limit int    `query:"limit" minimum:"1" maximum:"500" default:"50"`
}

type caseList struct {
	Cases []pipeline.Case `json:"cases"`
}

func (s *server) cases(ctx context.Context, in *casesInput) (*reply[caseList], error) {
	filter := pipeline.CaseFilter{Scene: in.Scene, Limit: in.Limit}
	if in.After != "" {
		if err := filter.After.UnmarshalText([]byte(in.After)); err != nil {
			return nil, err
		}
	}
	cases, err := s.Pipeline.Cases(ctx, filter)
	return answer(caseList{cases}, err)
}

type decision struct {
	Reason   string `json:"reason,omitempty"`
	Revision int    `json:"revision,omitempty" doc:"If given, the call is refused unless this is the latest revision."`
}

type decisionInput struct {
	ID   pathID   `path:"id"`
	Wait patience `query:"wait" doc:"How long to wait for the page, such as 2s; at most 1m."`
	Body *decision
}

type decider func(context.Context, pipeline.ID, pipeline.Decision) (pipeline.Item, error)

func (s *server) decide(act decider) func(context.Context, *decisionInput) (*reply[pipeline.Item], error) {
	return func(ctx context.Context, in *decisionInput) (*reply[pipeline.Item], error) {
		d := pipeline.Decision{Actor: actor(ctx)}
		if in.Body != nil {
			d.Reason, d.Revision = in.Body.Reason, in.Body.Revision
		}
		item, err := act(ctx, in.ID.value(), d)
		if err != nil {
			return nil, err
		}
		return answer(s.await(ctx, item, in.Wait), nil)
	}
}
