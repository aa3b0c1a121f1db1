package api

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"regexp"
	"strings"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/adapters/humago"

	"github.com/moderation/moderation/internal/auth"
)

const permissionKey = "x-permission"

// require notes what an operation needs, for the specification and for authenticate.
func require(op *huma.Operation, need auth.Permission) {
	op.Extensions = map[string]any{permissionKey: need}
	if need == auth.Anyone {
		op.Security = []map[string][]string{{}}
	}
}

// actor is the name of the caller's token.
func actor(ctx context.Context) string { return auth.From(ctx).Name }

func (s *server) bearer(ctx context.Context, authorization string) (auth.Principal, error) {
	scheme, token, _ := strings.Cut(authorization, " ")
	if !strings.EqualFold(scheme, "Bearer") {
		return auth.Principal{}, auth.ErrUnknown
	}
	return s.People.Token(ctx, strings.TrimSpace(token))
}

func (s *server) authenticate(ctx huma.Context, next func(huma.Context)) {
	op := ctx.Operation()
	need, _ := op.Extensions[permissionKey].(auth.Permission)
	if need == auth.Anyone {
		next(ctx)
		return
	}
	who, err := s.bearer(ctx.Context(), ctx.Header("Authorization"))
	if errors.Is(err, auth.ErrUnknown) {
		ctx.SetHeader("WWW-Authenticate", "Bearer")
		_ = huma.WriteErr(s.api, ctx, http.StatusUnauthorized, "send a valid token in the header Authorization: Bearer TOKEN")
		return
	}
	if err != nil {
		problem := s.Problem(ctx.Context(), "authenticate", err)
		_ = huma.WriteErr(s.api, ctx, problem.GetStatus(), problem.Error())
		return
	}
	if !who.Can(need) {
		_ = huma.WriteErr(s.api, ctx, http.StatusForbidden, fmt.Sprintf("the role %q lacks the permission %q", who.Role, need))
		return
	}
	// curl -d calls anything a form. No browser sends a token by itself, so
	// insisting on the type would protect nobody.
	r, _ := humago.Unwrap(ctx)
	if r.Header.Get("Content-Type") != "application/json" {
		r.Header.Set("Content-Type", "application/json")
	}
	next(huma.WithContext(ctx, auth.With(ctx.Context(), who)))

	if op.Method != http.MethodGet && !loggedElsewhere(need) && ctx.Status() < http.StatusBadRequest {
		s.Record(ctx.Context(), auth.Action{Actor: who.Name, What: op.OperationID, Target: r.URL.Path})
	}
}

// loggedElsewhere is true of producers' calls, which are many and stand in their
// items' histories, and of changes to people, which log themselves as they commit.
func loggedElsewhere(need auth.Permission) bool {
	return need == auth.Audit || need == auth.Submit || need == auth.ReadItems || need == auth.ManagePeople
}

// targetInPath is a path up to its ID, without what tells the API from the console.
var targetInPath = regexp.MustCompile(`^/(?:v1|console)/(\w+/\d+\b|.*)`)

// Record logs what has been done, even if the caller has gone. A target that
// is a path becomes the thing's name, such as items/123.
func (s *Services) Record(ctx context.Context, a auth.Action) {
	if match := targetInPath.FindStringSubmatch(a.Target); match != nil {
		a.Target = match[1]
	}
	if err := s.People.Record(context.WithoutCancel(ctx), a); err != nil {
		s.Log.Error("an action is missing from the log", "actor", a.Actor, "action", a.What, "target", a.Target, "error", err)
	}
}
