package api

import (
	"context"
	"net/http"
	"time"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/adapters/humago"

	"github.com/moderation/moderation/internal/auth"
	"github.com/moderation/moderation/internal/metrics"
)

// measure is the middleware that times each call.
func measure(m *metrics.Metrics) func(huma.Context, func(huma.Context)) {
	return func(ctx huma.Context, next func(huma.Context)) {
		start := time.Now()
		next(ctx)
		status := ctx.Status()
		if status == 0 { // the handler wrote the answer itself
			status = http.StatusOK
		}
		m.ObserveCall(ctx.Context(), ctx.Operation().OperationID, status, time.Since(start))
	}
}

func (s *server) metricRoutes(m *metrics.Metrics) {
	route(s, auth.Overview, huma.Operation{
		OperationID: "metrics", Method: http.MethodGet, Path: "/metrics", Tags: []string{"Health"},
		Summary: "Read the metrics, in Prometheus's format",
	}, func(context.Context, *struct{}) (*huma.StreamResponse, error) {
		return &huma.StreamResponse{Body: func(ctx huma.Context) {
			r, w := humago.Unwrap(ctx)
			m.ServeHTTP(w, r)
		}}, nil
	})
}
