// Package auth knows who may call the API. It stores only hashes of tokens.
package auth

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"database/sql"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"strings"
	"sync"
	"time"

	"github.com/pressly/goose/v3"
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
	files, err := fs.Sub(migrations, "migrations/sqlite")
	if err != nil {
		return nil, err
	}
	provider, err := goose.NewProvider(goose.DialectSQLite3, db, files,
		goose.WithTableName("auth_migrations"), goose.WithDisableGlobalRegistry(true))
	if err == nil {
		_, err = provider.Up(ctx)
	}
	if err != nil {
		return nil, fmt.Errorf("database: %w", err)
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
	var count int
	if err := t.db.QueryRowContext(ctx, "SELECT COUNT(*) FROM tokens").Scan(&count); err != nil || count > 0 {
		return "", err
	}
	token := "auditd_" + rand.Text()
	return token, t.SetAdmin(ctx, token)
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
