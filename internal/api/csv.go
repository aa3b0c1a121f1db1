package api

import (
	"context"
	"net/http"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/adapters/humago"

	"github.com/moderation/moderation/internal/auth"
)

func (s *server) exportDecisions(context.Context, *struct{}) (*huma.StreamResponse, error) {
	return &huma.StreamResponse{Body: func(ctx huma.Context) {
		r, w := humago.Unwrap(ctx)
		s.ServeDecisions(w, r)
	}}, nil
}

func (s *server) exportActions(_ context.Context, in *LogFilter) (*huma.StreamResponse, error) {
	return &huma.StreamResponse{Body: func(ctx huma.Context) {
		r, w := humago.Unwrap(ctx)
		s.ServeLog(w, r, auth.LogQuery{Actor: in.Actor, What: in.What, Target: in.Target})
	}}, nil
}

// ServeDecisions answers with reviewers' decisions as a CSV file.
func (s *Services) ServeDecisions(w http.ResponseWriter, r *http.Request) {
	s.serveCSV(w, "decisions.csv", func() error { return s.Pipeline.ExportDecisions(r.Context(), w) })
}

// ServeLog answers with the log as a CSV file.
func (s *Services) ServeLog(w http.ResponseWriter, r *http.Request, q auth.LogQuery) {
	s.serveCSV(w, "log.csv", func() error { return s.People.ExportLog(r.Context(), w, q) })
}

func (s *Services) serveCSV(w http.ResponseWriter, name string, write func() error) {
	w.Header().Set("Content-Type", "text/csv; charset=utf-8")
	w.Header().Set("Content-Disposition", `attachment; filename="`+name+`"`)
	if err := write(); err != nil {
		s.Log.Warn("an export broke off", "file", name, "error", err)
		panic(http.ErrAbortHandler) // so that a part is not taken for the whole
	}
}
