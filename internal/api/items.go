package api

import (
	"context"
	"fmt"
	"net/http"
	"time"

	"github.com/danielgtaylor/huma/v2"

	"github.com/moderation/moderation/internal/auth"
	"github.com/moderation/moderation/pipeline"
)

func (s *server) itemRoutes() {
	tags := []string{"Items"}
	route(s, auth.Submit, huma.Operation{
		OperationID: "submit-item", Method: http.MethodPost, Path: "/v1/items", Tags: tags, DefaultStatus: http.StatusAccepted,
		Summary: "Submit an item; the answer comes once it is durable",
	}, s.submit)
	route(s, auth.ReadItems, huma.Operation{
		OperationID: "get-item", Method: http.MethodGet, Path: "/v1/items/{id}", Tags: tags,
		Summary: "Get an item with its state and verdict",
	}, s.item)
	route(s, auth.ReadItems, huma.Operation{
		OperationID: "get-history", Method: http.MethodGet, Path: "/v1/items/{id}/history", Tags: tags,
		Summary: "List an item's events, oldest first",
	}, s.history)
	route(s, auth.ReadItems, huma.Operation{
		OperationID: "get-revision", Method: http.MethodGet, Path: "/v1/items/{id}/revisions/{revision}", Tags: tags,
		Summary: "Get one revision of an item, with its audit",
	}, s.revision)
	route(s, auth.ReadItems, huma.Operation{
		OperationID: "list-items", Method: http.MethodGet, Path: "/v1/items", Tags: tags,
		Summary: "List items, newest first",
	}, s.items)
}

type submitInput struct {
	IdempotencyKey string   `header:"Idempotency-Key" doc:"Repeating a call with the same key gives the same item; with other content, 409."`
	Wait           patience `query:"wait" doc:"How long to wait for the verdict and the page, such as 2s; at most 1m."`
	Body           pipeline.Submission
}

type submitOutput struct {
	Location string `header:"Location"`
	Body     pipeline.Item
}

func (s *server) submit(ctx context.Context, in *submitInput) (*submitOutput, error) {
	in.Body.Actor, in.Body.IdempotencyKey = actor(ctx), in.IdempotencyKey
	item, err := s.Pipeline.Submit(ctx, in.Body)
	if err != nil {
		return nil, err
	}
	return &submitOutput{Location: "/v1/items/" + item.ID.String(), Body: s.await(ctx, item, in.Wait)}, nil
}

type itemInput struct {
	ID   pathID   `path:"id"`
	Wait patience `query:"wait" doc:"How long to wait for the verdict and the page, such as 2s; at most 1m."`
}

func (s *server) item(ctx context.Context, in *itemInput) (*reply[pipeline.Item], error) {
	item, err := s.Pipeline.Item(ctx, in.ID.value())
	if err != nil {
		return nil, err
	}
	return answer(s.await(ctx, item, in.Wait), nil)
}

type history struct {
	Events []pipeline.Event `json:"events"`
}

type idInput struct {
	ID pathID `path:"id"`
}

func (s *server) history(ctx context.Context, in *idInput) (*reply[history], error) {
	events, err := s.Pipeline.History(ctx, in.ID.value())
	return answer(history{events}, err)
}

type revisionInput struct {
	ID       pathID `path:"id"`
	Revision int    `path:"revision"`
}

func (s *server) revision(ctx context.Context, in *revisionInput) (*reply[pipeline.Revision], error) {
	return answer(s.Pipeline.Revision(ctx, in.ID.value(), in.Revision))
}

type itemsInput struct {
	State      pipeline.State `query:"state"`
	Scene      string         `query:"scene"`
	Author     string         `query:"author"`
	ExternalID string         `query:"external_id"`
	Since      time.Time      `query:"since" doc:"Made at or after this time."`
	Until      time.Time      `query:"until" doc:"Made before this time."`
	Paging
}

func (s *server) items(ctx context.Context, in *itemsInput) (*reply[pipeline.ItemPage], error) {
	return answer(s.Pipeline.Items(ctx, pipeline.ItemFilter{
		State: in.State, Scene: in.Scene, Author: in.Author, ExternalID: in.ExternalID, Since: in.Since, Until: in.Until, Cursor: in.cursor(),
	}))
}

// Paging is embedded in the input of a list; huma sees only exported fields.
type Paging struct {
	After pageID `query:"after" doc:"The next of the previous page."`
	Limit int    `query:"limit" minimum:"1" maximum:"500" default:"50"`
}

type pageID struct{ pipeline.ID }

func (p Paging) cursor() pipeline.Cursor { return pipeline.Cursor{After: p.After.ID, Limit: p.Limit} }

// await never fails: the caller must still learn that its change was accepted.
func (s *server) await(ctx context.Context, item pipeline.Item, wait patience) pipeline.Item {
	if wait.Duration == 0 {
		return item
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(s.serving, cancel)()
	if later, err := s.Pipeline.Wait(ctx, item.ID, wait.Duration); err == nil {
		return later
	}
	return item
}

const maxWait = time.Minute

type patience struct{ time.Duration }

func (p *patience) UnmarshalText(text []byte) (err error) {
	if p.Duration, err = time.ParseDuration(string(text)); err != nil || p.Duration < 0 || p.Duration > maxWait {
		return fmt.Errorf("wait is a time with a unit, such as 2s or 500ms, of at most %.0fs", maxWait.Seconds())
	}
	return nil
}

// A pathID is an ID as the caller wrote it.
type pathID string

// Resolve answers for what is not an ID as for one that does not exist.
func (p *pathID) Resolve(huma.Context) []error {
	if new(pipeline.ID).UnmarshalText([]byte(*p)) != nil {
		return []error{huma.Error404NotFound(fmt.Sprintf("%.40q is not an ID", string(*p)))}
	}
	return nil
}

func (p pathID) value() (id pipeline.ID) {
	_ = id.UnmarshalText([]byte(p)) // Resolve has checked it
	return id
}
