package policy

import (
	"context"
	"fmt"
	"io"

	"github.com/moderation/moderation/audit"
	"github.com/moderation/moderation/audit/rulebook"
	"github.com/moderation/moderation/pipeline"
)

// DraftModerator returns a moderator of the draft as it is now. Later edits
// leave it alone, and its policy version is that of no other content. It has
// the classifier but no remote auditor.
func (s *Store) DraftModerator(ctx context.Context) (*audit.Moderator, error) {
	state, err := s.State(ctx)
	if err != nil {
		return nil, err
	}
	return s.compile(state.Draft, string(state.draftManifest))
}

// edit changes the draft, unless the result would not compile.
func (s *Store) edit(ctx context.Context, revision *int, edit func(State) (rulebook.Book, error)) (State, error) {
	return s.apply(ctx, func(state State) (change, error) {
		if revision != nil {
			if err := state.expect(*revision); err != nil {
				return change{}, err
			}
		}
		draft, err := edit(state)
		if err != nil {
			return change{}, invalid(err)
		}
		_, err = s.compile(draft, "")
		return change{draft: &draft}, err
	})
}

// EditList removes entries from a list of the draft and adds others. It makes
// the list if need be. It needs no revision, as it leaves other entries alone.
func (s *Store) EditList(ctx context.Context, kind rulebook.Kind, name string, add, remove []rulebook.Entry) (State, error) {
	return s.edit(ctx, nil, func(state State) (_ rulebook.Book, err error) {
		list, _ := state.Draft.List(kind, name)
		if list, err = list.Remove(remove...); err == nil {
			list, err = list.Add(add...)
		}
		return state.Draft.With(list), err
	})
}

// An Import is a file for a list of the draft.
type Import struct {
	Kind     rulebook.Kind
	Name     string
	Content  io.Reader
	File     string // its name tells the format, and is the default category
	Encoding string

	// Replace drops the entries that the file lacks. It needs the Revision.
	Replace  bool
	Revision int
}

// Import reads a file into a list of the draft.
func (s *Store) Import(ctx context.Context, in Import) (State, error) {
	list, err := in.Kind.Read(in.Name, in.Content, in.File, in.Encoding)
	switch {
	case err != nil:
		return State{}, invalid(err)
	case list.Size == 0:
		return State{}, invalid(fmt.Errorf("%s has no entries", in.File))
	case !in.Replace:
		return s.edit(ctx, nil, func(state State) (rulebook.Book, error) {
			return state.Draft.Merge(rulebook.Book{}, rulebook.Book{}.With(list)), nil
		})
	}
	return s.edit(ctx, &in.Revision, func(state State) (rulebook.Book, error) { return state.Draft.With(list), nil })
}

// DeleteList removes a list from the draft.
func (s *Store) DeleteList(ctx context.Context, revision int, kind rulebook.Kind, name string) (State, error) {
	return s.edit(ctx, &revision, func(state State) (rulebook.Book, error) {
		_, err := listOf(state.Draft, kind, name)
		return state.Draft.Without(kind, name), err
	})
}

// List returns a list of the book that [Store.Edition] does.
func (s *Store) List(ctx context.Context, edition string, kind rulebook.Kind, name string) (rulebook.List, error) {
	book, err := s.Edition(ctx, edition)
	if err != nil {
		return rulebook.List{}, err
	}
	return listOf(book, kind, name)
}

func listOf(book rulebook.Book, kind rulebook.Kind, name string) (rulebook.List, error) {
	list, ok := book.List(kind, name)
	if !ok {
		return list, fmt.Errorf("%w: there is no list %.60q of the kind %.20q", pipeline.ErrNotFound, name, kind)
	}
	return list, nil
}

// SetSettings replaces the settings of the draft.
func (s *Store) SetSettings(ctx context.Context, revision int, settings rulebook.Settings) (State, error) {
	return s.edit(ctx, &revision, func(state State) (rulebook.Book, error) {
		state.Draft.Settings = settings
		return state.Draft, nil
	})
}

// SetScene replaces the rules of one scene of the draft or, if they are nil, removes them.
func (s *Store) SetScene(ctx context.Context, revision int, name string, rules *audit.Rules) (State, error) {
	return s.edit(ctx, &revision, func(state State) (rulebook.Book, error) {
		state.Draft.Settings = state.Draft.Settings.WithScene(name, rules)
		return state.Draft, nil
	})
}

// Discard makes the draft the version in force again.
func (s *Store) Discard(ctx context.Context, revision int) (State, error) {
	return s.edit(ctx, &revision, func(state State) (rulebook.Book, error) { return state.Live, nil })
}

// Publish puts the draft in force as a new version.
func (s *Store) Publish(ctx context.Context, revision int, author, note string) (State, error) {
	v, err := newVersion(Published, author, note)
	if err != nil {
		return State{}, err
	}
	return s.apply(ctx, func(state State) (change, error) {
		if err := state.expect(revision); err != nil {
			return change{}, err
		}
		if state.Pending().Empty() {
			return change{}, fmt.Errorf("%w: the draft is the same as version %d", pipeline.ErrConflict, state.Live.Version)
		}
		return change{draft: &state.Draft, live: &state.Draft, version: v}, nil
	})
}
