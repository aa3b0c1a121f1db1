package api

import (
	"context"
	"net/http"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/adapters/humago"

	"github.com/moderation/moderation/internal/auth"
)

func (s *server) peopleRoutes() {
	call := func(id, method, path, summary string) huma.Operation {
		op := huma.Operation{OperationID: id, Method: method, Path: path, Summary: summary, Tags: []string{"People"}}
		if method == http.MethodPost {
			op.DefaultStatus = http.StatusCreated
		}
		return op
	}
	route(s, auth.SignedIn, call("get-me", http.MethodGet, "/v1/me", "Tell this token's name, role and permissions"), me)

	route(s, auth.ManagePeople, call("list-users", http.MethodGet, "/v1/users", "List the users"), s.listUsers)
	route(s, auth.ManagePeople, call("add-user", http.MethodPost, "/v1/users", "Make a user of the console"), s.addUser)
	route(s, auth.ManagePeople, call("change-user", http.MethodPatch, "/v1/users/{name}", "Give a user another role or password, or disable them"), s.changeUser)

	route(s, auth.ManagePeople, call("list-roles", http.MethodGet, "/v1/roles", "List the roles, and all permissions"), s.listRoles)
	route(s, auth.ManagePeople, call("set-role", http.MethodPut, "/v1/roles/{name}", "Make or change a role"), s.setRole)
	route(s, auth.ManagePeople, call("delete-role", http.MethodDelete, "/v1/roles/{name}", "Delete a role that nobody has"), s.deleteRole)

	route(s, auth.ManagePeople, call("list-tokens", http.MethodGet, "/v1/tokens", "List the tokens, without their secrets"), s.listTokens)
	route(s, auth.ManagePeople, call("add-token", http.MethodPost, "/v1/tokens", "Make a token with a role"), s.addToken)
	route(s, auth.ManagePeople, call("revoke-token", http.MethodDelete, "/v1/tokens/{name}", "Revoke a token"), s.revokeToken)

	route(s, auth.ReadLog, call("list-actions", http.MethodGet, "/v1/log", "List who did what, the latest first"), s.listActions)
	export := call("export-actions", http.MethodGet, "/v1/log.csv", "Export who did what, safe for a spreadsheet")
	export.Responses = map[string]*huma.Response{"200": {Description: "The log", Content: map[string]*huma.MediaType{"text/csv": {}}}}
	route(s, auth.ReadLog, export, s.exportActions)
}

func me(ctx context.Context, _ *struct{}) (*reply[auth.Principal], error) {
	return answer(auth.From(ctx), nil)
}

type userList struct {
	Users []auth.Account `json:"users"`
}

func (s *server) listUsers(ctx context.Context, _ *struct{}) (*reply[userList], error) {
	users, err := s.People.Accounts(ctx, auth.User)
	return answer(userList{users}, err)
}

type userToAdd struct {
	Name     string `json:"name"`
	Role     string `json:"role"`
	Password string `json:"password"`
}

func (s *server) addUser(ctx context.Context, in *struct{ Body userToAdd }) (*reply[auth.Account], error) {
	if err := s.People.AddUser(ctx, auth.From(ctx), in.Body.Name, in.Body.Role, in.Body.Password); err != nil {
		return nil, err
	}
	return answer(s.People.User(ctx, in.Body.Name))
}

type userChangeInput struct {
	Name string `path:"name"`
	Body auth.UserChange
}

func (s *server) changeUser(ctx context.Context, in *userChangeInput) (*reply[auth.Account], error) {
	return answer(s.People.ChangeUser(ctx, auth.From(ctx), in.Name, in.Body))
}

type roleList struct {
	Roles       []auth.Role       `json:"roles"`
	Permissions []auth.Permission `json:"permissions" doc:"All that a role can hold."`
}

func (s *server) listRoles(ctx context.Context, _ *struct{}) (*reply[roleList], error) {
	roles, err := s.People.Roles(ctx)
	return answer(roleList{roles, auth.Permissions}, err)
}

type roleInput struct {
	Name string `path:"name"`
	Body struct {
		Permissions []auth.Permission `json:"permissions"`
	}
}

func (s *server) setRole(ctx context.Context, in *roleInput) (*reply[auth.Role], error) {
	return answer(s.People.SetRole(ctx, auth.From(ctx), in.Name, in.Body.Permissions))
}

type roleOrTokenInput struct {
	Name string `path:"name"`
}

func (s *server) deleteRole(ctx context.Context, in *roleOrTokenInput) (*struct{}, error) {
	return nil, s.People.DeleteRole(ctx, auth.From(ctx), in.Name)
}

type tokenList struct {
	Tokens []auth.Account `json:"tokens"`
}

func (s *server) listTokens(ctx context.Context, _ *struct{}) (*reply[tokenList], error) {
	tokens, err := s.People.Accounts(ctx, auth.Token)
	return answer(tokenList{tokens}, err)
}

type tokenToAdd struct {
	Name string `json:"name"`
	Role string `json:"role"`
}

func (s *server) addToken(ctx context.Context, in *struct{ Body tokenToAdd }) (*reply[auth.NewToken], error) {
	return answer(s.People.AddToken(ctx, auth.From(ctx), in.Body.Name, in.Body.Role))
}

func (s *server) revokeToken(ctx context.Context, in *roleOrTokenInput) (*struct{}, error) {
	return nil, s.People.RevokeToken(ctx, auth.From(ctx), in.Name)
}

// LogFilter is exported because huma reads no unexported embedded struct.
type LogFilter struct {
	Actor  string `query:"actor" doc:"A user's or a token's name."`
	What   string `query:"what" doc:"An operation's ID, such as approve-item."`
	Target string `query:"target" doc:"Such as items/123, or a user's name."`
}

type logInput struct {
	LogFilter
	Before int64 `query:"before" minimum:"0" doc:"The previous page's next."`
	Limit  int   `query:"limit" minimum:"1" maximum:"1000" default:"50"`
}

func (s *server) listActions(ctx context.Context, in *logInput) (*reply[auth.LogPage], error) {
	return answer(s.People.Log(ctx, auth.LogQuery{Actor: in.Actor, What: in.What, Target: in.Target, Before: in.Before, Limit: in.Limit}))
}

func (s *server) exportActions(_ context.Context, in *LogFilter) (*huma.StreamResponse, error) {
	return &huma.StreamResponse{Body: func(ctx huma.Context) {
		r, w := humago.Unwrap(ctx)
		s.ServeLog(w, r, auth.LogQuery{Actor: in.Actor, What: in.What, Target: in.Target})
	}}, nil
}

// ServeLog answers with the log as a CSV file.
func (s *Services) ServeLog(w http.ResponseWriter, r *http.Request, q auth.LogQuery) {
	w.Header().Set("Content-Type", "text/csv; charset=utf-8")
	w.Header().Set("Content-Disposition", `attachment; filename="log.csv"`)
	if err := s.People.ExportLog(r.Context(), w, q); err != nil {
		s.Log.Warn("an export of the log broke off", "error", err)
		panic(http.ErrAbortHandler) // so that a part is not taken for the whole
	}
}
