package audit_test

import (
	"context"
	"errors"
	"math"
	"slices"
	"sync"
	"testing"

	"github.com/moderation/moderation/audit"
)

func mustModerator(t testing.TB, c audit.Config) *audit.Moderator {
	t.Helper()
	m, err := audit.New(c)
	if err != nil {
		t.Fatal(err)
	}
	return m
}

// reporting is one auditor that always gives the same answer.
func reporting[T any](r audit.Report, err error) []audit.Auditor[T, audit.Report] {
	return []audit.Auditor[T, audit.Report]{
		audit.Func[T, audit.Report](func(context.Context, T) (audit.Report, error) { return r, err }),
	}
}

func listing(words ...string) audit.Config {
	return audit.Config{Lexicon: audit.Lexicon{Words: audit.Words("spam", words...)}}
}

func TestEveryPartOfAPostIsAudited(t *testing.T) {
	c := listing("spam")
	flagged := reporting[audit.Media](audit.Report{Findings: []audit.Finding{{Score: 0.6}}}, nil)
	c.ImageAuditors, c.VideoAuditors = flagged, flagged
	c.PostAuditors = reporting[audit.Post](audit.Report{Findings: []audit.Finding{{Score: 0.6}}}, nil)
	file := audit.File("any")
	r, err := mustModerator(t, c).Audit(t.Context(), audit.Post{
		Title: "spam", Author: "spam", Body: "spam", Fields: []audit.Field{{Name: "tags", Text: "spam"}, {Name: "place", Text: "home"}},
		Cover: file, Pictures: []audit.Media{file}, Videos: []audit.Media{file},
	})
	want := []string{"title", "author", "body", "tags", "cover", "pictures[0]", "videos[0]", "post"}
	if err != nil || r.Verdict != audit.Block || !slices.Equal(r.FailedParts, want) {
		t.Fatalf("got %+v, %v", r, err)
	}
	for i, f := range r.Findings {
		if f.Part != want[i] {
			t.Errorf("finding %d is in %q, want %q", i, f.Part, want[i])
		}
	}
}

func TestWhatWasNotCheckedHasNoVerdict(t *testing.T) {
	nan := audit.Report{Findings: []audit.Finding{{Score: math.NaN()}}}
	for _, tt := range []struct {
		name, part string
		config     audit.Config
		post       audit.Post
	}{
		{"no engine", "cover", audit.Config{}, audit.Post{Cover: audit.File("a.png")}},
		{"an empty upload", "videos[0]", audit.Config{}, audit.Post{Videos: []audit.Media{audit.Bytes(nil)}}},
		{"in shadow mode", "cover", audit.Config{Policy: audit.Policy{"article": {Mode: audit.Shadow}}}, audit.Post{Cover: audit.File("a.png")}},
		{"an auditor fails", "body", audit.Config{TextAuditors: reporting[string](audit.Report{}, errors.New("down"))}, audit.Post{Body: "hi"}},
		{"a score is no number", "body", audit.Config{TextAuditors: reporting[string](nan, nil)}, audit.Post{Body: "hi"}},
	} {
		r, err := mustModerator(t, tt.config).Audit(t.Context(), tt.post)
		if part, ok := errors.AsType[*audit.PartError](err); !ok || part.Part != tt.part || r.Verdict != 0 || r.Action != 0 {
			t.Errorf("%s: got %+v, %v", tt.name, r, err)
		}
	}
}

func TestAnUnknownSceneHasNoVerdict(t *testing.T) {
	r, err := mustModerator(t, audit.Config{}).AuditText(t.Context(), "coment", "hi")
	if !errors.Is(err, audit.ErrUnknownScene) || r.Verdict != 0 {
		t.Errorf("got %+v, %v", r, err)
	}
}

func TestPolicyVersionFollowsContent(t *testing.T) {
	version := func(change func(*audit.Config)) string {
		c := listing("spam")
		change(&c)
		return mustModerator(t, c).PolicyVersion()
	}
	base := version(func(*audit.Config) {})
	if version(func(c *audit.Config) { c.Words[0].File = "elsewhere.txt" }) != base {
		t.Error("the version depends on where a list is kept")
	}
	for name, change := range map[string]func(*audit.Config){
		"word":       func(c *audit.Config) { c.Words[0].Text = "scam" },
		"score":      func(c *audit.Config) { c.Words[0].Score = new(0.5) },
		"allow":      func(c *audit.Config) { c.Allow = audit.Words("", "spam musubi") },
		"homophones": func(c *audit.Config) { c.Homophones = audit.HomophonesOff },
		"threshold": func(c *audit.Config) {
			c.Policy = audit.Policy{"comment": {Categories: map[string]audit.Thresholds{"spam": {Block: new(2.0)}}}}
		},
	} {
		if version(change) == base {
			t.Errorf("another %s leaves the version as it was", name)
		}
	}
}

func TestReplaceUnderTraffic(t *testing.T) {
	configs := []audit.Config{listing("apple"), listing("pear")}
	entryOf := map[string]string{}
	for _, c := range configs {
		entryOf[mustModerator(t, c).PolicyVersion()] = c.Words[0].Text
	}
	m := mustModerator(t, configs[0])
	ctx, stop := context.WithCancel(t.Context())
	var traffic sync.WaitGroup
	for range 4 {
		traffic.Go(func() {
			for ctx.Err() == nil {
				r, err := m.Audit(t.Context(), audit.Post{Title: "apple pear", Body: "pear apple"})
				want := entryOf[r.PolicyVersion]
				if err != nil || len(r.Findings) != 2 || r.Findings[0].Entry != want || r.Findings[1].Entry != want {
					t.Errorf("an audit mixed two lists: %+v, %v", r, err)
					return
				}
			}
		})
	}
	for i := range 40 {
		if err := m.Replace(configs[i%2]); err != nil {
			t.Error(err)
		}
	}
	stop()
	traffic.Wait()

	if err := m.Replace(audit.Config{Policy: audit.Policy{"a": {Mode: "on"}}}); err == nil || entryOf[m.PolicyVersion()] != "pear" {
		t.Errorf("a bad Config was put in force: %v", err)
	}
}

func BenchmarkAuditText(b *testing.B) {
	m := mustModerator(b, audit.Config{})
	for name, text := range map[string]string{
		"clean":   "周末去了西湖，天气很好，回来的路上在书店买了两本小说。",
		"flagged": "本公司长期代*开*發*票，价格优惠，欢迎咨询。",
	} {
		b.Run(name, func(b *testing.B) {
			b.ReportAllocs()
			b.SetBytes(int64(len(text)))
			for b.Loop() {
				if _, err := m.AuditText(b.Context(), "", text); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
