package api

import (
	"context"
	"errors"
	"net/http"
	"strings"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/adapters/humago"

	"github.com/moderation/moderation/internal/auth"
)

// noToken is the Security of an operation that anyone may call.
var noToken = []map[string][]string{{}}

type actorKey struct{}

// actor is the name of the caller's token.
func actor(ctx context.Context) string {
	name, _ := ctx.Value(actorKey{}).(string)
	return name
}

func (s *server) tokenName(ctx context.Context, authorization string) (string, error) {
	scheme, token, _ := strings.Cut(authorization, " ")
	if !strings.EqualFold(scheme, "Bearer") {
		return "", auth.ErrUnknownToken
	}
	return s.Tokens.Name(ctx, strings.TrimSpace(token))
}

func (s *server) authenticate(ctx huma.Context, next func(huma.Context)) {
	if ctx.Operation().Security != nil {
		next(ctx)
		return
	}
	name, err := s.tokenName(ctx.Context(), ctx.Header("Authorization"))
	if errors.Is(err, auth.ErrUnknownToken) {
		ctx.SetHeader("WWW-Authenticate", "Bearer")
		_ = huma.WriteErr(s.api, ctx, http.StatusUnauthorized, "send a valid token in the header Authorization: Bearer TOKEN")
		return
	}
	if err != nil {
		problem := s.problem(ctx.Context(), "authenticate", err)
		_ = huma.WriteErr(s.api, ctx, problem.GetStatus(), problem.Error())
		return
	}
	// curl -d calls anything a form. No browser sends a token by itself, so
	// insisting on the type would protect nobody.
	if r, _ := humago.Unwrap(ctx); r.Header.Get("Content-Type") != "application/json" {
		r.Header.Set("Content-Type", "application/json")
	}
	next(huma.WithValue(ctx, actorKey{}, name))
}
