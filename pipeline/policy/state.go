package policy

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"github.com/moderation/moderation/audit/rulebook"
	"github.com/moderation/moderation/pipeline"
)

// A State is the policy at one moment.
type State struct {
	Live, Draft rulebook.Book

	// Revision rises with each change to the draft but a reviewer's. What would overwrite or
	// publish the draft names the revision that its author saw.
	Revision int

	serial        int64 // rises with every change
	draftManifest []byte
}

// State reads the version in force and the draft.
func (s *Store) State(ctx context.Context) (state State, err error) {
	var version int
	var live []byte
	err = s.config.DB.QueryRowContext(ctx, `SELECT serial, revision, draft, live, COALESCE(manifest, '{}')
		FROM policy_state LEFT JOIN policy_versions ON number = live`).Scan(&state.serial, &state.Revision, &state.draftManifest, &version, &live)
	if err != nil {
		return State{}, err
	}
	if state.Live, err = s.shelf.load(ctx, live); err != nil {
		return State{}, err
	}
	if state.Draft, err = s.shelf.load(ctx, state.draftManifest); err != nil {
		return State{}, err
	}
	state.Live.Version = version
	s.shelf.keep(state.Live, state.Draft)
	return state, nil
}

// Pending returns what publishing the draft would change.
func (s State) Pending() rulebook.Difference { return rulebook.Compare(s.Live, s.Draft, shownEntries) }

func (s State) expect(revision int) error {
	if revision == 0 {
		return invalid(errors.New("name the revision of the draft that you saw"))
	}
	if revision != s.Revision {
		return fmt.Errorf("%w: the draft has been changed since revision %d, and is now at %d; look at it again", pipeline.ErrConflict, revision, s.Revision)
	}
	return nil
}

// A change is what one transaction does.
type change struct {
	draft   *rulebook.Book // if nil, the draft gets what version changes
	live    *rulebook.Book // if not nil and not the book in force, a new version
	version Version        // its origin, author and note
	sources []sourceRow
}

var errRaced = errors.New("another node changed the policy")

// apply makes the change that plan derives from the state, and plans again if
// another node was quicker. A new version is in force here when it returns.
func (s *Store) apply(ctx context.Context, plan func(State) (change, error)) (State, error) {
	s.changing.Lock()
	defer s.changing.Unlock()
	for {
		state, err := s.State(ctx)
		if err != nil {
			return State{}, err
		}
		c, err := plan(state)
		if err == nil {
			state, err = s.commit(ctx, state, c)
		}
		if errors.Is(err, errRaced) {
			continue
		}
		if err != nil {
			return State{}, err
		}
		if err := s.refresh(ctx); err != nil { // the change is made, and Run will try again
			s.config.Logger.Warn("cannot load the policy", "error", err)
		}
		return state, nil
	}
}

func (s *Store) commit(ctx context.Context, old State, c change) (next State, err error) {
	next = old
	var version *versionRow
	if c.live != nil {
		if version, err = s.prepareVersion(ctx, old.Live, *c.live, c.version); err != nil {
			return State{}, err
		}
	}
	if version != nil {
		if next.Live, err = s.shelf.load(ctx, version.manifest); err != nil {
			return State{}, err
		}
		next.Live.Version = version.Number
		if next.Draft = next.Live; c.draft == nil && !rulebook.Compare(old.Live, old.Draft, 0).Empty() {
			next.Draft = old.Draft.Merge(old.Live, next.Live)
		}
	}
	if c.draft != nil {
		next.Draft = *c.draft
	}
	// Reviewers' additions come all day, and would leave no time to publish.
	if c.draft != nil || version != nil && version.Origin != Amended && version.Number > 1 {
		next.Revision++
	}
	if next.draftManifest, err = s.shelf.save(ctx, next.Draft); err != nil {
		return State{}, err
	}
	if next.Draft, err = s.shelf.load(ctx, next.draftManifest); err != nil {
		return State{}, err
	}
	return next, s.write(ctx, next, version, c.sources)
}

type versionRow struct {
	Version
	summary, manifest []byte
}

// prepareVersion checks and stores book. It returns nil if that is no change.
func (s *Store) prepareVersion(ctx context.Context, live, book rulebook.Book, v Version) (row *versionRow, err error) {
	v.Number, v.CreatedAt, v.Difference = live.Version+1, time.Now(), rulebook.Compare(live, book, 0)
	if v.Difference.Empty() && live.Version > 0 {
		return nil, nil
	}
	if _, err := s.compile(book, ""); err != nil {
		return nil, err
	}
	row = &versionRow{Version: v}
	if row.summary, err = json.Marshal(v.Difference); err != nil {
		return nil, err
	}
	row.manifest, err = s.shelf.save(ctx, book)
	return row, err
}

func (s *Store) write(ctx context.Context, next State, v *versionRow, sources []sourceRow) error {
	tx, err := s.config.DB.BeginTx(ctx, nil)
	if err != nil {
		return err
	}
	defer func() { _ = tx.Rollback() }() // fails once committed
	result, err := tx.ExecContext(ctx, "UPDATE policy_state SET serial = serial + 1, live = ?, draft = ?, revision = ? WHERE id = 1 AND serial = ?",
		next.Live.Version, next.draftManifest, next.Revision, next.serial)
	if err != nil {
		return err
	}
	if n, err := result.RowsAffected(); err != nil || n == 0 {
		return cmp.Or(err, errRaced)
	}
	if v != nil {
		_, err = tx.ExecContext(ctx, "INSERT INTO policy_versions (number, origin, author, note, created_at, summary, manifest) VALUES (?, ?, ?, ?, ?, ?, ?)",
			v.Number, v.Origin, v.Author, v.Note, v.CreatedAt.UnixMicro(), v.summary, v.manifest)
		if err != nil {
			return err
		}
	}
	for _, row := range sources {
		if _, err := tx.ExecContext(ctx, "REPLACE INTO policy_sources (name, node, manifest) VALUES (?, ?, ?)", row.name, row.node, row.manifest); err != nil {
			return err
		}
	}
	return tx.Commit()
}
