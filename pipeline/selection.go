package pipeline

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"image"
	"io/fs"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/moderation/moderation/audit"
	"github.com/moderation/moderation/audit/pdq"
	"github.com/moderation/moderation/dfa"
)

// maxRemembered bounds the files whose comparison a selector keeps.
const maxRemembered = 10_000

// A Selection describes the live items that match all that it sets.
type Selection struct {
	// Word is found through disguises, as a listed word is, in the title, the
	// author's name and the body. Text in pictures and video is not read.
	Word   string `json:"word,omitempty"`
	Author string `json:"author,omitempty"`

	// Picture is an upload. Its resized, recompressed, turned and mirrored copies
	// match too. Of a video, or a picture too plain to hash, only exact copies do.
	Picture ID `json:"picture,omitempty"`

	Scene string    `json:"scene,omitempty"`
	Since time.Time `json:"since,omitzero"` // made at or after
}

func (s Selection) check() error {
	if s.Word != "" && !strings.ContainsFunc(s.Word, func(r rune) bool { return !unicode.IsSpace(r) && len(dfa.AppendFold(nil, r)) > 0 }) {
		return invalid("the word has no visible character")
	}
	return cmp.Or(checkText("word", s.Word, maxName), checkText("author", s.Author, maxName), checkText("scene", s.Scene, maxName))
}

// A likeness is what is compared of [Selection.Picture], and outlives its upload.
type likeness struct {
	SHA256 string   `json:"sha256,omitempty"`
	Hashes []string `json:"hashes,omitempty"`
}

func (p *Pipeline) likenessOf(ctx context.Context, upload ID) (likeness, error) {
	if upload == 0 {
		return likeness{}, nil
	}
	found, err := p.findMedia(ctx, []ID{upload})
	if err != nil {
		return likeness{}, err
	}
	l := likeness{SHA256: found[0].SHA256}
	if found[0].isVideo() {
		return l, nil
	}
	path, release, err := p.localFile(ctx, found[0])
	if err != nil {
		return l, err
	}
	defer release()
	hashes, err := audit.HashPicture(ctx, audit.File(path))
	if errors.Is(err, audit.ErrUnreadable) {
		return l, invalid("media %s: %w", upload, err)
	}
	for _, h := range hashes {
		if h.Quality >= pdq.MinQuality {
			l.Hashes = append(l.Hashes, h.Hash.String())
		}
	}
	return l, err
}

// A spot is where an item matches a selection.
type spot struct {
	Part  string      `json:"part,omitempty"`
	Start int         `json:"start,omitempty"`
	End   int         `json:"end,omitempty"`
	Doubt audit.Doubt `json:"doubt,omitempty"`
	Media ID          `json:"media,omitempty"`
}

// A selector is a compiled Selection. It is not for concurrent use.
type selector struct {
	Selection
	pipeline *Pipeline
	likeness likeness
	finder   *audit.Moderator // of the word and the picture alone
	copies   map[string]bool  // by SHA-256
}

func (p *Pipeline) newSelector(s Selection, l likeness) (*selector, error) {
	sel := &selector{Selection: s, pipeline: p, likeness: l, copies: map[string]bool{}}
	if s.Word == "" && len(l.Hashes) == 0 {
		return sel, nil
	}
	// With something to look at pictures, they need no OCR.
	unseeing := audit.Func[image.Image, audit.Report](func(context.Context, image.Image) (audit.Report, error) { return audit.Report{}, nil })
	c := audit.Config{Lexicon: audit.Lexicon{Words: []audit.Entry{}}, ViewAuditors: []audit.Auditor[image.Image, audit.Report]{unseeing}}
	if s.Word != "" {
		c.Words = []audit.Entry{{Text: s.Word}}
	}
	for _, text := range l.Hashes {
		hash, err := pdq.Parse(text)
		if err == nil {
			c.Bank, err = c.Bank.With(audit.BlockedPicture{Hash: hash})
		}
		if err != nil {
			return nil, err
		}
	}
	var err error
	if sel.finder, err = audit.New(c); err != nil {
		return nil, invalid("word: %w", err)
	}
	return sel, nil
}

