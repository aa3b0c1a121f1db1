// Package api is the daemon's HTTP interface. Its handlers translate; the
// rules are the pipeline's.
package api

import (
	"context"
	"log/slog"
	"net/http"
	"runtime"
	"time"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/adapters/humago"
	"golang.org/x/sync/semaphore"

	"github.com/moderation/moderation/audit"
	"github.com/moderation/moderation/internal/auth"
	"github.com/moderation/moderation/internal/metrics"
	"github.com/moderation/moderation/pipeline"
	"github.com/moderation/moderation/pipeline/backtest"
	"github.com/moderation/moderation/pipeline/policy"
	"github.com/moderation/moderation/pipeline/search"
)

// Where the daemon serves to anyone.
const (
	PagesPath = "/p/" // published pages
	LinksPath = "/m/" // the files behind signed links
)

const (
	// maxRequest leaves room for the largest body with every byte escaped.
	maxRequest     = 6*pipeline.MaxBodyBytes + 256<<10
	requestTimeout = 30 * time.Second // for reading one
)

// Services are what the API and the console call. The first four are required.
type Services struct {
	Pipeline  *pipeline.Pipeline
	Moderator *audit.Moderator
	People    *auth.People
	Log       *slog.Logger

	Search    *search.Engine    // without it, its routes are absent
	Metrics   *metrics.Metrics  // likewise
	Policy    *policy.Store     // likewise
	Backtests *backtest.Service // likewise

	// Referers, if any, are the only hosts from whose pages a link is honoured.
	// "*.example.com" stands for its subdomains.
	Referers []string
}

type server struct {
	Services
	api     huma.API
	serving context.Context

	longAudits *semaphore.Weighted
}

// New returns the handler of every route. Once serving ends, calls that wait
// for a verdict answer with what they have.
func New(serving context.Context, services Services) http.Handler {
	mux := http.NewServeMux()
	s := &server{Services: services, api: humago.New(mux, description()), serving: serving}
	s.longAudits = semaphore.NewWeighted(2 * int64(runtime.GOMAXPROCS(0)))
	if s.Metrics != nil {
		s.api.UseMiddleware(measure(s.Metrics))
	}
	s.api.UseMiddleware(s.authenticate)

	s.auditRoutes()
	s.itemRoutes()
	s.changeRoutes()
	s.reviewRoutes()
	s.jobRoutes()
	s.mediaRoutes()
	s.refusedRoutes()
	s.healthRoutes()
	s.eventRoutes()
	s.peopleRoutes()
	s.liveRoutes()
	if s.Policy != nil {
		s.policyRoutes()
	}
	if s.Backtests != nil {
		s.impactRoutes()
	}
	if s.Search != nil {
		s.searchRoutes(s.Search)
	}
	if s.Metrics != nil {
		s.metricRoutes(s.Metrics)
	}
	mux.HandleFunc("GET "+PagesPath+"{name}", s.servePublic)
	mux.HandleFunc("GET "+LinksPath+"{name}", s.serveLink)
	correctSchemas(s.api.OpenAPI())
	return s.withQuickAudit(mux)
}

// route registers a handler that returns the pipeline's errors as they are.
func route[In, Out any](s *server, need auth.Permission, op huma.Operation, handler func(context.Context, *In) (*Out, error)) {
	op.MaxBodyBytes, op.BodyReadTimeout = maxRequest, requestTimeout
	require(&op, need)
	huma.Register(s.api, op, func(ctx context.Context, in *In) (*Out, error) {
		out, err := handler(ctx, in)
		if err != nil {
			return nil, withRetryAfter(s.Problem(ctx, op.OperationID, err), err)
		}
		return out, nil
	})
}

// A reply is an answer that has only a body.
type reply[T any] struct{ Body T }

func answer[T any](body T, err error) (*reply[T], error) { return &reply[T]{body}, err }
