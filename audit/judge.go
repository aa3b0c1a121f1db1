package audit

import (
	"cmp"
	"math/rand/v2"
	"slices"
	"strings"
)

// A medium says which pass ratio, if any, applies to a part.
type medium uint8

const (
	inText medium = iota
	inPicture
	inVideo
)

// A part is one audited piece of an item.
type part struct {
	name   string // empty when it is the whole item
	medium medium
	Report
}

// judge is the one place where findings become a verdict. It fills in r.
func (s *Scene) judge(r *Result, parts []part) {
	pictures, flagged := 0, 0
	for i := range parts {
		if p := &parts[i]; p.medium == inPicture {
			pictures++
			if s.worst(p.Findings) > Pass {
				flagged++
			}
		}
	}

	r.Verdict = Pass
	for i := range parts {
		p := &parts[i]
		verdict := s.worst(p.Findings)
		outvoted := verdict == Review &&
			(p.medium == inPicture && s.tolerates(float64(flagged), float64(pictures)) ||
				p.medium == inVideo && s.tolerates(s.flaggedSeconds(&p.Report), p.Duration))
		if verdict == Pass || outvoted {
			continue
		}
		r.Verdict = max(r.Verdict, verdict)
		if p.name != "" && !slices.Contains(r.FailedParts, p.name) {
			r.FailedParts = append(r.FailedParts, p.name)
		}
	}

	switch s.Mode {
	case Enforce:
		r.Action = r.Verdict
	case Manual:
		r.Action = Review
	case Shadow, Off:
		r.Action = Pass
	}
	r.SpotCheck = s.SpotCheck > 0 && r.Verdict == Pass && r.Action == Pass && rand.Float64() < s.SpotCheck
}

// worst is the most severe verdict that any one of the findings calls for.
func (s *Scene) worst(findings []Finding) Verdict {
	verdict := Pass
	for i := range findings {
		l := s.limitsFor(findings[i].Category)
		switch score := findings[i].Score; {
		case score >= l.block:
			return Block
		case score >= l.review:
			verdict = Review
		}
	}
	return verdict
}

func (s *Scene) limitsFor(category string) limits {
	if len(s.categories) > 0 {
		if l, ok := s.categories[strings.ToLower(category)]; ok {
			return l
		}
	}
	return limits{s.Review, s.Block}
}

// tolerates reports whether the pass ratio is met with flagged out of total.
func (s *Scene) tolerates(flagged, total float64) bool {
	const rounding = 1e-9 // so that 8 clean of 10 meets 0.8
	return s.PassRatio < 1 && total > 0 && 1-min(flagged/total, 1) >= s.PassRatio-rounding
}

// flaggedSeconds is how long a video shows any review finding.
// A finding that does not say when it is shown counts for all of the video.
func (s *Scene) flaggedSeconds(video *Report) float64 {
	var shown []Interval
	for i, f := range video.Findings {
		if s.worst(video.Findings[i:i+1]) == Pass {
			continue
		}
		if f.Interval == nil {
			return video.Duration
		}
		shown = append(shown, *f.Interval)
	}
	slices.SortFunc(shown, func(a, b Interval) int { return cmp.Compare(a.From, b.From) })
	var seconds, counted float64
	for _, interval := range shown {
		if interval.To > counted {
			seconds += interval.To - max(interval.From, counted)
			counted = interval.To
		}
	}
	return seconds
}
