package api

import (
	"context"
	"fmt"
	"net/http"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/adapters/humago"

	"github.com/moderation/moderation/internal/auth"
	"github.com/moderation/moderation/pipeline"
)

func (s *server) mediaRoutes() {
	tags := []string{"Media"}
	file := map[string]*huma.MediaType{"application/octet-stream": {Schema: &huma.Schema{Type: "string", Format: "binary"}}}
	route(s, auth.Submit, huma.Operation{
		OperationID: "upload-media", Method: http.MethodPost, Path: "/v1/media", Tags: tags, DefaultStatus: http.StatusCreated,
		Summary: "Upload a picture or a video for an item to name",
	}, s.upload)
	// Described afterwards, or huma would read the body into memory.
	s.api.OpenAPI().Paths["/v1/media"].Post.RequestBody = &huma.RequestBody{Required: true, Content: file}
	route(s, auth.ReadItems, huma.Operation{
		OperationID: "get-media", Method: http.MethodGet, Path: "/v1/media/{id}", Tags: tags,
		Summary:   "Get an upload, published or not",
		Responses: map[string]*huma.Response{"200": {Description: "The file", Content: file}},
	}, s.media)
	route(s, auth.ReadItems, huma.Operation{
		OperationID: "link-media", Method: http.MethodPost, Path: "/v1/media/{id}/link", Tags: tags,
		Summary: "Make a short-lived link to an upload, which needs no token",
	}, s.link)
	route(s, auth.ReadItems, huma.Operation{
		OperationID: "get-evidence", Method: http.MethodGet, Path: "/v1/items/{id}/evidence/{evidence}", Tags: tags,
		Summary:   "Get the frame of a video in which a finding was seen",
		Responses: map[string]*huma.Response{"200": {Description: "The frame, a JPEG", Content: file}},
	}, s.evidence)
}

type uploadInput struct {
	request *http.Request
	writer  http.ResponseWriter
}

func (in *uploadInput) Resolve(ctx huma.Context) []error {
	in.request, in.writer = humago.Unwrap(ctx)
	return nil
}

func (s *server) upload(ctx context.Context, in *uploadInput) (*reply[pipeline.Media], error) {
	if in.request.ContentLength > pipeline.MaxVideoBytes {
		return nil, fmt.Errorf("%w: the limit for a video is %d MiB", pipeline.ErrTooLarge, pipeline.MaxVideoBytes>>20)
	}
	return answer(s.Pipeline.Upload(ctx, steadily(in.request, in.writer)))
}

func (s *server) media(ctx context.Context, in *idInput) (*huma.StreamResponse, error) {
	return privateFile(s.Pipeline.OpenMedia(ctx, in.ID.value()))
}

type evidenceInput struct {
	ID       pathID `path:"id"`
	Evidence string `path:"evidence" doc:"A finding's evidence.id."`
}

func (s *server) evidence(ctx context.Context, in *evidenceInput) (*huma.StreamResponse, error) {
	return privateFile(s.Pipeline.OpenEvidence(ctx, in.ID.value(), in.Evidence))
}

func privateFile(file pipeline.File, err error) (*huma.StreamResponse, error) {
	if err != nil {
		return nil, err
	}
	return &huma.StreamResponse{Body: func(ctx huma.Context) {
		r, w := humago.Unwrap(ctx)
		ServeFile(w, r, file, "private, no-store")
	}}, nil
}
