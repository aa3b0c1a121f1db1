package audit

import (
	"fmt"
	"slices"
)

// A Report is what one auditor saw in one text, picture or video.
type Report struct {
	Findings []Finding
	Omitted  int      // findings left out to bound the report; none is worse than those kept
	Checks   []string // what ran, such as "words" or "ocr:tesseract"; shared, so do not modify
	Duration float64  // a video's running time, in seconds
}

// A Kind says what sort of thing a finding is. Auditors may add their own.
type Kind string

// The kinds of the built-in auditors.
const (
	KindWord        Kind = "word"        // an occurrence of a listed word
	KindCombination Kind = "combination" // the words of a [Combination], from the first to the last
	KindRegexp      Kind = "regex"       // a match of a regular expression
	KindQR          Kind = "qr"          // a QR code, where contacts are detected; Text is its payload, if that can be decoded
	KindPicture     Kind = "picture"     // a copy of a picture in the [Bank]; Entry is its hash, and Text its label
)

// A Finding is one thing that an auditor objects to.
type Finding struct {
	Kind     Kind   `json:"kind"`
	Category string `json:"category"`
	Entry    string `json:"entry,omitempty"` // the listed word
	Text     string `json:"text,omitempty"`  // as it was written

	// Start and End are byte offsets into the text or, for a picture or a
	// frame, into the text that was read there or the payload of a code.
	Start int `json:"start"`
	End   int `json:"end"`

	Score     float64  `json:"score"` // from 0 to 1
	Disguises []string `json:"disguises,omitempty"`
	Doubt     Doubt    `json:"doubt,omitempty"` // why the score is below the entry's
	Part      string   `json:"part,omitempty"`  // of a post, such as "title" or "pictures[2]"
	Box       *Box     `json:"box,omitempty"`   // in a picture or a frame
	*Interval          // in a video

	Evidence *Evidence `json:"evidence,omitempty"` // in a video's frames
}

// validate refuses a score such as NaN, which would slip under every threshold.
func (f Finding) validate() error {
	if !isShare(f.Score) {
		return fmt.Errorf("a finding of category %q has the score %v; it must be from 0 to 1", f.Category, f.Score)
	}
	return nil
}

// A Box is a rectangle in the pixels of a picture turned upright.
type Box struct {
	X      int `json:"x"`
	Y      int `json:"y"`
	Width  int `json:"width"`
	Height int `json:"height"`
}

// An Interval is a stretch of a video, in seconds.
type Interval struct {
	From float64 `json:"from"`
	To   float64 `json:"to"`
}

// A shortlist bounds the findings of an item. It keeps the first few, and
// after those only the highest score of each category, which is all that any
// policy needs to reach the same verdict.
type shortlist struct {
	limit    int
	findings []Finding
	omitted  int
	best     map[string]int // by category, an index in findings; built once the limit is reached
}

// skips counts a finding as omitted if it would be even at the given score,
// which spares working out its real one.
func (s *shortlist) skips(category string, score float64) bool {
	if s.best == nil {
		return false
	}
	i, ok := s.best[category]
	if ok = ok && score <= s.findings[i].Score; ok {
		s.omitted++
	}
	return ok
}

func (s *shortlist) add(f Finding) {
	*s.extend() = f
	s.bound()
}

// extend appends a blank finding. Fill it in, and then call bound.
func (s *shortlist) extend() *Finding {
	s.findings = append(s.findings, Finding{})
	return &s.findings[len(s.findings)-1]
}

func (s *shortlist) bound() {
	if len(s.findings) > s.limit {
		s.weighLast()
	}
}

// weighLast keeps the last finding only if it is the best of its category.
func (s *shortlist) weighLast() {
	f := s.findings[len(s.findings)-1]
	s.findings = s.findings[:len(s.findings)-1]
	if s.best == nil {
		s.best = map[string]int{}
		for i, kept := range s.findings {
			if j, ok := s.best[kept.Category]; !ok || kept.Score > s.findings[j].Score {
				s.best[kept.Category] = i
			}
		}
	}
	i, ok := s.best[f.Category]
	if ok && f.Score <= s.findings[i].Score {
		s.omitted++
		return
	}
	if ok && i >= s.limit {
		s.findings[i] = f
		s.omitted++
		return
	}
	s.best[f.Category] = len(s.findings)
	s.findings = append(s.findings, f)
}

// union returns a with the checks of b that it lacks. It modifies neither.
func union(a, b []string) []string {
	if len(a) == 0 {
		return b
	}
	for _, check := range b {
		if !slices.Contains(a, check) {
			a = append(slices.Clip(a), check)
		}
	}
	return a
}
