package auth

import (
	"context"
	"crypto/rand"
	"errors"
	"time"

	"github.com/moderation/moderation/pipeline"
)

// How long a browser's secrets last.
const (
	SessionLife = 16 * time.Hour       // the longest of shifts
	BrowserLife = 180 * 24 * time.Hour // see [People.RememberBrowser]
)

const sessionCookie, browserCookie = "session", "browser"

// Session returns who signed in with a secret, or [ErrUnknown].
func (p *People) Session(ctx context.Context, secret string) (Principal, error) {
	return p.cookieHolder(ctx, sessionCookie, secret)
}

// SignIn starts a session. browser is empty, or a secret from [People.RememberBrowser].
// A wrong name, a wrong password and a disabled user all give [ErrUnknown], and
// too many of those a [pipeline.RetryError].
func (p *People) SignIn(ctx context.Context, name, password, address, browser string) (secret string, err error) {
	allowances := strangerAllowances(name, address)
	switch known, err := p.cookieHolder(ctx, browserCookie, browser); {
	case err == nil && fold(known.Name) == fold(name):
		allowances = cookieAllowances(name, browser)
	case err != nil && !errors.Is(err, ErrUnknown):
		return "", err
	}
	err = p.withPassword(ctx, name, password, address, allowances, func(tx querier, user Account) error {
		if secret, err = addCookie(ctx, tx, sessionCookie, user.Name, SessionLife); err != nil {
			return err
		}
		return record(ctx, tx, Action{Actor: user.Name, What: "sign-in", Detail: address})
	})
	return secret, err
}

// RememberBrowser returns a secret that grants nothing, but keeps the browser
// of a session apart from strangers when wrong passwords are counted.
func (p *People) RememberBrowser(ctx context.Context, session string) (secret string, err error) {
	who, err := p.Session(ctx, session)
	if err != nil {
		return "", err
	}
	err = p.inTurn(ctx, func(tx querier) error {
		secret, err = addCookie(ctx, tx, browserCookie, who.Name, BrowserLife)
		return err
	})
	return secret, err
}

// SignOut ends a session, if there is one.
func (p *People) SignOut(ctx context.Context, session string) error {
	who, err := p.Session(ctx, session)
	if errors.Is(err, ErrUnknown) {
		return nil
	}
	if err != nil {
		return err
	}
	return p.inTurn(ctx, func(tx querier) error {
		if err := exec(ctx, tx, "DELETE FROM cookies WHERE hash = ?", digest(session)); err != nil {
			return err
		}
		return record(ctx, tx, Action{Actor: who.Name, What: "sign-out"})
	})
}

// ChangePassword ends all sessions of the one who has this session, and returns a new one.
func (p *People) ChangePassword(ctx context.Context, session, present, next, address string) (secret string, err error) {
	who, err := p.Session(ctx, session)
	if err != nil {
		return "", err
	}
	hashed, err := p.hashNew(ctx, who.Name, next)
	if err != nil {
		return "", err
	}
	err = p.withPassword(ctx, who.Name, present, address, cookieAllowances(who.Name, session), func(tx querier, was Account) error {
		user := was
		user.password = hashed
		if err := updateAccount(ctx, tx, was, user); err != nil {
			return err
		}
		if secret, err = addCookie(ctx, tx, sessionCookie, user.Name, SessionLife); err != nil {
			return err
		}
		return record(ctx, tx, Action{Actor: user.Name, What: "change-password", Target: user.Name})
	})
	return secret, err
}

// withPassword makes a change if the password is the user's, and still is.
func (p *People) withPassword(ctx context.Context, name, password, address string, allowances []allowance, change func(querier, Account) error) error {
	if err := p.spend(ctx, allowances); err != nil {
		return err
	}
	checked, err := p.User(ctx, name)
	if err != nil && !errors.Is(err, pipeline.ErrNotFound) {
		return err
	}
	right, err := p.matches(ctx, checked.password, password)
	if err != nil {
		return err
	}
	if !right || checked.Disabled {
		// A name that is nobody's is left out: it may be a password in the wrong field.
		if err := p.Record(ctx, Action{What: "refused-password", Target: checked.Name, Detail: address}); err != nil {
			return err
		}
		return ErrUnknown
	}
	return p.inTurn(ctx, func(tx querier) error {
		user, err := findAccount(ctx, tx, User, name)
		if err != nil {
			return err
		}
		if user.Disabled || user.password != checked.password {
			return ErrUnknown
		}
		if err := refund(ctx, tx, allowances); err != nil {
			return err
		}
		return change(tx, user)
	})
}

func (p *People) cookieHolder(ctx context.Context, kind, secret string) (Principal, error) {
	return p.principal(ctx, "cookies", "s.hash = ? AND s.kind = ? AND s.expires_at > ?", digest(secret), kind, time.Now().UnixMicro())
}

func addCookie(ctx context.Context, tx querier, kind, name string, life time.Duration) (string, error) {
	secret, now := rand.Text(), time.Now()
	if err := exec(ctx, tx, "DELETE FROM cookies WHERE expires_at <= ?", now.UnixMicro()); err != nil {
		return "", err
	}
	return secret, exec(ctx, tx, "INSERT INTO cookies (hash, kind, name, expires_at) VALUES (?, ?, ?, ?)", digest(secret), kind, name, now.Add(life).UnixMicro())
}
