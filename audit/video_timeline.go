package audit

import "github.com/moderation/moderation/audit/internal/footage"

// A captionTimeline makes one finding of what is seen in consecutive frames.
type captionTimeline struct {
	findings []Finding // in order of appearance
	showing  map[findingSubject]shownCaption
}

type shownCaption struct {
	index int           // in findings
	box   *Box          // where it was last read
	edges footage.Edges // of the frame in which it was last read
}

func (t *captionTimeline) add(frame footage.Frame, seen []Finding) {
	now := make(map[findingSubject]shownCaption)
	for _, f := range seen {
		subject := subjectOf(f)
		caption, ok := now[subject]
		if !ok {
			caption, ok = t.showing[subject]
		}
		if !ok {
			caption.index = len(t.findings)
			f.Interval = &Interval{From: frame.Time}
			t.findings = append(t.findings, f)
		} else if known := &t.findings[caption.index]; f.Score > known.Score {
			f.Interval = known.Interval
			*known = f
		}
		now[subject] = shownCaption{caption.index, f.Box, frame.Edges}
	}
	for subject, caption := range t.showing {
		if _, ok := now[subject]; ok {
			continue
		}
		// Over a moving background OCR misses a caption now and then. While
		// its strokes are there, so is it.
		if frame.Edges.Keep(caption.edges, caption.box.rectangle()) {
			now[subject] = caption
		} else {
			t.findings[caption.index].To = frame.Time
		}
	}
	t.showing = now
}

func (t *captionTimeline) finish(duration float64) []Finding {
	for _, caption := range t.showing {
		t.findings[caption.index].To = duration
	}
	return t.findings
}
