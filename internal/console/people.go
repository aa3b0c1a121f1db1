package console

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/moderation/moderation/internal/auth"
)

const (
	usersPath  = Path + "users"
	rolesPath  = Path + "roles"
	tokensPath = Path + "tokens"
)

// accountsView is the page of users, or of tokens.
type accountsView struct {
	Accounts   []auth.Account
	Roles      []auth.Role
	Name, Role string         // in the form for a new one
	Editing    *auth.Account  // a user
	Made       *auth.NewToken // just now
}

// accountsView offers usualRole for a new account, unless the form names another.
func (c *console) accountsView(r *request, kind auth.Kind, usualRole string) (v accountsView, err error) {
	v.Name, v.Role = r.PostFormValue("name"), cmp.Or(r.PostFormValue("role"), usualRole)
	if v.Accounts, err = c.People.Accounts(r.Context(), kind); err != nil {
		return v, err
	}
	v.Roles, err = c.People.Roles(r.Context())
	return v, err
}

func (c *console) usersPage(r *request, cause error) error {
	v, err := c.accountsView(r, auth.User, "reviewer")
	if err != nil {
		return err
	}
	if i := slices.IndexFunc(v.Accounts, func(a auth.Account) bool { return a.Name == r.field("user") }); i >= 0 {
		v.Editing = &v.Accounts[i]
	}
	return r.renderForm("users", v, cause)
}

func (c *console) showUsers(r *request) error { return c.usersPage(r, nil) }

func (c *console) addUser(r *request) error {
	if err := c.People.AddUser(r.Context(), r.who, r.field("name"), r.field("role"), r.PostFormValue("password")); err != nil {
		return c.usersPage(r, err)
	}
	return r.done(usersPath, "people.user_added", r.field("name"))
}

func (c *console) changeUser(r *request) error {
	change := auth.UserChange{Role: r.field("role"), Password: r.PostFormValue("password")}
	if disabled, err := strconv.ParseBool(r.field("disabled")); err == nil {
		change.Disabled = &disabled
	}
	user, err := c.People.ChangeUser(r.Context(), r.who, r.field("user"), change)
	if err != nil {
		return c.usersPage(r, err)
	}
	return r.done(usersPath, "people.saved", user.Name)
}

type rolesView struct {
	Roles       []auth.Role
	Permissions []auth.Permission
}

func (c *console) rolesPage(r *request, cause error) error {
	roles, err := c.People.Roles(r.Context())
	if err != nil {
		return err
	}
	return r.renderForm("roles", rolesView{roles, auth.Permissions}, cause)
}

func (c *console) showRoles(r *request) error { return c.rolesPage(r, nil) }

func (c *console) setRole(r *request) error {
	var permissions []auth.Permission
	for _, ticked := range r.PostForm["permission"] {
		permissions = append(permissions, auth.Permission(ticked))
	}
	set := c.People.SetRole
	if r.field("new") != "" {
		set = c.People.AddRole
	}
	role, err := set(r.Context(), r.who, r.field("name"), permissions)
	if err != nil {
		return c.rolesPage(r, err)
	}
	return r.done(rolesPath, "people.saved", role.Name)
}

func (c *console) deleteRole(r *request) error {
	if err := c.People.DeleteRole(r.Context(), r.who, r.field("name")); err != nil {
		return c.rolesPage(r, err)
	}
	return r.done(rolesPath, "people.role_deleted", r.field("name"))
}

func (c *console) tokensPage(r *request, made *auth.NewToken, cause error) error {
	v, err := c.accountsView(r, auth.Token, "producer")
	if err != nil {
		return err
	}
	if cause == nil {
		v.Name, v.Made = "", made
	}
	return r.renderForm("tokens", v, cause)
}

func (c *console) showTokens(r *request) error { return c.tokensPage(r, nil, nil) }

// addToken does not redirect, as the secret must be in no address or cookie.
func (c *console) addToken(r *request) error {
	token, err := c.People.AddToken(r.Context(), r.who, r.field("name"), r.field("role"))
	return c.tokensPage(r, &token, err)
}

func (c *console) revokeToken(r *request) error {
	if err := c.People.RevokeToken(r.Context(), r.who, r.field("token")); err != nil {
		return c.tokensPage(r, nil, err)
	}
	return r.done(tokensPath, "people.token_revoked", r.field("token"))
}
