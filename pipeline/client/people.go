package client

import (
	"context"
	"net/http"
	"net/url"
)

// A User is somebody who can sign in to the console.
type User struct {
	Name     string `json:"name"`
	Role     string `json:"role"`
	Disabled bool   `json:"disabled"`
}

// Users lists them by name, the disabled ones last.
func (c *Client) Users(ctx context.Context) ([]User, error) {
	all, err := fetch[struct{ Users []User }](ctx, c, get("/v1/users", nil))
	return all.Users, err
}

// AddUser makes one.
func (c *Client) AddUser(ctx context.Context, name, role, password string) (User, error) {
	return send[User](ctx, c, request{method: http.MethodPost, path: "/v1/users"}, struct {
		Name     string `json:"name"`
		Role     string `json:"role"`
		Password string `json:"password"`
	}{name, role, password})
}

// SetPassword replaces a user's password, and ends their sessions.
func (c *Client) SetPassword(ctx context.Context, name, password string) (User, error) {
	return send[User](ctx, c, request{method: http.MethodPatch, path: "/v1/users/" + url.PathEscape(name), repeatable: true}, struct {
		Password string `json:"password"`
	}{password})
}
