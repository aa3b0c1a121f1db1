package api

import (
	"context"
	"net/http"

	"github.com/danielgtaylor/huma/v2"

	"github.com/moderation/moderation/pipeline"
)

func (s *server) healthRoutes() {
	route(s, huma.Operation{
		OperationID: "ready", Method: http.MethodGet, Path: "/readyz", Tags: []string{"Health"}, Security: noToken,
		Summary: "Tell whether the daemon serves",
	}, s.ready)
}

type readiness struct {
	Ready bool `json:"ready"`
}

func (s *server) ready(context.Context, *struct{}) (*reply[readiness], error) {
	if s.serving.Err() != nil {
		return nil, pipeline.ErrClosed
	}
	return answer(readiness{true}, nil)
}
