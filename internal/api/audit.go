package api

import (
	"context"
	"fmt"
	"net/http"

	"github.com/danielgtaylor/huma/v2"

	"github.com/moderation/moderation/audit"
	"github.com/moderation/moderation/pipeline"
)

func (s *server) auditRoutes() {
	route(s, huma.Operation{
		OperationID: "audit-text", Method: http.MethodPost, Path: "/v1/audit/text", Tags: []string{"Audit"},
		Summary: "Get the verdict on a text, and store nothing",
	}, s.auditText)
}

type textToAudit struct {
	Text  string `json:"text"`
	Scene string `json:"scene,omitempty" doc:"article if left out"`
}

func (s *server) auditText(ctx context.Context, in *struct{ Body textToAudit }) (*reply[audit.Result], error) {
	if size := len(in.Body.Text); size > pipeline.MaxBodyBytes {
		return nil, fmt.Errorf("%w: text has %d bytes; the limit is %d", pipeline.ErrTooLarge, size, pipeline.MaxBodyBytes)
	}
	return answer(s.Moderator.AuditText(ctx, in.Body.Scene, in.Body.Text))
}
