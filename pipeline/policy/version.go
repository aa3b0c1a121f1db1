package policy

import (
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/moderation/moderation/audit/rulebook"
	"github.com/moderation/moderation/internal/sqlrows"
	"github.com/moderation/moderation/pipeline"
)

const (
	shownEntries = 200 // of each sort of change to a list
	maxNote      = 1000
)

// An Origin says how a version came about.
type Origin string

// The origins.
const (
	Started    Origin = "start"    // from a node's files and flags
	Published  Origin = "draft"    // from the draft
	Amended    Origin = "review"   // by [Store.Allow] or [Store.BlockPicture]
	RolledBack Origin = "rollback" // from an earlier version
)

// A Version is a policy that has been in force.
type Version struct {
	Number     int                 `json:"number"`
	Origin     Origin              `json:"origin" enum:"start,draft,review,rollback"`
	Author     string              `json:"author"`
	Note       string              `json:"note"`
	CreatedAt  time.Time           `json:"created_at"`
	Difference rulebook.Difference `json:"difference" doc:"From the version before"`
}

func newVersion(origin Origin, author, note string) (Version, error) {
	if !utf8.ValidString(note) || utf8.RuneCountInString(note) > maxNote {
		return Version{}, invalid(fmt.Errorf("a note is at most %d characters of UTF-8", maxNote))
	}
	return Version{Origin: origin, Author: author, Note: strings.TrimSpace(note)}, nil
}

// Number reads a version's number from itself, or from a result's policy
// version such as "12-9f5313482f1b5bcc".
func Number(version string) (int, error) {
	digits, _, _ := strings.Cut(version, "-")
	number, err := strconv.ParseInt(digits, 10, 32)
	if err != nil || number < 1 {
		return 0, fmt.Errorf("%w: %.40q is no version of the policy", pipeline.ErrNotFound, version)
	}
	return int(number), nil
}

// Versions returns the newest versions below a number, or of all if that is
// zero. Their differences have only counts.
func (s *Store) Versions(ctx context.Context, before, limit int) ([]Version, error) {
	if before <= 0 {
		before = math.MaxInt32
	}
	return sqlrows.All(ctx, s.config.DB, func(rows *sql.Rows) (v Version, err error) {
		var created int64
		var summary []byte
		if err := rows.Scan(&v.Number, &v.Origin, &v.Author, &v.Note, &created, &summary); err != nil {
			return v, err
		}
		v.CreatedAt = time.UnixMicro(created).UTC()
		err = json.Unmarshal(summary, &v.Difference)
		return v, err
	}, "SELECT number, origin, author, note, created_at, summary FROM policy_versions WHERE number < ? ORDER BY number DESC LIMIT ?", before, limit)
}

// Version returns one version, with the first entries that it changed.
func (s *Store) Version(ctx context.Context, number int) (Version, error) {
	book, err := s.Book(ctx, number)
	if err != nil {
		return Version{}, err
	}
	var before rulebook.Book
	if number > 1 {
		if before, err = s.Book(ctx, number-1); err != nil {
			return Version{}, err
		}
	}
	versions, err := s.Versions(ctx, number+1, 1)
	if err != nil {
		return Version{}, err
	}
	versions[0].Difference = rulebook.Compare(before, book, shownEntries)
	return versions[0], nil
}

// Book returns the content of a version.
func (s *Store) Book(ctx context.Context, number int) (rulebook.Book, error) {
	var manifest []byte
	err := s.config.DB.QueryRowContext(ctx, "SELECT manifest FROM policy_versions WHERE number = ?", number).Scan(&manifest)
	if errors.Is(err, sql.ErrNoRows) {
		err = fmt.Errorf("%w: the policy has no version %d", pipeline.ErrNotFound, number)
	}
	if err != nil {
		return rulebook.Book{}, err
	}
	book, err := s.shelf.load(ctx, manifest)
	book.Version = number
	return book, err
}

// Edition returns the book that a name stands for: "draft", "live" or "", or what [Number] reads.
func (s *Store) Edition(ctx context.Context, name string) (rulebook.Book, error) {
	state, err := s.State(ctx)
	if err != nil || name == "" || name == "live" {
		return state.Live, err
	}
	if name == "draft" {
		return state.Draft, nil
	}
	number, err := Number(name)
	if err != nil {
		return rulebook.Book{}, err
	}
	return s.Book(ctx, number)
}

// RollBack puts the content of an earlier version in force, as a new one. The
// edits that wait in the draft stay there.
func (s *Store) RollBack(ctx context.Context, number int, author, note string) (State, error) {
	v, err := newVersion(RolledBack, author, note)
	if err != nil {
		return State{}, err
	}
	v.Note = strings.TrimSpace(fmt.Sprintf("→ %d %s", number, v.Note))
	book, err := s.Book(ctx, number)
	if err != nil {
		return State{}, err
	}
	return s.apply(ctx, func(state State) (change, error) {
		if rulebook.Compare(state.Live, book, 0).Empty() {
			return change{}, fmt.Errorf("%w: version %d is the same as the one in force", pipeline.ErrConflict, number)
		}
		return change{live: &book, version: v}, nil
	})
}
