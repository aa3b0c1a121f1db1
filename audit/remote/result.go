package remote

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/moderation/moderation/audit"
)

const (
	noiseScore = 0.05 // every category gets some score; below this it is not worth recording

	// An endpoint flags by thresholds of its own, which can be far below ours.
	// What it flags scores at least this, which by default means review.
	flaggedScore = 0.5
)

// A result is the answer for one input. Maps keep categories that are new to
// us, and pointers keep what is missing from being read as harmless.
type result struct {
	Flagged    *bool               `json:"flagged"`
	Categories map[string]bool     `json:"categories"`
	Scores     map[string]*float64 `json:"category_scores"`
}

func (r result) validate() error {
	scored := false
	for _, score := range r.Scores {
		if score != nil && (*score < 0 || *score > 1) {
			return fmt.Errorf("the answer has the score %v, which is not from 0 to 1", *score)
		}
		scored = scored || score != nil
	}
	if !scored && r.Flagged == nil {
		return errors.New("the answer has neither flagged nor category_scores")
	}
	return nil
}

// findings returns a copy of place for each category that is worth recording.
func (r result) findings(place audit.Finding) []audit.Finding {
	scores := map[string]float64{}
	for category, score := range r.Scores {
		if score != nil && *score >= noiseScore {
			scores[category] = *score
		}
	}
	explained := false
	for category, flagged := range r.Categories {
		if flagged {
			scores[category], explained = max(scores[category], flaggedScore), true
		}
	}
	if r.Flagged != nil && *r.Flagged && !explained {
		scores["flagged"] = flaggedScore
	}
	var findings []audit.Finding
	for _, category := range slices.Sorted(maps.Keys(scores)) {
		place.Kind, place.Category, place.Score = Kind, category, scores[category]
		findings = append(findings, place)
	}
	return findings
}
