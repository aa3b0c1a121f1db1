package api

import (
	"context"
	"fmt"
	"net/http"

	"github.com/danielgtaylor/huma/v2"

	"github.com/moderation/moderation/internal/auth"
	"github.com/moderation/moderation/pipeline"
)

func (s *server) healthRoutes() {
	route(s, auth.Anyone, huma.Operation{
		OperationID: "ready", Method: http.MethodGet, Path: "/readyz", Tags: []string{"Health"},
		Summary: "Tell whether the daemon serves",
	}, s.ready)
}

type readiness struct {
	Ready bool     `json:"ready"`
	Down  []string `json:"down,omitempty" doc:"Which of queue and objects cannot be reached. Items are still accepted, and wait."`
}

// ready names no cause, because it answers anyone.
func (s *server) ready(ctx context.Context, _ *struct{}) (*reply[readiness], error) {
	if s.serving.Err() != nil {
		return nil, pipeline.ErrClosed
	}
	health, r := s.Pipeline.Health(ctx), readiness{Ready: true}
	if health.Database != nil {
		return nil, fmt.Errorf("%w: the database cannot be reached", pipeline.ErrUnavailable)
	}
	if health.Queue != nil {
		r.Down = append(r.Down, "queue")
	}
	if health.Objects != nil {
		r.Down = append(r.Down, "objects")
	}
	return answer(r, nil)
}