// A searchStep is what one part of a search found.
type searchStep struct {
	found    []sighting
	examined int
	unread   int // items that did not match, but have a part that could not be read
	next     ID  // 0 at the end
}

// A sighting is an item that matches, without its content.
type sighting struct {
	item     ID
	revision int
	spot     spot
}

// search goes on below an ID until it has found limit items or used up its time.
func (s *selector) search(ctx context.Context, before ID, limit int, budget time.Duration) (r searchStep, err error) {
	walk := liveWalk{author: s.Author, scene: s.Scene, since: s.Since, withMedia: s.Picture != 0}
	for end := (time.Time{}); ; before = r.next {
		var items []liveItem
		if items, r.next, err = s.pipeline.walkLive(ctx, walk, before); err != nil {
			return r, err
		}
		if end.IsZero() { // after the read, or a slow one would leave time for only one of its items
			end = time.Now().Add(budget)
		}
		for i := range items {
			item := &items[i]
			at, matches, err := s.match(ctx, item)
			switch r.examined++; {
			case matches:
				r.found = append(r.found, sighting{item.id, item.number, at})
			case errors.Is(err, audit.ErrUnreadable), errors.Is(err, ErrNotFound), errors.Is(err, fs.ErrNotExist):
				r.unread++
			case err != nil:
				return r, err
			}
			if i < len(items)-1 && (len(r.found) == limit || time.Now().After(end)) {
				r.next = item.id
				return r, nil
			}
		}
		if r.next == 0 || len(r.found) == limit || time.Now().After(end) {
			return r, nil
		}
	}
}

// match returns an error only if the item does not match in the parts that it could read.
func (s *selector) match(ctx context.Context, item *liveItem) (at spot, matches bool, err error) {
	if s.Word != "" {
		if at, matches, err = s.findWord(ctx, &item.Content); !matches {
			return at, false, err
		}
	}
	if s.Picture == 0 {
		return at, true, nil
	}
	var errs []error
	for _, m := range item.Media {
		isCopy, err := s.isCopy(ctx, m)
		if isCopy {
			at.Media = m.ID
			return at, true, nil
		}
		errs = append(errs, err)
	}
	return at, false, errors.Join(errs...)
}

// findWord returns the surest occurrence.
func (s *selector) findWord(ctx context.Context, c *Content) (spot, bool, error) {
	r, err := s.finder.Audit(ctx, c.textIn(audit.DefaultScene))
	words := slices.DeleteFunc(r.Findings, func(f audit.Finding) bool { return f.Kind != audit.KindWord })
	if len(words) == 0 {
		return spot{}, false, err
	}
	f := worstFinding(words)
	return spot{Part: f.Part, Start: f.Start, End: f.End, Doubt: f.Doubt}, true, nil
}

func (s *selector) isCopy(ctx context.Context, m Media) (bool, error) {
	if m.SHA256 == s.likeness.SHA256 || m.isVideo() || len(s.likeness.Hashes) == 0 {
		return m.SHA256 == s.likeness.SHA256, nil
	}
	if isCopy, known := s.copies[m.SHA256]; known {
		return isCopy, nil
	}
	path, release, err := s.pipeline.localFile(ctx, m)
	if err != nil {
		return false, fmt.Errorf("media %s: %w", m.ID, err)
	}
	defer release()
	r, err := s.finder.AuditImage(ctx, audit.DefaultScene, audit.File(path))
	if err != nil {
		return false, err
	}
	if len(s.copies) == maxRemembered {
		clear(s.copies)
	}
	s.copies[m.SHA256] = slices.ContainsFunc(r.Findings, func(f audit.Finding) bool { return f.Kind == audit.KindPicture })
	return s.copies[m.SHA256], nil
}
