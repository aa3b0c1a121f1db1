package api

import (
	"context"
	"net/http"

	"github.com/danielgtaylor/huma/v2"

	"github.com/moderation/moderation/internal/auth"
	"github.com/moderation/moderation/pipeline/search"
)

type searchInput struct {
	Query  string `query:"q" required:"true" doc:"Words that must all occur, and passages in double quotes."`
	Offset int    `query:"offset" doc:"The next of the previous answer."`
	Limit  int    `query:"limit" minimum:"1" maximum:"100" default:"20"`
}

func (s *server) searchRoutes(engine *search.Engine) {
	tags := []string{"Search"}
	route(s, auth.ReadItems, huma.Operation{
		OperationID: "search", Method: http.MethodGet, Path: "/v1/search", Tags: tags,
		Summary: "Find published articles, best first",
	}, func(ctx context.Context, in *searchInput) (*reply[search.Results], error) {
		return answer(engine.Find(ctx, in.Query, in.Offset, in.Limit))
	})
	route(s, auth.Operate, huma.Operation{
		OperationID: "rebuild-index", Method: http.MethodPost, Path: "/v1/search/rebuild", Tags: tags, DefaultStatus: http.StatusAccepted,
		Summary: "Index every published article again",
	}, func(ctx context.Context, _ *struct{}) (*struct{}, error) { return nil, engine.Rebuild(ctx) })
}
