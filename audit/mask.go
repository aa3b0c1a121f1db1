package audit

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/moderation/moderation/dfa"
)

// Flags reports whether f means review or block in s, and is not only recorded.
func (s *Scene) Flags(f Finding) bool { return s.worst([]Finding{f}) > Pass }

// Mask replaces each character that s flags in text with the rune with. The
// result r is that of [Moderator.AuditText] for this text. A classifier's
// finding is an opinion of a whole passage, and is not masked.
//
// If r omits findings, masking would leave some showing, and that is an error.
func (s *Scene) Mask(text string, r Result, with rune) (string, error) {
	if r.Omitted > 0 {
		return "", fmt.Errorf("the text has more than %d findings, too many to mask", len(r.Findings))
	}
	var spans []dfa.Match
	for _, f := range r.Findings {
		if f.Kind != KindClassifier && s.Flags(f) {
			spans = append(spans, dfa.Match{Start: f.Start, End: f.End})
		}
	}
	slices.SortFunc(spans, func(a, b dfa.Match) int { return cmp.Compare(a.Start, b.Start) })
	return dfa.Mask(text, spans, with), nil
}
