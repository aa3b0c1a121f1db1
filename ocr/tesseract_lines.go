//go:build cgo && unix

package ocr

import (
	"cmp"
	"image"
	"slices"

	"github.com/moderation/moderation/audit"
	"github.com/moderation/moderation/ocr/internal/textline"
)

// What a reading's confidence calls for.
const (
	hopeless = 0.35 // below this, the candidate is probably no text
	legible  = 0.6
	settled  = 0.8 // no other drawing is tried
)

// readLines reads the candidates in a picture, the likeliest first. Unlikely
// ones are read only until too much has turned out to be no text, so that
// foliage and brickwork cost little.
func (t *tesseract) readLines(grey *image.Gray) ([]audit.Line, error) {
	const likely = 0.6
	patience := 50 + float64(len(grey.Pix))/8000 // in ems
	bonuses, lead := 3, 0                        // lead: by how many lines the first model is ahead of the other Chinese ones
	var lines []audit.Line
	var done, seen textline.Set
	for _, candidate := range textline.Find(grey) {
		if patience < 0 && (candidate.Score < likely || candidate.Ems() < 3) || done.Covers(candidate) {
			continue
		}
		s := search{line: candidate, oneScript: lead >= 3}
		again := seen.Covers(candidate)
		if s.run(t.models, again); s.err != nil {
			return nil, s.err
		}
		lines, lead = append(lines, s.lines(grey.Rect)...), lead+s.vote(&t.models[0])
		if s.best.confidence >= settled && s.best.length >= 3 && bonuses > 0 { // where there is some text, there is more
			patience, bonuses = patience+50, bonuses-1
		}
		switch confidence := s.best.confidence; {
		case s.best.satisfies(), confidence >= legible && again:
			done.Add(candidate)
		case confidence >= legible:
			seen.Add(candidate)
		default:
			patience -= float64(len(s.readings)) * (candidate.Ems() + 2)
		}
	}
	return lines, nil
}

// A search tries ways of reading one line until one is good enough.
type search struct {
	line      textline.Line
	oneScript bool // the first model has suited the Chinese in this picture best

	readings []reading
	best     reading
	err      error
}

// run does less if the same text was seen before, in another candidate.
func (s *search) run(models []model, again bool) {
	first := &models[0]
	likely := s.line.Score > 0.3 && s.line.Ems() > 2.8
	poses := []textline.Pose{textline.Forwards}
	if s.line.Column() {
		poses = []textline.Pose{textline.Stacked, textline.Forwards, textline.Backwards}
	}
	for i, pose := range poses {
		if i == 0 || likely && s.best.confidence < settled {
			s.try(first, pose, textline.Isolated)
		}
	}
	s.tryLanguages(models[1:], false)
	if !again && (likely && !s.line.Column() || s.best.confidence >= hopeless) {
		for _, inking := range []textline.Inking{textline.Levelled, textline.Core, textline.Enclosed} {
			if s.wants(inking) {
				model := first
				if s.best.confidence >= legible {
					model = s.best.model
				}
				s.try(model, s.best.pose, inking)
			}
		}
	}
	if s.best.confidence < legible && s.line.Score > 0.85 && s.line.Ems() > 3.8 && !s.line.Column() && !again {
		s.try(first, textline.Backwards, textline.Isolated)
	}
	if s.best.model == first {
		s.tryLanguages(models[1:], false)
	}
	s.tryLanguages(models[1:], true)
}

// wants reports whether another drawing has a fair chance of being read better.
func (s *search) wants(inking textline.Inking) bool {
	best, caption := &s.best, s.line.Stark && !s.line.Column() && s.line.Ems() > 2.8
	switch {
	case best.satisfies():
		return false
	case inking == textline.Core:
		return caption && (s.line.Light || best.confidence < legible) && best.confidence < settled
	case inking == textline.Enclosed:
		return caption && best.confidence < legible
	default:
		return best.confidence >= hopeless/2 || s.line.Score > 0.8
	}
}

// tryLanguages gives the best drawing to the Chinese models, or to the others,
// if it seems to be in their script and has a doubtful word.
func (s *search) tryLanguages(models []model, chinese bool) {
	lead := s.best
	promising := lead.latin >= 4 && (lead.han < 0.2 || lead.confidence >= hopeless) || lead.han < 0.5 && lead.confidence >= hopeless
	if chinese {
		promising = lead.han >= 0.5 && lead.confidence >= hopeless && (!s.oneScript || lead.confidence < settled)
	}
	for i := range models {
		if m := &models[i]; m.chinese() == chinese && promising && lead.weakest < settled {
			s.try(m, lead.pose, lead.inking)
		}
	}
}

// vote returns 1 if the first model read the line well and better than another
// Chinese one, and -2 if that one did better.
func (s *search) vote(first *model) int {
	switch compared := slices.ContainsFunc(s.readings, func(r reading) bool { return r.model != first && r.model.chinese() }); {
	case !compared || s.best.confidence < settled:
		return 0
	case s.best.model == first:
		return 1
	default:
		return -2
	}
}

func (s *search) try(m *model, pose textline.Pose, inking textline.Inking) {
	strip := s.line.Draw(pose, inking)
	if s.err != nil || slices.ContainsFunc(s.readings, func(r reading) bool { return r.model == m && r.strip.Resembles(strip) }) {
		return
	}
	r := reading{model: m, pose: pose, inking: inking, strip: strip, room: s.line.Ems()}
	s.err = r.read()
	if s.readings = append(s.readings, r); len(s.readings) == 1 || r.confidence > s.best.confidence {
		s.best = r
	}
}

// lines returns the different readings that can be believed, the best first:
// each may have a word right that the others have wrong.
func (s *search) lines(picture image.Rectangle) (lines []audit.Line) {
	slices.SortStableFunc(s.readings, func(a, b reading) int { return cmp.Compare(b.confidence, a.confidence) })
	var texts []string
	for _, r := range s.readings {
		if !r.believable() || r.pose != s.best.pose || r.confidence < s.best.confidence-0.4 || slices.Contains(texts, r.text()) {
			continue
		}
		for i, word := range r.words {
			r.words[i].Box = word.Box.Add(picture.Min).Intersect(picture)
		}
		lines, texts = append(lines, audit.Line{Words: r.words}), append(texts, r.text())
	}
	return lines
}
