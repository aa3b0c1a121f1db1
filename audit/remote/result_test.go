package remote

import (
	"slices"
	"testing"

	"github.com/moderation/moderation/audit"
)

// Whatever an endpoint answers, scores are in range, and what it flags is reviewed.
func FuzzAnswer(f *testing.F) {
	f.Add([]byte(`{"results":[{"flagged":true,"categories":{"hate":true,"x":false},"category_scores":{"hate":0.01,"x":0.3,"y":null}}]}`))
	f.Add([]byte(`{"results":[{"flagged":true}]}`))
	f.Fuzz(func(t *testing.T, answer []byte) {
		results, err := parseResults(answer, 1)
		if err != nil {
			return
		}
		r := results[0]
		findings := r.findings(audit.Finding{})
		if slices.ContainsFunc(findings, func(f audit.Finding) bool { return f.Score < 0 || f.Score > 1 }) ||
			r.Flagged != nil && *r.Flagged && !slices.ContainsFunc(findings, func(f audit.Finding) bool { return f.Score >= flaggedScore }) {
			t.Errorf("got %+v", findings)
		}
	})
}
