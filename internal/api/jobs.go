package api

import (
	"context"
	"net/http"

	"github.com/danielgtaylor/huma/v2"

	"github.com/moderation/moderation/internal/auth"
	"github.com/moderation/moderation/pipeline"
)

func (s *server) jobRoutes() {
	tags := []string{"Jobs"}
	route(s, auth.Operate, huma.Operation{
		OperationID: "list-dead-jobs", Method: http.MethodGet, Path: "/v1/jobs/dead", Tags: tags,
		Summary: "List the jobs that were given up, with their attempts",
	}, s.deadJobs)
	route(s, auth.Operate, huma.Operation{
		OperationID: "retry-job", Method: http.MethodPost, Path: "/v1/jobs/{id}/retry", Tags: tags, DefaultStatus: http.StatusAccepted,
		Summary: "Run a dead job afresh",
	}, s.decide(s.Pipeline.Retry))
}

func (s *server) deadJobs(ctx context.Context, in *Paging) (*reply[pipeline.JobPage], error) {
	return answer(s.Pipeline.DeadJobs(ctx, in.cursor()))
}
