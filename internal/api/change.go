package api

import (
	"context"
	"net/http"
	"time"

	"github.com/danielgtaylor/huma/v2"

	"github.com/moderation/moderation/internal/auth"
	"github.com/moderation/moderation/pipeline"
)

func (s *server) changeRoutes() {
	tags := []string{"Items"}
	route(s, auth.Submit, huma.Operation{
		OperationID: "edit-item", Method: http.MethodPut, Path: "/v1/items/{id}", Tags: tags, DefaultStatus: http.StatusAccepted,
		Summary: "Add a revision; the approved one stays live until this one is approved",
	}, s.edit)
	route(s, auth.Submit, huma.Operation{
		OperationID: "reschedule-item", Method: http.MethodPost, Path: "/v1/items/{id}/reschedule", Tags: tags,
		Summary: "Change the time of a publication",
	}, s.reschedule)
	route(s, auth.Delete, huma.Operation{
		OperationID: "delete-item", Method: http.MethodDelete, Path: "/v1/items/{id}", Tags: tags,
		Summary: "Erase an item, and the uploads that no other item names",
	}, s.deleteItem)
	for _, action := range []struct {
		id, path, summary string
		need              auth.Permission
		act               decider
	}{
		{"submit-draft", "submit", "Send a draft to its audit", auth.Submit, s.Pipeline.SubmitDraft},
		{"cancel-item", "cancel", "Turn what is not yet live back into a draft", auth.Submit, s.Pipeline.Cancel},
		{"withdraw-item", "withdraw", "Turn an item back into a draft, even if it is live", auth.Submit, s.Pipeline.Withdraw},
		{"take-down-item", "takedown", "Stop serving an item's page and media, or keep it from being published", auth.Takedown, s.Pipeline.Takedown},
		{"restore-item", "restore", "Lift a takedown, without approving anything", auth.BulkTakedown, s.Pipeline.Restore},
	} {
		route(s, action.need, huma.Operation{
			OperationID: action.id, Method: http.MethodPost, Path: "/v1/items/{id}/" + action.path, Tags: tags, Summary: action.summary,
		}, s.decide(action.act))
	}
}

type editInput struct {
	ID   pathID   `path:"id"`
	Wait patience `query:"wait" doc:"How long to wait for the verdict and the page, such as 2s; at most 1m."`
	Body pipeline.Edit
}

func (s *server) edit(ctx context.Context, in *editInput) (*reply[pipeline.Item], error) {
	in.Body.Actor = actor(ctx)
	item, err := s.Pipeline.Edit(ctx, in.ID.value(), in.Body)
	if err != nil {
		return nil, err
	}
	return answer(s.await(ctx, item, in.Wait), nil)
}

type newTime struct {
	PublishAt time.Time `json:"publish_at,omitzero" doc:"At once if left out."`
	Reason    string    `json:"reason,omitempty"`
	Revision  int       `json:"revision,omitempty" doc:"If given, the call is refused unless this is the latest revision."`
}

type rescheduleInput struct {
	ID   pathID   `path:"id"`
	Wait patience `query:"wait" doc:"How long to wait for the page, such as 2s; at most 1m."`
	Body newTime
}

func (s *server) reschedule(ctx context.Context, in *rescheduleInput) (*reply[pipeline.Item], error) {
	d := pipeline.Decision{Actor: actor(ctx), Reason: in.Body.Reason, Revision: in.Body.Revision}
	item, err := s.Pipeline.Reschedule(ctx, in.ID.value(), in.Body.PublishAt, d)
	if err != nil {
		return nil, err
	}
	return answer(s.await(ctx, item, in.Wait), nil)
}

func (s *server) deleteItem(ctx context.Context, in *idInput) (*struct{}, error) {
	return nil, s.Pipeline.Delete(ctx, in.ID.value(), pipeline.Decision{Actor: actor(ctx)})
}
