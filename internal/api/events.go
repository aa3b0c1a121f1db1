package api

import (
	"context"
	"net/http"

	"github.com/danielgtaylor/huma/v2"

	"github.com/moderation/moderation/internal/auth"
	"github.com/moderation/moderation/pipeline"
)

func (s *server) eventRoutes() {
	tags := []string{"Events"}
	route(s, auth.ReadItems, huma.Operation{
		OperationID: "list-events", Method: http.MethodGet, Path: "/v1/events", Tags: tags,
		Summary: "Read the changes to all items, in commit order",
	}, s.eventFeed)
	route(s, auth.Operate, huma.Operation{
		OperationID: "list-consumers", Method: http.MethodGet, Path: "/v1/consumers", Tags: tags,
		Summary: "See how far webhooks, Kafka and the search index have come",
	}, s.consumers)
	route(s, auth.Operate, huma.Operation{
		OperationID: "seek-consumer", Method: http.MethodPost, Path: "/v1/consumers/{name}/seek", Tags: tags,
		Summary: "Make a consumer repeat or skip events",
	}, s.seekConsumer)
}

type feedInput struct {
	After int64    `query:"after" minimum:"0" doc:"The next of the previous answer, or the seq of the last event seen."`
	Limit int      `query:"limit" minimum:"1" maximum:"1000" default:"100"`
	Wait  patience `query:"wait" doc:"How long to wait if there is no event yet, such as 30s; at most 1m."`
}

type feedPage struct {
	Events []pipeline.Event `json:"events"`
	Next   int64            `json:"next" doc:"The after of the next call."`
}

func (s *server) eventFeed(ctx context.Context, in *feedInput) (*reply[feedPage], error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(s.serving, cancel)()
	events, err := s.Pipeline.Events(ctx, in.After, in.Limit, in.Wait.Duration)
	if err != nil && s.serving.Err() == nil {
		return nil, err
	}
	if err != nil || len(events) == 0 {
		return answer(feedPage{[]pipeline.Event{}, in.After}, nil)
	}
	return answer(feedPage{events, events[len(events)-1].Seq}, nil)
}

type consumerList struct {
	Consumers []pipeline.Progress `json:"consumers"`
}

func (s *server) consumers(ctx context.Context, _ *struct{}) (*reply[consumerList], error) {
	all, err := s.Pipeline.Consumers(ctx)
	return answer(consumerList{all}, err)
}

type feedPosition struct {
	After int64 `json:"after" doc:"The seq of the last event to leave out."`
}

type seekInput struct {
	Name string `path:"name"`
	Body feedPosition
}

func (s *server) seekConsumer(ctx context.Context, in *seekInput) (*struct{}, error) {
	return nil, s.Pipeline.Seek(ctx, in.Name, in.Body.After)
}
