// Package auth knows who may do what, and who did what: users, tokens, roles,
// sessions and the log. It stores secrets only as hashes, and all in SQL, so
// that any node serves anybody.
package auth

import (
	"context"
	"crypto/sha256"
	"database/sql"
	"embed"
	"errors"
	"sync"

	"github.com/moderation/moderation/pipeline/schema"
)

// ErrUnknown means that a token, a session or a password is not, or no longer, valid.
var ErrUnknown = errors.New("unknown credentials")

//go:embed migrations
var migrations embed.FS

var tables = schema.Register("auth", migrations)

// People is safe for concurrent use.
type People struct {
	db      *sql.DB
	recent  sync.Map      // hash → sighting; valid tokens only, so strangers cannot grow it
	hashing chan struct{} // a place for each password being hashed
}

// Open brings the tables up to date.
func Open(ctx context.Context, db *sql.DB) (*People, error) {
	if err := tables.Migrate(ctx, db); err != nil {
		return nil, err
	}
	return &People{db: db, hashing: make(chan struct{}, hashers)}, nil
}

// A querier is the database or a transaction.
type querier interface {
	ExecContext(ctx context.Context, query string, args ...any) (sql.Result, error)
	QueryContext(ctx context.Context, query string, args ...any) (*sql.Rows, error)
	QueryRowContext(ctx context.Context, query string, args ...any) *sql.Row
}

// inTurn runs a transaction while no other of this package does, on any node.
// They are few, and rules such as the last administrator's span rows.
func (p *People) inTurn(ctx context.Context, change func(tx querier) error) error {
	tx, err := p.db.BeginTx(ctx, nil)
	if err != nil {
		return err
	}
	defer tx.Rollback() //nolint:errcheck // fails only after the commit, or with the connection
	if err := exec(ctx, tx, "UPDATE roles SET permissions = '' WHERE name = ?", Administrator); err != nil {
		return err
	}
	if err := change(tx); err != nil {
		return err
	}
	return tx.Commit()
}

// manage makes a change to accounts or roles, and logs it in the same transaction.
func (p *People) manage(ctx context.Context, by Principal, change func(tx querier) (Action, error)) error {
	if err := by.need(ManagePeople); err != nil {
		return err
	}
	defer p.recent.Clear()
	return p.inTurn(ctx, func(tx querier) error {
		action, err := change(tx)
		if err != nil {
			return err
		}
		action.Actor = by.Name
		return record(ctx, tx, action)
	})
}

func exec(ctx context.Context, q querier, query string, args ...any) error {
	_, err := q.ExecContext(ctx, query, args...)
	return err
}

// digest suits secrets that are random. Passwords need [People.hash].
func digest(secret string) []byte {
	sum := sha256.Sum256([]byte(secret))
	return sum[:]
}
