package pipeline

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/moderation/moderation/audit"
	"github.com/moderation/moderation/internal/markup"
)

var errReplayTimeout = errors.New("its pictures take too long to read")

// textIn returns the title, the author and the body as they are audited.
func (c *Content) textIn(scene string) audit.Post {
	return audit.Post{Scene: scene, Title: markup.Line(c.Title), Author: markup.Line(c.Author), Body: c.Body, Format: audit.Format(c.Format)}
}

// replayable returns a revision's text for [audit.Moderator.Replay]. The
// pipeline's own findings are among the earlier ones, so it renders the body only for withPage.
func (r *revision) replayable(item ID, earlier []audit.Finding, withPage bool) (audit.Replay, error) {
	past := audit.Replay{Earlier: earlier, Post: r.textIn(r.scene)}
	for _, m := range r.Media {
		if !m.isVideo() {
			past.PictureCount++
		}
	}
	if withPage && r.hasPage && r.Format != Text && strings.Contains(r.Body, "<") {
		doc, err := r.render(item)
		if err != nil {
			return past, err
		}
		if r.pageDiffers(doc) {
			past.Fields = []audit.Field{{Name: "page", Text: doc.Text}}
		}
	}
	return past, nil
}

// replay checks again what a sweep looks at, and carries the rest over.
func (p *Pipeline) replay(ctx context.Context, m *audit.Moderator, sweep Sweep, item ID, rev *revision, earlier []audit.Finding) (r audit.Result, err error) {
	defer func() { // a sweep resumes at the same item, which would stop every node in turn
		if value := recover(); value != nil {
			r, err = audit.Result{}, permanent{fmt.Errorf("panic: %v", value)}
		}
	}()
	past, err := rev.replayable(item, earlier, true)
	if err != nil {
		return r, err
	}
	if sweep == SweepText {
		return m.Replay(ctx, past)
	}
	ctx, cancel := context.WithTimeoutCause(ctx, sweepItemTimeout, errReplayTimeout)
	defer cancel()
	past.ReadPictures = sweep == SweepPictures
	for _, picture := range slices.DeleteFunc(slices.Clone(rev.Media), Media.isVideo) {
		path, release, err := p.localFile(ctx, picture)
		if err != nil {
			return r, fmt.Errorf("media %s: %w", picture.ID, err)
		}
		defer release()
		past.Pictures = append(past.Pictures, audit.File(path))
	}
	if r, err = m.Replay(ctx, past); err != nil && ctx.Err() != nil {
		err = context.Cause(ctx)
	}
	return r, err
}

// inMedia reports whether a finding is in a picture or a video.
func inMedia(f audit.Finding) bool { return strings.HasSuffix(f.Part, "]") }

type assessmentRow struct{ Assessment }

func (a *assessmentRow) columns() []any { return []any{jsonColumn{&a.Assessment}} }

// loadAssessment gives a revision that was never audited an empty one.
func loadAssessment(ctx context.Context, s *statements, item ID, revision int) (Assessment, error) {
	a, err := queryOne[assessmentRow](ctx, s, "SELECT result FROM audits WHERE item_id = ? AND revision = ?", item, revision)
	return a.Assessment, ignoring(err, ErrNotFound)
}
