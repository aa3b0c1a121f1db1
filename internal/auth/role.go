package auth

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/moderation/moderation/internal/sqlrows"
	"github.com/moderation/moderation/pipeline"
)

// Administrator is the role that has every permission. It cannot be changed.
const Administrator = "administrator"

// A Role is a named set of permissions.
type Role struct {
	Name        string       `json:"name"`
	Permissions []Permission `json:"permissions"`
}

// Has reports whether the role grants a permission.
func (r Role) Has(permission Permission) bool { return slices.Contains(r.Permissions, permission) }

// granted reads a role's column of permissions.
func granted(role, column string) []Permission {
	listed := strings.Fields(column)
	return slices.DeleteFunc(slices.Clone(Permissions), func(p Permission) bool {
		return role != Administrator && !slices.Contains(listed, string(p))
	})
}

func findRole(ctx context.Context, q querier, name string) (Role, error) {
	var column string
	err := q.QueryRowContext(ctx, "SELECT permissions FROM roles WHERE name = ?", fold(name)).Scan(&column)
	if errors.Is(err, sql.ErrNoRows) {
		err = fmt.Errorf("%w: there is no role %q", pipeline.ErrNotFound, name)
	}
	return Role{fold(name), granted(fold(name), column)}, err
}

// grantable returns the name of a role that holds nothing which by lacks.
func grantable(ctx context.Context, q querier, by Principal, name string) (string, error) {
	role, err := findRole(ctx, q, name)
	if errors.Is(err, pipeline.ErrNotFound) {
		return "", fmt.Errorf("%w: there is no role %q", pipeline.ErrInvalid, name)
	}
	if err != nil {
		return "", err
	}
	return role.Name, by.need(role.Permissions...)
}

// Roles lists them by name.
func (p *People) Roles(ctx context.Context) ([]Role, error) {
	return sqlrows.All(ctx, p.db, func(rows *sql.Rows) (Role, error) {
		var name, column string
		err := rows.Scan(&name, &column)
		return Role{name, granted(name, column)}, err
	}, "SELECT name, permissions FROM roles ORDER BY name")
}

// SetRole makes or changes a role, whose name it puts in lower case. Nobody
// gives or takes away a permission that they lack.
func (p *People) SetRole(ctx context.Context, by Principal, name string, permissions []Permission) (Role, error) {
	return p.setRole(ctx, by, name, permissions, true)
}

// AddRole is SetRole for a role that must be new.
func (p *People) AddRole(ctx context.Context, by Principal, name string, permissions []Permission) (Role, error) {
	return p.setRole(ctx, by, name, permissions, false)
}

func (p *People) setRole(ctx context.Context, by Principal, name string, permissions []Permission, replace bool) (Role, error) {
	name, err := cleanName(name)
	if err != nil {
		return Role{}, err
	}
	var listed []string
	for _, permission := range permissions {
		if !slices.Contains(Permissions, permission) {
			return Role{}, fmt.Errorf("%w: %q is not among the permissions %v", pipeline.ErrInvalid, permission, Permissions)
		}
		listed = append(listed, string(permission))
	}
	slices.Sort(listed)
	name, column := fold(name), strings.Join(slices.Compact(listed), " ")
	return Role{name, granted(name, column)}, p.manage(ctx, by, func(tx querier) (Action, error) {
		switch err := mayAlter(ctx, tx, by, name); {
		case err == nil && !replace:
			return Action{}, fmt.Errorf("%w: there is already a role %s", pipeline.ErrConflict, name)
		case err != nil && !errors.Is(err, pipeline.ErrNotFound):
			return Action{}, err
		}
		if err := by.need(permissions...); err != nil {
			return Action{}, err
		}
		return Action{What: "set-role", Target: name, Detail: column},
			exec(ctx, tx, "REPLACE INTO roles (name, permissions) VALUES (?, ?)", name, column)
	})
}

// DeleteRole removes a role that no user and no valid token has.
func (p *People) DeleteRole(ctx context.Context, by Principal, name string) error {
	name = fold(name)
	return p.manage(ctx, by, func(tx querier) (Action, error) {
		if err := mayAlter(ctx, tx, by, name); err != nil {
			return Action{}, err
		}
		var holder string
		err := tx.QueryRowContext(ctx, "SELECT name FROM accounts WHERE role = ? AND (kind = ? OR NOT disabled) LIMIT 1", name, User).Scan(&holder)
		if err == nil {
			err = fmt.Errorf("%w: %s still has the role %s", pipeline.ErrConflict, holder, name)
		}
		if !errors.Is(err, sql.ErrNoRows) {
			return Action{}, err
		}
		return Action{What: "delete-role", Target: name}, exec(ctx, tx, "DELETE FROM roles WHERE name = ?", name)
	})
}

func mayAlter(ctx context.Context, tx querier, by Principal, name string) error {
	if name == Administrator {
		return fmt.Errorf("%w: the role %s always has every permission", pipeline.ErrConflict, name)
	}
	role, err := findRole(ctx, tx, name)
	if err != nil {
		return err
	}
	return by.need(role.Permissions...)
}
