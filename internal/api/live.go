package api

import (
	"context"
	"fmt"
	"net/http"
	"time"
	_ "time/tzdata" // a container may have no zones of its own

	"github.com/danielgtaylor/huma/v2"

	"github.com/moderation/moderation/internal/auth"
	"github.com/moderation/moderation/pipeline"
)

func (s *server) liveRoutes() {
	tags := []string{"Takedowns"}
	route(s, auth.Takedown, huma.Operation{
		OperationID: "search-live", Method: http.MethodGet, Path: "/v1/live", Tags: tags,
		Summary:     "Search the live items of all scenes, newest first",
		Description: "Each call reads for a moment only, so a page may be short or empty. The search has ended when next is absent.",
	}, s.searchLive)
	route(s, auth.BulkTakedown, huma.Operation{
		OperationID: "preview-takedown", Method: http.MethodPost, Path: "/v1/takedowns", Tags: tags, DefaultStatus: http.StatusAccepted,
		Summary: "Start the preview of a bulk takedown by word, author or picture",
	}, func(ctx context.Context, in *struct{ Body pipeline.Selection }) (*reply[pipeline.Bulk], error) {
		return answer(s.Pipeline.PreviewBulk(ctx, in.Body, actor(ctx)))
	})
	route(s, auth.BulkTakedown, huma.Operation{
		OperationID: "list-takedowns", Method: http.MethodGet, Path: "/v1/takedowns", Tags: tags,
		Summary: "List bulk takedowns and previews, newest first",
	}, func(ctx context.Context, in *Paging) (*reply[pipeline.BulkPage], error) {
		return answer(s.Pipeline.Bulks(ctx, in.cursor()))
	})
	route(s, auth.BulkTakedown, huma.Operation{
		OperationID: "get-takedown", Method: http.MethodGet, Path: "/v1/takedowns/{id}", Tags: tags,
		Summary: "Get a bulk takedown, with its progress",
	}, func(ctx context.Context, in *idInput) (*reply[pipeline.Bulk], error) {
		return answer(s.Pipeline.Bulk(ctx, in.ID.value()))
	})
	route(s, auth.BulkTakedown, huma.Operation{
		OperationID: "discard-takedown", Method: http.MethodDelete, Path: "/v1/takedowns/{id}", Tags: tags,
		Summary: "Discard a preview",
	}, func(ctx context.Context, in *idInput) (*struct{}, error) {
		return nil, s.Pipeline.DiscardBulk(ctx, in.ID.value())
	})
	route(s, auth.BulkTakedown, huma.Operation{
		OperationID: "list-takedown-items", Method: http.MethodGet, Path: "/v1/takedowns/{id}/items", Tags: tags,
		Summary: "List the items of a bulk takedown, each with its fate",
	}, func(ctx context.Context, in *bulkItemsInput) (*reply[pipeline.BulkItemPage], error) {
		return answer(s.Pipeline.BulkItems(ctx, in.ID.value(), in.cursor()))
	})
	route(s, auth.BulkTakedown, huma.Operation{
		OperationID: "select-takedown-items", Method: http.MethodPost, Path: "/v1/takedowns/{id}/items", Tags: tags,
		Summary: "Select or spare items of a preview",
	}, func(ctx context.Context, in *bulkInput[bulkChoice]) (*reply[pipeline.Bulk], error) {
		return answer(s.Pipeline.SelectInBulk(ctx, in.ID.value(), in.Body.Items, in.Body.Selected))
	})
	route(s, auth.BulkTakedown, huma.Operation{
		OperationID: "confirm-takedown", Method: http.MethodPost, Path: "/v1/takedowns/{id}/confirm", Tags: tags, DefaultStatus: http.StatusAccepted,
		Summary: "Take down the selected items of a preview",
	}, func(ctx context.Context, in *bulkInput[bulkConfirmation]) (*reply[pipeline.Bulk], error) {
		return answer(s.Pipeline.ConfirmBulk(ctx, in.ID.value(), in.Body.Version, pipeline.Decision{Actor: actor(ctx), Reason: in.Body.Reason}))
	})
	route(s, auth.BulkTakedown, huma.Operation{
		OperationID: "undo-takedown", Method: http.MethodPost, Path: "/v1/takedowns/{id}/undo", Tags: tags, DefaultStatus: http.StatusAccepted,
		Summary: "Restore what a bulk takedown took down, unless it has been acted on since",
	}, s.undoBulk)
	route(s, auth.Overview, huma.Operation{
		OperationID: "get-overview", Method: http.MethodGet, Path: "/v1/overview", Tags: []string{"Overview"},
		Summary: "Get volume, verdicts, backlog and waiting time by period, and the entries that hit most",
	}, s.overview)
}

type liveInput struct {
	Word    string    `query:"word" doc:"Found through disguises, in the title, the author's name and the body."`
	Author  string    `query:"author"`
	Picture pageID    `query:"picture" doc:"The ID of an upload, whose near copies match too."`
	Scene   string    `query:"scene"`
	Since   time.Time `query:"since" doc:"Only items made at or after this time."`
	Paging
}

func (s *server) searchLive(ctx context.Context, in *liveInput) (*reply[pipeline.MatchPage], error) {
	wanted := pipeline.Selection{Word: in.Word, Author: in.Author, Picture: in.Picture.ID, Scene: in.Scene, Since: in.Since}
	return answer(s.Pipeline.SearchLive(ctx, wanted, in.cursor()))
}

type bulkItemsInput struct {
	ID pathID `path:"id"`
	Paging
}

type bulkInput[T any] struct {
	ID   pathID `path:"id"`
	Body T
}

type bulkChoice struct {
	Items    []pipeline.ID `json:"items"`
	Selected bool          `json:"selected" doc:"False spares them."`
}

type bulkConfirmation struct {
	Version int64  `json:"version" doc:"That of the preview as you saw it."`
	Reason  string `json:"reason,omitempty"`
}

type bulkUndoing struct {
	Reason string `json:"reason,omitempty"`
}

func (s *server) undoBulk(ctx context.Context, in *bulkInput[*bulkUndoing]) (*reply[pipeline.Bulk], error) {
	d := pipeline.Decision{Actor: actor(ctx)}
	if in.Body != nil {
		d.Reason = in.Body.Reason
	}
	return answer(s.Pipeline.UndoBulk(ctx, in.ID.value(), d))
}

type overviewInput struct {
	Days int    `query:"days" default:"7" doc:"From 1 to 90."`
	Zone string `query:"zone" default:"UTC" doc:"Whose clock the periods follow, such as Asia/Shanghai."`
}

func (s *server) overview(ctx context.Context, in *overviewInput) (*reply[pipeline.Overview], error) {
	zone, err := time.LoadLocation(in.Zone)
	if err != nil {
		return nil, fmt.Errorf("%w: zone %.40q is not a name such as Asia/Shanghai", pipeline.ErrInvalid, in.Zone)
	}
	return answer(s.Pipeline.Overview(ctx, in.Days, zone))
}
