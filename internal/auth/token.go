package auth

import (
	"bytes"
	"context"
	"crypto/rand"
	"crypto/sha256"
	"database/sql"
	"errors"
	"strings"
	"time"
)

const (
	adminToken = "admin" // the name of the operator's token

	// trust is how long a token is accepted without asking SQL again, and so
	// how late a node may notice that another has revoked it or changed its role.
	trust = time.Second
)

type sighting struct {
	who Principal
	at  time.Time
}

// Token returns whose token this is, or [ErrUnknown].
func (p *People) Token(ctx context.Context, secret string) (Principal, error) {
	hash := sha256.Sum256([]byte(secret))
	if seen, ok := p.recent.Load(hash); ok && time.Since(seen.(*sighting).at) < trust {
		return seen.(*sighting).who, nil
	}
	asked := time.Now()
	who, err := p.principal(ctx, "tokens", "s.hash = ?", digest(secret))
	if err == nil {
		p.recent.Store(hash, &sighting{who, asked})
	}
	return who, err
}

// A NewToken holds the one copy of its secret.
type NewToken struct {
	Name   string `json:"name"`
	Role   string `json:"role"`
	Secret string `json:"token" doc:"Shown only this once."`
}

// AddToken makes a token with a role that holds nothing which by lacks.
func (p *People) AddToken(ctx context.Context, by Principal, name, role string) (NewToken, error) {
	var token NewToken
	err := p.manage(ctx, by, func(tx querier) (Action, error) {
		account, err := addAccount(ctx, tx, by, Account{Name: name, Role: role, kind: Token})
		if err != nil {
			return Action{}, err
		}
		token = NewToken{account.Name, account.Role, newToken()}
		return Action{What: "add-token", Target: token.Name, Detail: token.Role}, storeToken(ctx, tx, token.Name, token.Secret)
	})
	return token, err
}

// RevokeToken ends a token that can do nothing which by cannot.
func (p *People) RevokeToken(ctx context.Context, by Principal, name string) error {
	return p.manage(ctx, by, func(tx querier) (Action, error) {
		was, err := manageable(ctx, tx, by, Token, name)
		if err != nil {
			return Action{}, err
		}
		revoked := was
		revoked.Disabled = true
		return Action{What: "revoke-token", Target: was.Name}, updateAccount(ctx, tx, was, revoked)
	})
}

// SetAdmin replaces the operator's token, unless this secret is the one that
// it was last set to: a restart must not bring back a revoked secret.
func (p *People) SetAdmin(ctx context.Context, secret string) error {
	if secret == "" || strings.ContainsFunc(secret, func(r rune) bool { return r <= ' ' || r > '~' }) {
		return errors.New("the admin token must be printable ASCII without spaces")
	}
	_, err := p.setAdmin(ctx, secret, true)
	return err
}

// EnsureAdmin makes and returns the operator's token if there has never been
// one, and otherwise returns "".
func (p *People) EnsureAdmin(ctx context.Context) (string, error) {
	secret := newToken()
	if set, err := p.setAdmin(ctx, secret, false); err != nil || !set {
		return "", err
	}
	return secret, nil
}

func (p *People) setAdmin(ctx context.Context, secret string, replace bool) (set bool, err error) {
	defer p.recent.Clear()
	err = p.inTurn(ctx, func(tx querier) error {
		var holder string
		err := tx.QueryRowContext(ctx, "SELECT name FROM tokens WHERE hash = ? AND name <> ?", digest(secret), adminToken).Scan(&holder)
		if err == nil {
			return errors.New("the admin token is already the secret of the token " + holder)
		}
		var present []byte
		if errors.Is(err, sql.ErrNoRows) {
			err = tx.QueryRowContext(ctx, "SELECT hash FROM tokens WHERE name = ?", adminToken).Scan(&present)
		}
		if errors.Is(err, sql.ErrNoRows) {
			err = insertAccount(ctx, tx, Account{Name: adminToken, Role: Administrator, kind: Token})
		}
		if set = present == nil || replace && !bytes.Equal(present, digest(secret)); err != nil || !set {
			return err
		}
		if err := storeToken(ctx, tx, adminToken, secret); err != nil {
			return err
		}
		return record(ctx, tx, Action{Actor: System.Name, What: "set-admin-token", Target: adminToken})
	})
	return set, err
}

func newToken() string { return "auditd_" + rand.Text() }

func storeToken(ctx context.Context, tx querier, name, secret string) error {
	if err := exec(ctx, tx, "REPLACE INTO tokens (name, hash, created_at) VALUES (?, ?, ?)", name, digest(secret), time.Now().UnixMicro()); err != nil {
		return err
	}
	return exec(ctx, tx, "UPDATE accounts SET disabled = FALSE WHERE name = ?", name)
}
