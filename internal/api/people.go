package api

import (
	"context"
	"net/http"

	"github.com/danielgtaylor/huma/v2"

	"github.com/moderation/moderation/internal/auth"
)

func (s *server) peopleRoutes() {
	op := section{"People", "/v1"}.operation
	route(s, auth.SignedIn, op("get-me", http.MethodGet, "/me", "Tell this token's name, role and permissions"), me)

	route(s, auth.ManagePeople, op("list-users", http.MethodGet, "/users", "List the users"), s.listUsers)
	route(s, auth.ManagePeople, created(op("add-user", http.MethodPost, "/users", "Make a user of the console")), s.addUser)
	route(s, auth.ManagePeople, op("change-user", http.MethodPatch, "/users/{name}", "Give a user another role or password, or disable them"), s.changeUser)

	route(s, auth.ManagePeople, op("list-roles", http.MethodGet, "/roles", "List the roles, and all permissions"), s.listRoles)
	route(s, auth.ManagePeople, op("set-role", http.MethodPut, "/roles/{name}", "Make or change a role"), s.setRole)
	route(s, auth.ManagePeople, op("delete-role", http.MethodDelete, "/roles/{name}", "Delete a role that nobody has"), s.deleteRole)

	route(s, auth.ManagePeople, op("list-tokens", http.MethodGet, "/tokens", "List the tokens, without their secrets"), s.listTokens)
	route(s, auth.ManagePeople, created(op("add-token", http.MethodPost, "/tokens", "Make a token with a role")), s.addToken)
	route(s, auth.ManagePeople, op("revoke-token", http.MethodDelete, "/tokens/{name}", "Revoke a token"), s.revokeToken)

	route(s, auth.ReadLog, op("list-actions", http.MethodGet, "/log", "List who did what, the latest first"), s.listActions)
	export := op("export-actions", http.MethodGet, "/log.csv", "Export who did what, safe for a spreadsheet")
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
