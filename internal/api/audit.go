package api

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"time"
	"unicode/utf8"

	"github.com/danielgtaylor/huma/v2"

	"github.com/moderation/moderation/audit"
	"github.com/moderation/moderation/internal/auth"
	"github.com/moderation/moderation/pipeline"
)

const (
	auditTextCall = "audit-text"
	auditTextPath = "/v1/audit/text"
	maxQuickAudit = 64 << 10 // in a longer request, the framework's share is small
)

func (s *server) auditRoutes() {
	route(s, auth.Audit, huma.Operation{
		OperationID: auditTextCall, Method: http.MethodPost, Path: auditTextPath, Tags: []string{"Audit"},
		Summary: "Get the verdict on a text, and store nothing",
	}, s.auditText)
}

type textToAudit struct {
	Text  string `json:"text"`
	Scene string `json:"scene,omitempty" doc:"article if left out"`

	Format audit.Format `json:"format,omitempty" enum:"text,markdown,html" doc:"text if left out. Spans are in the source"`
}

func (s *server) auditText(ctx context.Context, in *struct{ Body textToAudit }) (*reply[audit.Result], error) {
	if size := len(in.Body.Text); size > pipeline.MaxBodyBytes {
		return nil, fmt.Errorf("%w: text has %d bytes; the limit is %d", pipeline.ErrTooLarge, size, pipeline.MaxBodyBytes)
	}
	if len(in.Body.Text) > maxQuickAudit { // parsing its markup can take many times its size
		if err := s.longAudits.Acquire(ctx, 1); err != nil {
			return nil, err
		}
		defer s.longAudits.Release(1)
	}
	result, err := s.Moderator.AuditMarkup(ctx, in.Body.Scene, in.Body.Format, in.Body.Text)
	if errors.Is(err, audit.ErrUnreadable) {
		err = fmt.Errorf("%w: %w", pipeline.ErrInvalid, err)
	}
	return answer(result, err)
}

// withQuickAudit answers short, faultless calls to audit a text without the
// framework, whose reflection costs many times what the audit does. All else,
// and so every complaint about a request, is left to next.
func (s *server) withQuickAudit(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path != auditTextPath || r.Method != http.MethodPost || r.ContentLength <= 0 || r.ContentLength > maxQuickAudit {
			next.ServeHTTP(w, r)
			return
		}
		if who, err := s.bearer(r.Context(), r.Header.Get("Authorization")); err != nil || !who.Can(auth.Audit) {
			next.ServeHTTP(w, r)
			return
		}
		body := make([]byte, r.ContentLength)
		n, err := io.ReadFull(r.Body, body)
		text, scene, ok := plainTextToAudit(body)
		if err != nil || !ok {
			r.Body = io.NopCloser(io.MultiReader(bytes.NewReader(body[:n]), r.Body))
			next.ServeHTTP(w, r)
			return
		}
		began, status := time.Now(), http.StatusOK
		if result, err := s.Moderator.AuditText(r.Context(), scene, text); err == nil {
			writeJSON(w, status, "application/json", &result)
		} else {
			problem := s.Problem(r.Context(), auditTextCall, err)
			status = problem.GetStatus()
			writeJSON(w, status, "application/problem+json", problem)
		}
		if s.Metrics != nil {
			s.Metrics.ObserveCall(r.Context(), auditTextCall, status, time.Since(began))
		}
	})
}

func plainTextToAudit(body []byte) (text, scene string, ok bool) {
	var in struct {
		Text  *string `json:"text"`
		Scene string  `json:"scene"`
	}
	decoder := json.NewDecoder(bytes.NewReader(body))
	decoder.DisallowUnknownFields()
	if !utf8.Valid(body) || decoder.Decode(&in) != nil || in.Text == nil || len(bytes.Trim(body[decoder.InputOffset():], " \t\r\n")) > 0 {
		return "", "", false
	}
	return *in.Text, in.Scene, true
}

func writeJSON[T any](w http.ResponseWriter, status int, contentType string, value T) {
	w.Header()["Content-Type"] = []string{contentType}
	w.WriteHeader(status)
	_ = huma.DefaultJSONFormat.Marshal(w, value) // the caller went away
}
