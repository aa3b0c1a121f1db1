// Package auth knows who may call the API. It stores only hashes of tokens.
package auth

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"database/sql"
	"embed"
	"errors"
	"strings"
	"sync"
	"time"

	"github.com/moderation/moderation/pipeline/schema"
)

// ErrUnknownToken means that a token is not, or no longer, valid.
var ErrUnknownToken = errors.New("unknown token")

const (
	admin = "admin"
	// trust is how long a token is accepted without asking SQL again, and so
	// how late a node may notice that another has replaced it.
	trust = time.Second
)

//go:embed migrations
var migrations embed.FS

// Tokens is safe for concurrent use.
type Tokens struct {
	db     *sql.DB
	recent sync.Map // hash → sighting; valid tokens only, so strangers cannot grow it
}

type sighting struct {
	name string
	at   time.Time
}

// Open brings the tables up to date.
func Open(ctx context.Context, db *sql.DB) (*Tokens, error) {
	if err := schema.Migrate(ctx, db, "auth", migrations); err != nil {
		return nil, err
	}
	return &Tokens{db: db}, nil
}

// SetAdmin replaces the administrator's token.
func (t *Tokens) SetAdmin(ctx context.Context, token string) error {
	if token == "" || strings.ContainsFunc(token, func(r rune) bool { return r <= ' ' || r > '~' }) {
		return errors.New("the admin token must be printable ASCII without spaces")
	}
	hash := sha256.Sum256([]byte(token))
	defer t.recent.Clear()
	_, err := t.db.ExecContext(ctx, "REPLACE INTO tokens (name, hash, created_at) VALUES (?, ?, ?)", admin, hash[:], time.Now().UnixMicro())
	return err
}

// EnsureAdmin makes and returns a token if there is none, and otherwise returns "".
func (t *Tokens) EnsureAdmin(ctx context.Context) (string, error) {
	token := "auditd_" + rand.Text()
	hash := sha256.Sum256([]byte(token))
	_, err := t.db.ExecContext(ctx, "INSERT INTO tokens (name, hash, created_at) VALUES (?, ?, ?)", admin, hash[:], time.Now().UnixMicro())
	if err == nil {
		return token, nil
	}
	// Of nodes that start together, the primary key lets only one make it.
	if t.db.QueryRowContext(ctx, "SELECT name FROM tokens WHERE name = ?", admin).Scan(new(string)) == nil {
		err = nil
	}
	return "", err
}

// Name returns whose token this is, or [ErrUnknownToken].
func (t *Tokens) Name(ctx context.Context, token string) (string, error) {
	hash := sha256.Sum256([]byte(token))
	if seen, ok := t.recent.Load(hash); ok && time.Since(seen.(sighting).at) < trust {
		return seen.(sighting).name, nil
	}
	seen := sighting{at: time.Now()}
	err := t.db.QueryRowContext(ctx, "SELECT name FROM tokens WHERE hash = ?", hash[:]).Scan(&seen.name)
	if errors.Is(err, sql.ErrNoRows) {
		return "", ErrUnknownToken
	}
	if err == nil {
		t.recent.Store(hash, seen)
	}
	return seen.name, err
}
