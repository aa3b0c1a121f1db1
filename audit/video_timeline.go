package audit

import (
	"slices"

	"github.com/moderation/moderation/audit/internal/footage"
)

// A timeline makes one finding of what a track shows without a break.
//
// A caption that stands still is followed by its strokes, and ends with them.
// Anything else lasts until a frame is read whole without it.
type timeline struct {
	findings []Finding // in order of appearance
	open     map[findingSubject]*showing
	album    *album
}

// A showing is a finding that may still grow.
type showing struct {
	index   int // in findings
	strokes []*footage.Strokes
	moving  bool    // it has been seen in a form that has no strokes
	read    float64 // when it was last seen
}

func (t *timeline) advance(s footage.Sample, seen []Finding) error {
	for _, o := range t.open {
		o.strokes = slices.DeleteFunc(o.strokes, func(k *footage.Strokes) bool { return !s.Shows(k) })
	}
	for _, f := range seen {
		if err := t.add(s, f); err != nil {
			return err
		}
	}
	for subject, o := range t.open {
		switch {
		case s.Whole && o.read < s.Time && len(o.strokes) == 0:
			delete(t.open, subject)
		case o.moving || len(o.strokes) > 0:
			t.findings[o.index].To = s.End()
		}
	}
	return nil
}

func (t *timeline) add(s footage.Sample, f Finding) (err error) {
	var strokes *footage.Strokes
	if f.Box != nil && f.Kind != KindPicture {
		strokes = s.Strokes(f.Box.rectangle())
	}
	from := s.Time
	if strokes != nil {
		from = strokes.Since
	}
	// What only drifted from its strokes is the same finding. What went and
	// came back is a new one.
	o := t.open[subjectOf(f)]
	if o == nil || strokes != nil && strokes.Arrived && from > t.findings[o.index].To {
		o = &showing{index: len(t.findings)}
		t.open[subjectOf(f)] = o
		f.Interval = &Interval{from, s.End()}
		t.findings = append(t.findings, f)
		t.findings[o.index].Evidence, err = t.album.keep(s, f)
	} else if known := &t.findings[o.index]; f.Score > known.Score {
		f.Interval = known.Interval
		*known = f
		known.Evidence, err = t.album.keep(s, f)
	}
	if o.read < s.Time && s.Whole {
		o.strokes = nil // this reading finds every place afresh
	}
	o.read, o.moving = s.Time, strokes == nil
	if strokes != nil {
		o.strokes = append(o.strokes, strokes)
	}
	return err
}

// finish trims the findings to the running time: the last frame is shown twice.
func (t *timeline) finish(duration float64) []Finding {
	for _, f := range t.findings {
		f.From, f.To = min(f.From, duration), min(f.To, duration)
	}
	return t.findings
}
