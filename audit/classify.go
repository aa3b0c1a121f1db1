package audit

import (
	"context"
	"math"

	"github.com/moderation/moderation/audit/classifier"
)

// KindClassifier is a passage that the classifier holds to be harmful.
const KindClassifier Kind = "classifier"

// maxClassifierScore is just under the default threshold for block: a model is
// sometimes sure and wrong, so it takes a person to reject on its word.
const maxClassifierScore = 0.89

// A classifying auditor reports a model's predictions, with their probabilities as scores.
type classifying struct{ model *classifier.Model }

var classifierChecks = []string{"classifier"}

func (c classifying) Audit(_ context.Context, text string) (Report, error) {
	report := Report{Checks: classifierChecks}
	for _, p := range c.model.Classify(text) {
		report.Findings = append(report.Findings, Finding{
			Kind: KindClassifier, Category: p.Category,
			Text: text[p.Start:p.End], Start: p.Start, End: p.End,
			Score: min(math.Floor(p.Probability*1000)/1000, maxClassifierScore),
		})
	}
	return report, nil
}
