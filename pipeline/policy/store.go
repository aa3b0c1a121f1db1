// Package policy keeps a site's [rulebook.Book] in SQL, as numbered versions and
// one draft, and keeps a moderator on the latest version.
//
// The draft is always the version in force plus the edits that wait: whatever
// goes live beside it is merged into it. Errors wrap those of package pipeline.
package policy

import (
	"cmp"
	"context"
	"database/sql"
	"embed"
	"errors"
	"fmt"
	"log/slog"
	"sync"
	"sync/atomic"

	"github.com/moderation/moderation/audit"
	"github.com/moderation/moderation/audit/rulebook"
	"github.com/moderation/moderation/pipeline"
	"github.com/moderation/moderation/pipeline/schema"
)

//go:embed migrations
var migrations embed.FS

var tables = schema.Register("policy", migrations)

// A Config describes a [Store]. The first two fields are required.
type Config struct {
	DB *sql.DB

	// Moderator is kept on the version in force.
	Moderator *audit.Moderator

	// Base has what a book lacks: the OCR engine, a classifier, further auditors.
	Base audit.Config

	// Sources are what the node was given at its start, and Node is a name
	// for it that outlasts a restart.
	Sources []Source
	Node    string

	// Rescan, if not nil, is told of versions that can add hits. It is [pipeline.Pipeline.Rescan].
	Rescan func(ctx context.Context, version int, sweeps ...pipeline.Sweep) error

	Logger *slog.Logger // the default logger if nil
}

// A Store is safe for concurrent use, also beside those of other nodes.
type Store struct {
	config Config
	shelf  *shelf
	binder rulebook.Binder

	local atomic.Pointer[audit.Moderator] // of the version in force, with only the trial's auditors

	changing sync.Mutex // spares this node's changes from racing one another

	live struct {
		sync.Mutex
		version int
	}
	trial struct {
		sync.Mutex
		manifest  string
		moderator atomic.Pointer[audit.Moderator] // read without the lock, which a long compilation holds
	}
}

// Open migrates the tables, takes in what has changed in the sources, and puts
// the latest version in force. Call [Store.Run] to keep it so.
func Open(ctx context.Context, c Config) (*Store, error) {
	if c.DB == nil || c.Moderator == nil {
		return nil, errors.New("policy: DB and Moderator are required")
	}
	c.Logger = cmp.Or(c.Logger, slog.Default())
	if err := tables.Migrate(ctx, c.DB); err != nil {
		return nil, err
	}
	s := &Store{config: c, shelf: &shelf{db: c.DB, lists: map[string]*storedList{}}}
	s.config.Sources = nil // they can be large
	s.binder.Base = c.Base
	s.trial.moderator.Store(c.Moderator)
	if err := s.takeIn(ctx, c.Sources); err != nil {
		return nil, fmt.Errorf("policy: %w", err)
	}
	if err := s.refresh(ctx); err != nil {
		return nil, fmt.Errorf("policy: %w", err)
	}
	return s, nil
}

// compile returns a moderator of book, without the auditors that might send
// content away, or says what is wrong with book. It remembers the last one.
func (s *Store) compile(book rulebook.Book, manifest string) (*audit.Moderator, error) {
	s.trial.Lock()
	defer s.trial.Unlock()
	if manifest != "" && manifest == s.trial.manifest {
		return s.trial.moderator.Load(), nil
	}
	book.Version = 0
	config, err := s.binder.Config(book)
	if err != nil {
		return nil, invalid(err)
	}
	moderator, err := s.trial.moderator.Load().With(localOnly(config))
	if err != nil {
		return nil, invalid(err)
	}
	s.trial.manifest = manifest
	s.trial.moderator.Store(moderator)
	return moderator, nil
}

// localOnly drops the auditors that may send content away.
func localOnly(c audit.Config) audit.Config {
	c.TextAuditors, c.ImageAuditors, c.VideoAuditors, c.PostAuditors, c.ViewAuditors = nil, nil, nil, nil, nil
	return c
}

func invalid(err error) error {
	if err == nil || errors.Is(err, pipeline.ErrNotFound) {
		return err
	}
	return fmt.Errorf("%w: %w", pipeline.ErrInvalid, err)
}
