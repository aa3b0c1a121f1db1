package auth

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/moderation/moderation/internal/sqlrows"
	"github.com/moderation/moderation/pipeline"
)

// A Kind tells users from tokens.
type Kind string

// The kinds of account.
const (
	User  Kind = "user"
	Token Kind = "token"
)

// An Account is a user or a token. Both take their names from one stock, and
// keep them for good, so that a name in a history has one meaning.
type Account struct {
	Name      string    `json:"name"`
	Role      string    `json:"role"`
	Disabled  bool      `json:"disabled" doc:"For a token: revoked."`
	CreatedAt time.Time `json:"created_at"`

	kind     Kind
	password string // hashed
}

func accounts(ctx context.Context, q querier, where string, args ...any) ([]Account, error) {
	return sqlrows.All(ctx, q, func(rows *sql.Rows) (a Account, err error) {
		var created int64
		err = rows.Scan(&a.Name, &a.Role, &a.Disabled, &created, &a.kind, &a.password)
		a.CreatedAt = time.UnixMicro(created).UTC()
		return a, err
	}, "SELECT name, role, disabled, created_at, kind, password FROM accounts WHERE "+where+" ORDER BY disabled, folded", args...)
}

// Accounts lists the users or the tokens by name, the disabled ones last.
func (p *People) Accounts(ctx context.Context, kind Kind) ([]Account, error) {
	return accounts(ctx, p.db, "kind = ?", kind)
}

func findAccount(ctx context.Context, q querier, kind Kind, name string) (Account, error) {
	found, err := accounts(ctx, q, "kind = ? AND folded = ?", kind, fold(name))
	if err != nil {
		return Account{}, err
	}
	if len(found) == 0 {
		return Account{}, fmt.Errorf("%w: there is no %s %q", pipeline.ErrNotFound, kind, name)
	}
	return found[0], nil
}

// manageable finds an account that can do nothing which by cannot.
func manageable(ctx context.Context, tx querier, by Principal, kind Kind, name string) (Account, error) {
	account, err := findAccount(ctx, tx, kind, name)
	if err != nil {
		return account, err
	}
	role, err := findRole(ctx, tx, account.Role)
	if err != nil && !errors.Is(err, pipeline.ErrNotFound) { // a revoked token may outlive its role
		return account, err
	}
	return account, by.need(role.Permissions...)
}

// addAccount checks an account that by wants to make, and stores it as it returns it.
func addAccount(ctx context.Context, tx querier, by Principal, a Account) (_ Account, err error) {
	if a.Name, err = cleanName(a.Name); err != nil {
		return a, err
	}
	if a.Role, err = grantable(ctx, tx, by, a.Role); err != nil {
		return a, err
	}
	if slices.Contains(reserved, fold(a.Name)) {
		return a, fmt.Errorf("%w: the name %q is reserved; choose another", pipeline.ErrConflict, a.Name)
	}
	same, err := accounts(ctx, tx, "folded = ?", fold(a.Name))
	if err != nil {
		return a, err
	}
	if len(same) > 0 {
		return a, fmt.Errorf("%w: a %s has, or had, the name %q; choose another", pipeline.ErrConflict, same[0].kind, same[0].Name)
	}
	return a, insertAccount(ctx, tx, a)
}

func insertAccount(ctx context.Context, tx querier, a Account) error {
	return exec(ctx, tx, "INSERT INTO accounts (name, folded, kind, role, password, disabled, created_at) VALUES (?, ?, ?, ?, ?, FALSE, ?)",
		a.Name, fold(a.Name), a.kind, a.Role, a.password, time.Now().UnixMicro())
}

// updateAccount stores a change, unless it removes the last administrator.
// A token is no stand-in for the last user, as it cannot sign in.
func updateAccount(ctx context.Context, tx querier, was, now Account) error {
	administers := func(a Account) bool { return a.Role == Administrator && !a.Disabled }
	if administers(was) && !administers(now) {
		others, err := accounts(ctx, tx, "role = ? AND NOT disabled AND name <> ? AND kind IN (?, ?)", Administrator, was.Name, User, was.kind)
		if err != nil {
			return err
		}
		if len(others) == 0 {
			return fmt.Errorf("%w: %s is the last administrator; make another first", pipeline.ErrConflict, was.Name)
		}
	}
	if now.Disabled || now.password != was.password {
		if err := exec(ctx, tx, "DELETE FROM cookies WHERE name = ?", was.Name); err != nil {
			return err
		}
	}
	return exec(ctx, tx, "UPDATE accounts SET role = ?, password = ?, disabled = ? WHERE name = ?", now.Role, now.password, now.Disabled, was.Name)
}

// principal returns the enabled account that a condition on the table secrets leads to.
func (p *People) principal(ctx context.Context, secrets, where string, args ...any) (Principal, error) {
	var who Principal
	var permissions string
	err := p.db.QueryRowContext(ctx, "SELECT a.name, a.role, r.permissions FROM "+secrets+
		" s JOIN accounts a ON a.name = s.name JOIN roles r ON r.name = a.role WHERE NOT a.disabled AND "+where, args...).
		Scan(&who.Name, &who.Role, &permissions)
	if errors.Is(err, sql.ErrNoRows) {
		err = ErrUnknown
	}
	if err != nil {
		return Principal{}, err
	}
	who.Permissions = granted(who.Role, permissions)
	return who, nil
}
