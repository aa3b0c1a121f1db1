// Package api is the daemon's HTTP interface. Its handlers translate; the
// rules are the pipeline's.
package api

import (
	"context"
	"log/slog"
	"net/http"
	"time"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/adapters/humago"

	"github.com/moderation/moderation/audit"
	"github.com/moderation/moderation/internal/auth"
	"github.com/moderation/moderation/pipeline"
)

// PagesPath is where published pages are served.
const PagesPath = "/p/"

const (
	// maxRequest leaves room for the largest body with every byte escaped.
	maxRequest     = 6*pipeline.MaxBodyBytes + 256<<10
	requestTimeout = 30 * time.Second // for reading one
)

// Services are what the API calls. All are required.
type Services struct {
	Pipeline  *pipeline.Pipeline
	Moderator *audit.Moderator
	Tokens    *auth.Tokens
	Log       *slog.Logger
}

type server struct {
	Services
	api     huma.API
	serving context.Context
}

// New returns the handler of every route. Once serving ends, calls that wait
// for a verdict answer with what they have.
func New(serving context.Context, services Services) http.Handler {
	mux := http.NewServeMux()
	s := &server{Services: services, api: humago.New(mux, description()), serving: serving}
	s.api.UseMiddleware(s.authenticate)

	s.auditRoutes()
	s.itemRoutes()
	s.reviewRoutes()
	s.mediaRoutes()
	s.healthRoutes()
	mux.HandleFunc("GET "+PagesPath+"{name}", s.servePublic)
	correctSchemas(s.api.OpenAPI())
	return mux
}

// route registers a handler that returns the pipeline's errors as they are.
// It needs a token unless op.Security says otherwise.
func route[In, Out any](s *server, op huma.Operation, handler func(context.Context, *In) (*Out, error)) {
	op.MaxBodyBytes, op.BodyReadTimeout = maxRequest, requestTimeout
	huma.Register(s.api, op, func(ctx context.Context, in *In) (*Out, error) {
		out, err := handler(ctx, in)
		if err != nil {
			return nil, s.problem(ctx, op.OperationID, err)
		}
		return out, nil
	})
}

// A reply is an answer that has only a body.
type reply[T any] struct{ Body T }

func answer[T any](body T, err error) (*reply[T], error) { return &reply[T]{body}, err }
