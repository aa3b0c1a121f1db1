package audit_test

import (
	"context"
	"fmt"
	"math"
	"strings"
	"testing"

	"github.com/moderation/moderation/audit"
)

// verdictOn judges a post with one finding of the caller's own.
func verdictOn(t *testing.T, rules audit.Rules, f audit.Finding) audit.Result {
	t.Helper()
	m := mustModerator(t, audit.Config{Policy: audit.Policy{"article": rules}})
	r, err := m.Audit(t.Context(), audit.Post{Findings: []audit.Finding{f}})
	if err != nil {
		t.Fatal(err)
	}
	return r
}

func TestThresholds(t *testing.T) {
	strict := audit.Rules{Categories: map[string]audit.Thresholds{"fraud": {Block: new(0.3)}}}
	neverBlock := audit.Rules{Thresholds: audit.Thresholds{Block: new(2.0)}}
	for _, tt := range []struct {
		rules    audit.Rules
		category string
		score    float64
		want     audit.Verdict
	}{
		{score: 0.49, want: audit.Pass},
		{score: 0.5, want: audit.Review},
		{score: 0.89, want: audit.Review},
		{score: 0.9, want: audit.Block},
		{strict, "fraud", 0.3, audit.Block},
		{strict, "Fraud", 0.3, audit.Block},
		{strict, "abuse", 0.3, audit.Pass},
		{neverBlock, "fraud", 1, audit.Review},
	} {
		r := verdictOn(t, tt.rules, audit.Finding{Category: tt.category, Score: tt.score})
		if r.Verdict != tt.want || len(r.Findings) != 1 {
			t.Errorf("%s at %v: got %+v, want %v", tt.category, tt.score, r, tt.want)
		}
	}
}

func TestModes(t *testing.T) {
	for _, tt := range []struct {
		mode            audit.Mode
		score           float64
		verdict, action audit.Verdict
	}{
		{audit.Enforce, 1, audit.Block, audit.Block},
		{audit.Shadow, 1, audit.Block, audit.Pass},
		{audit.Manual, 1, audit.Block, audit.Review},
		{audit.Manual, 0, audit.Pass, audit.Review},
		{audit.Off, 1, audit.Pass, audit.Pass},
	} {
		r := verdictOn(t, audit.Rules{Mode: tt.mode}, audit.Finding{Score: tt.score})
		if r.Verdict != tt.verdict || r.Action != tt.action || r.Unaudited != (tt.mode == audit.Off) {
			t.Errorf("%s at %v: got %+v", tt.mode, tt.score, r)
		}
	}
}

func TestSpotCheckDrawsOnlyPassedItems(t *testing.T) {
	for _, tt := range []struct {
		share, score float64
		want         bool
	}{{1, 0, true}, {1, 1, false}, {0, 0, false}} {
		if r := verdictOn(t, audit.Rules{SpotCheck: tt.share}, audit.Finding{Score: tt.score}); r.SpotCheck != tt.want {
			t.Errorf("%+v: got %v", tt, r.SpotCheck)
		}
	}
}

func TestPassRatioOfPictures(t *testing.T) {
	// Each picture is its own score, written out.
	scorer := audit.Func[audit.Media, audit.Report](func(_ context.Context, m audit.Media) (audit.Report, error) {
		file, err := m.Open()
		if err != nil {
			return audit.Report{}, err
		}
		defer file.Close()
		findings := make([]audit.Finding, 1)
		_, err = fmt.Fscan(file, &findings[0].Score)
		return audit.Report{Findings: findings}, err
	})
	for _, tt := range []struct {
		scores []float64
		want   audit.Verdict
	}{
		{[]float64{0.6, 0, 0, 0, 0}, audit.Pass},
		{[]float64{0.6, 0.6, 0, 0, 0}, audit.Review},
		{[]float64{1, 0, 0, 0, 0}, audit.Block},
	} {
		var post audit.Post
		for _, score := range tt.scores {
			post.Pictures = append(post.Pictures, audit.Bytes(fmt.Append(nil, score)))
		}
		m := mustModerator(t, audit.Config{
			Policy:        audit.Policy{"article": {PassRatio: new(0.8)}},
			ImageAuditors: []audit.Auditor[audit.Media, audit.Report]{scorer},
		})
		if r, err := m.Audit(t.Context(), post); err != nil || r.Verdict != tt.want {
			t.Errorf("%v: got %v, %v; want %v", tt.scores, r.Verdict, err, tt.want)
		}
	}
}

func TestPassRatioOfAVideo(t *testing.T) {
	shown := func(score, from, to float64) audit.Finding {
		return audit.Finding{Score: score, Interval: &audit.Interval{From: from, To: to}}
	}
	for _, tt := range []struct {
		name     string
		findings []audit.Finding
		want     audit.Verdict
	}{
		{"one second of ten", []audit.Finding{shown(0.6, 1, 2)}, audit.Pass},
		{"three", []audit.Finding{shown(0.6, 7, 9), shown(0.6, 1, 2)}, audit.Review},
		{"overlaps count once", []audit.Finding{shown(0.6, 1, 3), shown(0.6, 2, 3)}, audit.Pass},
		{"a block is never outvoted", []audit.Finding{shown(1, 1, 1.1)}, audit.Block},
		{"no time is all the time", []audit.Finding{{Score: 0.6}}, audit.Review},
	} {
		m := mustModerator(t, audit.Config{
			Policy:        audit.Policy{"article": {PassRatio: new(0.8)}},
			VideoAuditors: reporting[audit.Media](audit.Report{Findings: tt.findings, Duration: 10}, nil),
		})
		if r, err := m.AuditVideo(t.Context(), "", audit.File("clip")); err != nil || r.Verdict != tt.want {
			t.Errorf("%s: got %v, %v; want %v", tt.name, r.Verdict, err, tt.want)
		}
	}
}

func TestPolicyMistakes(t *testing.T) {
	for want, policy := range map[string]audit.Policy{
		`mode "on"`:        {"a": {Mode: "on"}},
		"pass_ratio is 80": {"a": {PassRatio: new(80.0)}},
		"spot_check is -1": {"a": {SpotCheck: -1}},
		"threshold NaN":    {"a": {Thresholds: audit.Thresholds{Review: new(math.NaN())}}},
		"above block":      {"a": {Thresholds: audit.Thresholds{Review: new(0.8), Block: new(0.7)}}},
		`category "c"`:     {"a": {Categories: map[string]audit.Thresholds{"c": {Block: new(90.0)}}}},
		"letter case":      {"Article": {}},
	} {
		if err := policy.Validate(); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}
