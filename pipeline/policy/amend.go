package policy

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/moderation/moderation/audit"
	"github.com/moderation/moderation/audit/pdq"
	"github.com/moderation/moderation/audit/rulebook"
	"github.com/moderation/moderation/dfa"
)

// reviewersList names the allow-list and the list of pictures that reviewers add to.
const reviewersList = "reviewers"

const maxPhraseBytes = 500

// Allow puts a harmless phrase in force at once, beside any draft, and returns
// the version that has it. It refuses one that would switch a listed word off.
func (s *Store) Allow(ctx context.Context, actor, phrase string) (version int, err error) {
	if len(phrase) > maxPhraseBytes {
		return 0, invalid(fmt.Errorf("a phrase is at most %d bytes", maxPhraseBytes))
	}
	phrase = strings.Join(strings.Fields(phrase), " ")
	if strings.Trim(phrase, "*＊") != phrase {
		return 0, invalid(errors.New("a * at either end would allow other words too; leave it out, or edit the list"))
	}
	if err := s.checkPhrase(ctx, phrase); err != nil {
		return 0, err
	}
	return s.amend(ctx, Version{Author: actor, Note: phrase}, rulebook.Allow, []rulebook.Entry{{Text: phrase}})
}

// checkPhrase refuses a phrase that covers a word of some entry without any context.
func (s *Store) checkPhrase(ctx context.Context, phrase string) error {
	matcher, err := dfa.Compile([]string{phrase})
	if err != nil {
		return invalid(err)
	}
	live, err := s.Edition(ctx, "live")
	if err != nil {
		return err
	}
	config, err := s.binder.Config(live)
	if err != nil {
		return err
	}
	var matches []dfa.Match
	for _, w := range config.Words {
		for _, term := range w.Terms() {
			term = strings.Trim(term, "*")
			matches = matcher.Append(matches[:0], term)
			if slices.ContainsFunc(matches, func(m dfa.Match) bool { return m.End-m.Start == len(term) }) {
				return invalid(fmt.Errorf("allowing %q would switch %q off everywhere; add the words around it, or edit its list", phrase, term))
			}
		}
	}
	return nil
}

// BlockPicture blocks a picture and its copies at once, beside any draft, and
// returns the version that does. An empty category is "blocked".
func (s *Store) BlockPicture(ctx context.Context, actor string, picture audit.Media, category, label string) (version int, err error) {
	v, err := newVersion(Amended, actor, label)
	if err != nil {
		return 0, err
	}
	hashes, err := audit.HashPicture(ctx, picture)
	if errors.Is(err, audit.ErrUnreadable) {
		return 0, invalid(err)
	} else if err != nil {
		return 0, err
	}
	var entries []rulebook.Entry
	for _, h := range slices.DeleteFunc(hashes, func(h audit.PictureHash) bool { return h.Quality < pdq.MinQuality }) {
		entries = append(entries, rulebook.Entry{Text: h.Hash.String(), Category: cmp.Or(strings.TrimSpace(category), "blocked"), Label: label})
	}
	if len(entries) == 0 {
		return 0, invalid(errors.New("the picture is too plain to recognise, so its hash would block unrelated ones"))
	}
	return s.amend(ctx, v, rulebook.Pictures, entries)
}

func (s *Store) amend(ctx context.Context, v Version, kind rulebook.Kind, entries []rulebook.Entry) (int, error) {
	v.Origin = Amended
	state, err := s.apply(ctx, func(state State) (change, error) {
		list, _ := state.Live.List(kind, reviewersList)
		list, err := list.Add(entries...)
		return change{live: new(state.Live.With(list)), version: v}, invalid(err)
	})
	return state.Live.Version, err
}
