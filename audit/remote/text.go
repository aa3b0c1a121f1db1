package remote

import (
	"context"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/moderation/moderation/audit"
)

// OpenAI's models may silently drop what lies beyond 32,768 tokens. A token is
// at least a byte, so a whole request stays below that in any language.
const (
	passageBytes       = 4000
	passageOverlap     = 400 // so that a sentence on a cut is whole in one passage
	passagesPerRequest = 8
)

type passage struct{ start, end int }

func (e *endpoint) auditText(ctx context.Context, text string) (audit.Report, error) {
	if strings.TrimSpace(text) == "" {
		return audit.Report{}, nil
	}
	report := audit.Report{Checks: []string{"remote:" + e.Model}}
	for batch := range slices.Chunk(passages(text), passagesPerRequest) {
		input := make([]string, len(batch))
		for i, p := range batch {
			input[i] = text[p.start:p.end]
		}
		results, err := moderate(ctx, e, input)
		if err != nil {
			return audit.Report{}, err
		}
		for i, p := range batch {
			report.Findings = append(report.Findings, results[i].findings(audit.Finding{Start: p.start, End: p.end})...)
		}
	}
	return report, nil
}

// passages covers text with overlapping pieces that split no character.
func passages(text string) []passage {
	var all []passage
	start := 0
	for len(text)-start > passageBytes {
		end := characterStart(text, start+passageBytes)
		all = append(all, passage{start, end})
		start = characterStart(text, end-passageOverlap)
	}
	return append(all, passage{start, len(text)})
}

func characterStart(text string, at int) int {
	for limit := at - utf8.UTFMax; at > limit && !utf8.RuneStart(text[at]); {
		at--
	}
	return at
}
