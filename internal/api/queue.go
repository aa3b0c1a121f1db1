package api

import (
	"context"
	"errors"
	"net/http"

	"github.com/danielgtaylor/huma/v2"

	"github.com/moderation/moderation/internal/auth"
	"github.com/moderation/moderation/pipeline"
)

func (s *server) queueRoutes(tags []string) {
	route(s, auth.Review, huma.Operation{
		OperationID: "list-queue", Method: http.MethodGet, Path: "/v1/queue", Tags: tags,
		Summary: "List open cases, the most urgent first",
	}, s.reviewQueue)
	route(s, auth.Review, huma.Operation{
		OperationID: "list-scene-queues", Method: http.MethodGet, Path: "/v1/queue/scenes", Tags: tags,
		Summary: "Count what waits in each scene",
	}, s.sceneQueues)
	route(s, auth.Review, huma.Operation{
		OperationID: "claim-next", Method: http.MethodPost, Path: "/v1/queue/claim", Tags: tags,
		Summary: "Claim the most urgent case for ten minutes",
	}, s.claimNext)
	route(s, auth.Review, huma.Operation{
		OperationID: "claim-item", Method: http.MethodPost, Path: "/v1/items/{id}/claim", Tags: tags,
		Summary: "Claim an item's case, or renew the claim",
	}, s.claimItem)
	route(s, auth.Review, huma.Operation{
		OperationID: "release-item", Method: http.MethodPost, Path: "/v1/items/{id}/release", Tags: tags,
		Summary: "Give an item's case back",
	}, giveBack(s.Pipeline.Release))
	route(s, auth.Review, huma.Operation{
		OperationID: "skip-item", Method: http.MethodPost, Path: "/v1/items/{id}/skip", Tags: tags,
		Summary: "Give an item's case back, and not be offered it for an hour",
	}, giveBack(s.Pipeline.Skip))
}

// A QueuePart is exported only so that huma sees its fields where it is embedded.
type QueuePart struct {
	Scene     string `query:"scene"`
	Escalated bool   `query:"escalated" doc:"Only the cases that need a senior reviewer."`
}

type reviewQueueInput struct {
	QueuePart
	After string `query:"after" doc:"The next of the previous page."`
	Limit int    `query:"limit" minimum:"1" maximum:"500" default:"50"`
}

func (s *server) reviewQueue(ctx context.Context, in *reviewQueueInput) (*reply[pipeline.QueuePage], error) {
	return answer(s.Pipeline.ReviewQueue(ctx, auth.From(ctx).Reviewer(), pipeline.QueueFilter(in.QueuePart), in.After, in.Limit))
}

type sceneQueueList struct {
	Scenes []pipeline.SceneQueue `json:"scenes"`
}

func (s *server) sceneQueues(ctx context.Context, _ *struct{}) (*reply[sceneQueueList], error) {
	scenes, err := s.Pipeline.SceneQueues(ctx)
	return answer(sceneQueueList{scenes}, err)
}

type nextCase struct {
	Case *pipeline.Case `json:"case,omitempty" doc:"Absent if nothing waits for the caller."`
}

func (s *server) claimNext(ctx context.Context, in *QueuePart) (*reply[nextCase], error) {
	c, err := s.Pipeline.ClaimNext(ctx, auth.From(ctx).Reviewer(), pipeline.QueueFilter(*in))
	if errors.Is(err, pipeline.ErrNotFound) {
		return answer(nextCase{}, nil)
	}
	return answer(nextCase{&c}, err)
}

func (s *server) claimItem(ctx context.Context, in *idInput) (*reply[pipeline.Case], error) {
	return answer(s.Pipeline.Claim(ctx, in.ID.value(), auth.From(ctx).Reviewer()))
}

func giveBack(act func(context.Context, pipeline.ID, pipeline.Reviewer) error) func(context.Context, *idInput) (*struct{}, error) {
	return func(ctx context.Context, in *idInput) (*struct{}, error) {
		return nil, act(ctx, in.ID.value(), auth.From(ctx).Reviewer())
	}
}
