package policy

import (
	"bytes"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/moderation/moderation/audit/rulebook"
	"github.com/moderation/moderation/internal/sqlrows"
)

// A Source is a part of the policy that a node is given at its start, such as
// the files of one flag.
//
// What has changed in a source since it was last taken in becomes a new
// version, and all else stays as people have edited it. A source that is left
// out changes nothing. Nor does one that is as this node had it at its last
// start, so nodes with different files do not undo each other at each restart.
type Source struct {
	Name string
	Book rulebook.Book
}

// WordsSource names the source that holds the starter list until it is first given.
const WordsSource = "words"

const anyNode = "" // its row has what was last taken in

type sourceRow struct {
	name, node string
	manifest   []byte
}

func (s *Store) takeIn(ctx context.Context, sources []Source) error {
	_, err := s.apply(ctx, func(state State) (change, error) {
		c := change{live: new(state.Live), version: Version{Origin: Started, Author: "system"}}
		if state.Live.Version == 0 && !has(sources, WordsSource) {
			*c.live = rulebook.Starter()
			manifest, err := s.shelf.save(ctx, *c.live)
			if err != nil {
				return c, err
			}
			c.sources = []sourceRow{{WordsSource, anyNode, manifest}}
		}
		var changed []string
		for _, source := range sources {
			before := *c.live
			if err := s.mergeSource(ctx, &c, source); err != nil {
				return c, fmt.Errorf("%s: %w", source.Name, err)
			}
			if !rulebook.Compare(before, *c.live, 0).Empty() {
				changed = append(changed, source.Name)
			}
		}
		c.version.Note = strings.Join(changed, ", ")
		return c, nil
	})
	if err != nil {
		return err
	}
	return s.noteLeftOut(ctx, sources)
}

// noteLeftOut tells an operator who dropped a flag that this did nothing.
func (s *Store) noteLeftOut(ctx context.Context, given []Source) error {
	names, err := sqlrows.Strings(ctx, s.config.DB, "SELECT name FROM policy_sources WHERE node = ?", s.config.Node)
	for _, name := range names {
		if !has(given, name) {
			s.config.Logger.Warn("a source of the policy is no longer given; what it brought stays until you edit the policy", "source", name)
		}
	}
	return err
}

func has(sources []Source, name string) bool {
	return slices.ContainsFunc(sources, func(s Source) bool { return s.Name == name })
}

func (s *Store) mergeSource(ctx context.Context, c *change, source Source) error {
	given, err := s.shelf.save(ctx, source.Book)
	if err != nil {
		return err
	}
	own, err := s.readSource(ctx, source.Name, s.config.Node)
	if err != nil {
		return err
	}
	last, err := s.readSource(ctx, source.Name, anyNode)
	if err != nil {
		return err
	}
	if bytes.Equal(given, own) {
		if !bytes.Equal(given, last) {
			s.config.Logger.Warn("another node has since brought different content, which stays in force", "source", source.Name)
		}
		return nil
	}
	before, err := s.shelf.load(ctx, last)
	if err != nil {
		return err
	}
	after, err := s.shelf.load(ctx, given) // with digests, which spare comparing and storing again
	if err != nil {
		return err
	}
	*c.live = c.live.Merge(before, after)
	c.sources = append(c.sources, sourceRow{source.Name, anyNode, given}, sourceRow{source.Name, s.config.Node, given})
	return nil
}

func (s *Store) readSource(ctx context.Context, name, node string) (manifest []byte, err error) {
	err = s.config.DB.QueryRowContext(ctx, "SELECT manifest FROM policy_sources WHERE name = ? AND node = ?", name, node).Scan(&manifest)
	if errors.Is(err, sql.ErrNoRows) {
		return []byte("{}"), nil
	}
	return manifest, err
}
