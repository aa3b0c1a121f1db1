package console_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/moderation/moderation/pipeline"
)

func TestTheDemoHasEveryKindOfWork(t *testing.T) {
	s := startSite(t, "--demo")
	s.await("the samples", func() bool { return strings.Contains(s.output(), "the samples are added") })
	var open []pipeline.Case
	s.await("13 cases", func() bool { // an edit, a picture or a video may still be in its audit
		open = call[pipeline.CasePage](s, "GET /v1/cases", nil).Cases
		return len(open) == 13 && len(call[pipeline.ItemPage](s, "GET /v1/items?state=auditing", nil).Items) == 0
	})
	for _, kind := range []pipeline.CaseKind{pipeline.CaseReview, pipeline.CaseAppeal, pipeline.CaseReport} {
		if !slices.ContainsFunc(open, func(c pipeline.Case) bool { return c.Kind == kind }) {
			t.Errorf("no case of the kind %s", kind)
		}
	}
	b := s.signIn("demo", "administrator")
	b.open("/console/")
	b.inspect("demo-queue")
	for _, c := range open {
		if item := s.item(c.Item); len(item.Media) > 0 {
			b.open("/console/items/" + c.Item.String())
			b.sees(item.Title)
			b.inspect("demo-" + item.Media[0].Type[:5])
		}
	}
}
