package policy_test

import (
	"bytes"
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"image"
	"image/png"
	"log/slog"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/moderation/moderation/audit"
	"github.com/moderation/moderation/audit/rulebook"
	"github.com/moderation/moderation/internal/testserver"
	"github.com/moderation/moderation/pipeline"
	"github.com/moderation/moderation/pipeline/internal/sqlitefile"
	"github.com/moderation/moderation/pipeline/mysqldb"
	"github.com/moderation/moderation/pipeline/policy"
)

var servers testserver.Shared

func TestMain(m *testing.M) {
	status := m.Run()
	servers.Close()
	os.Exit(status)
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// A site is one database, on which any number of nodes start.
type site struct {
	testing.TB
	db *sql.DB
}

func sqliteSite(t testing.TB) site {
	db := must(sqlitefile.Open(filepath.Join(t.TempDir(), "db"), 8))
	t.Cleanup(func() { db.Close() })
	return site{t, db}
}

func onEachDatabase(t *testing.T, test func(site)) {
	t.Run("sqlite", func(t *testing.T) { test(sqliteSite(t)) })
	t.Run("mysql", func(t *testing.T) {
		db := must(mysqldb.Open(t.Context(), servers.Database(t)))
		t.Cleanup(func() { db.Close() })
		test(site{t, db})
	})
}

type node struct {
	site
	*policy.Store
	moderator *audit.Moderator
}

type illiterate struct{}

func (illiterate) Name() string { return "illiterate" }

func (illiterate) Read(context.Context, image.Image) ([]audit.Line, error) { return nil, nil }

func (s site) start(name string, sources ...policy.Source) node {
	return s.startWith(policy.Config{Node: name, Sources: sources})
}

func (s site) startWith(c policy.Config) node {
	c.DB, c.Moderator, c.Logger, c.Base.OCR = s.db, new(audit.Moderator), slog.New(slog.DiscardHandler), illiterate{}
	return node{s, must(policy.Open(s.Context(), c)), c.Moderator}
}

func (n node) run() node {
	var running sync.WaitGroup
	running.Go(func() { n.Run(n.Context()) })
	n.Cleanup(running.Wait)
	return n
}

func (s site) await(what string, done func() bool) {
	s.Helper()
	for deadline := time.Now().Add(time.Minute); !done(); time.Sleep(5 * time.Millisecond) {
		if time.Now().After(deadline) {
			s.Fatalf("gave up waiting for %s", what)
		}
	}
}

func wordFile(name string, words ...string) policy.Source {
	return policy.Source{Name: policy.WordsSource, Book: rulebook.Book{}.With(must(rulebook.Words.ListOf(name, audit.Words(name, words...))))}
}

func entries(texts string) (all []rulebook.Entry) {
	for text := range strings.FieldsSeq(texts) {
		all = append(all, rulebook.Entry{Text: text})
	}
	return all
}

func (n node) edit(add, remove string) policy.State {
	return must(n.EditList(n.Context(), rulebook.Words, "pets", entries(add), entries(remove)))
}

func (n node) state() policy.State { return must(n.State(n.Context())) }

func (n node) publish() policy.State {
	return must(n.Publish(n.Context(), n.state().Revision, "lead", "why"))
}

func (s site) finds(m *audit.Moderator, want string) {
	s.Helper()
	var found []string
	for _, f := range must(m.AuditText(s.Context(), "", "ant bee cat dog eel fox")).Findings {
		found = append(found, f.Text)
	}
	if got := strings.Join(slices.Compact(found), " "); got != want {
		s.Errorf("%s finds %q, want %q", m.PolicyVersion(), got, want)
	}
}

func (s site) refused(err, kind error, cause string) {
	s.Helper()
	if !errors.Is(err, kind) || !strings.Contains(err.Error(), cause) {
		s.Errorf("got %v, want %v with %q", err, kind, cause)
	}
}

func TestADraftIsPublishedToEveryNodeAndRolledBack(t *testing.T) {
	onEachDatabase(t, func(s site) {
		ctx, a, b := s.Context(), s.start("a", wordFile("pets", "ant", "bee")), s.start("b").run()
		a.edit("cat", "ant")
		draft := must(b.DraftModerator(ctx))
		s.finds(a.moderator, "ant bee")
		s.finds(draft, "bee cat")

		a.publish()
		s.finds(a.moderator, "bee cat")
		s.finds(s.start("c").moderator, "bee cat")
		s.await("the other node", func() bool { return b.moderator.PolicyVersion() == a.moderator.PolicyVersion() })
		v := must(b.Version(ctx, must(policy.Number(b.moderator.PolicyVersion()))))
		if c := v.Difference.Lists; v.Number != 2 || v.Author != "lead" || v.Note != "why" || len(c) != 1 ||
			c[0].Entries[0].Before.Text != "ant" || c[0].Entries[1].After.Text != "cat" {
			s.Errorf("the version is %+v", v)
		}

		a.edit("dog", "")
		s.finds(draft, "bee cat")
		if state := must(b.RollBack(ctx, 1, "lead", "")); state.Live.Version != 3 {
			s.Errorf("the roll-back is version %d", state.Live.Version)
		}
		s.finds(b.moderator, "ant bee")
		s.finds(must(a.DraftModerator(ctx)), "ant bee dog")
		must(a.Discard(ctx, a.state().Revision))
		_, err := a.Publish(ctx, a.state().Revision, "lead", "")
		s.refused(err, pipeline.ErrConflict, "same as version 3")
		_, err = a.RollBack(ctx, 9, "lead", "")
		s.refused(err, pipeline.ErrNotFound, "9")
	})
}

func TestNoEditIsLost(t *testing.T) {
	onEachDatabase(t, func(s site) {
		var nodes [3]node
		var group sync.WaitGroup
		for i := range nodes {
			if i == 1 {
				group.Wait() // in SQLite, the folder's lock keeps migrations apart
			}
			group.Go(func() { nodes[i] = s.start(fmt.Sprint(i), wordFile("pets", "ant")) })
		}
		group.Wait()
		seen := nodes[0].state().Revision
		for i := range 12 {
			n := nodes[i%len(nodes)]
			group.Go(func() { n.edit(fmt.Sprint("word", i), "") })
			group.Go(func() { must(n.Allow(s.Context(), "reviewer", fmt.Sprint("ant hill ", i))) })
		}
		group.Wait()
		state := nodes[0].state()
		if d := state.Pending(); state.Live.Version != 13 || len(d.Lists) != 1 || d.Lists[0].Added != 12 || state.Draft.Lists[1].Size != 12 {
			s.Errorf("version %d, with the difference %+v", state.Live.Version, d)
		}
		_, err := nodes[1].SetScene(s.Context(), seen, "article", &audit.Rules{Mode: audit.Off})
		s.refused(err, pipeline.ErrConflict, "revision")
		_, err = nodes[1].Publish(s.Context(), seen, "lead", "")
		s.refused(err, pipeline.ErrConflict, "revision")

		must(nodes[2].RollBack(s.Context(), 1, "lead", ""))
		_, err = nodes[1].SetSettings(s.Context(), state.Revision, state.Draft.Settings)
		s.refused(err, pipeline.ErrConflict, "revision")
	})
}

func TestABadEditIsRefusedWithItsLine(t *testing.T) {
	s := sqliteSite(t)
	n := s.start("a")
	before := n.state().Revision
	for _, tt := range []struct {
		kind                 rulebook.Kind
		file, content, cause string
	}{
		{rulebook.Words, "a.csv", "word,score\nfine,1\nbad,2\n", "a.csv: line 3"},
		{rulebook.Words, "a.csv", "word,mode\nzebra\n(,regex\nant\n", "a.csv: line 3"},
		{rulebook.Words, "a.txt", "fine\n\xb6\xc4\n", "line 2"},
		{rulebook.Words, "a.txt", "# nothing\n", "no entries"},
		{rulebook.Allow, "a.csv", "word,near\na,b\n", "a.csv: line 2"},
		{rulebook.Pictures, "a.txt", strings.Repeat("5a", 32) + "\n5a5a\n", "a.txt: line 2"},
		{rulebook.BlockedDomains, "a.txt", "example.com\nno domain\n", "a.txt: line 2"},
		{"songs", "a.txt", "word\n", "no kind of list"},
	} {
		_, err := n.Import(s.Context(), policy.Import{Kind: tt.kind, Name: "new", File: tt.file, Content: strings.NewReader(tt.content)})
		s.refused(err, pipeline.ErrInvalid, tt.cause)
	}
	for document, cause := range map[string]string{
		"{}": "no exported policy", "{\n\"lists\": [\n}": "line 3", "{\n\"lists\": 3}": "line 2", `{"lists":[],"list":1}`: `"list"`,
		`{"lists":[{"kind":"words","name":"a","size":3}]}`: "outline", `{"lists":[],"settings":{"homophones":"some"}}`: "some",
		`{"lists":[` + strings.Repeat("0,", 10_000_001): "more than 10000000 values",
	} {
		_, err := n.ImportDocument(s.Context(), before, strings.NewReader(document))
		s.refused(err, pipeline.ErrInvalid, cause)
	}
	_, err := n.SetScene(s.Context(), before, "Article", &audit.Rules{})
	s.refused(err, pipeline.ErrInvalid, "letter case")
	_, err = n.EditList(s.Context(), rulebook.Words, "starter", nil, entries("absent"))
	s.refused(err, pipeline.ErrInvalid, "absent")
	if state := n.state(); state.Revision != before || !state.Pending().Empty() {
		t.Errorf("the draft has changed: %+v", state.Pending())
	}
}

func TestAnExportOpensOnAnotherSite(t *testing.T) {
	from, to := sqliteSite(t).start("a"), sqliteSite(t).start("a", wordFile("pets", "ant"))
	must(from.SetScene(t.Context(), from.state().Revision, "shop", &audit.Rules{PassRatio: new(0.0)}))
	must(to.ImportDocument(t.Context(), to.state().Revision, bytes.NewReader(must(json.Marshal(from.publish().Live)))))
	if to.publish(); to.moderator.PolicyVersion() != from.moderator.PolicyVersion() {
		t.Errorf("%s became %s", from.moderator.PolicyVersion(), to.moderator.PolicyVersion())
	}
}

func TestOnlyWhatChangedInTheFilesIsTakenIn(t *testing.T) {
	onEachDatabase(t, func(s site) {
		if r := must(s.start("a").moderator.AuditText(s.Context(), "", "首存送彩金")); r.Verdict != audit.Block {
			s.Error("a new site lacks the starter list")
		}
		old, fresh := wordFile("pets", "ant", "bee", "cat"), wordFile("pets", "ant", "bee", "dog")
		a := s.start("a", old)
		if lists := a.state().Live.Lists; len(lists) != 1 || lists[0].Name != "pets" {
			s.Errorf("the file did not replace the starter list: %d lists", len(lists))
		}
		a.edit("eel", "ant")
		version := a.publish().Live.Version
		a.edit("fox", "")

		s.finds(s.start("a", old).moderator, "bee cat eel")
		s.finds(s.start("a").moderator, "bee cat eel")
		s.finds(s.start("b", old).moderator, "bee cat eel")
		if now := a.state().Live.Version; now != version {
			s.Errorf("restarts led from version %d to %d", version, now)
		}

		s.finds(s.start("b", fresh).moderator, "bee dog eel")
		s.finds(must(a.DraftModerator(s.Context())), "bee dog eel fox")
		s.finds(s.start("a", old).moderator, "bee dog eel") // it has not had the new file yet
		s.finds(s.start("b", old).moderator, "bee cat eel") // the file was changed back
		s.finds(s.start("b", wordFile("other", "dog")).moderator, "dog eel")
	})
}

func clouds() audit.Media {
	picture, random := image.NewGray(image.Rect(0, 0, 256, 256)), rand.New(rand.NewPCG(1, 2))
	shades := random.Perm(256)
	for i := range picture.Pix {
		picture.Pix[i] = byte(shades[i/256/16*16+i%256/16])
	}
	return asPNG(picture)
}

func asPNG(picture image.Image) audit.Media {
	var file bytes.Buffer
	if err := png.Encode(&file, picture); err != nil {
		panic(err)
	}
	return audit.Bytes(file.Bytes())
}

func TestReviewersAdditionsGoLiveBesideTheDraft(t *testing.T) {
	s := sqliteSite(t)
	ctx, n := s.Context(), s.start("a", wordFile("pets", "ant", "cat"))
	seen := n.edit("fox", "").Revision
	for _, phrase := range []string{"ant", " ＡＮＴ ", "an*", ""} {
		_, err := n.Allow(ctx, "reviewer", phrase)
		s.refused(err, pipeline.ErrInvalid, "")
	}
	_, err := n.BlockPicture(ctx, "reviewer", asPNG(image.NewGray(image.Rect(0, 0, 99, 99))), "", "")
	s.refused(err, pipeline.ErrInvalid, "too plain")

	versions := []int{
		must(n.Allow(ctx, "reviewer", "ant bee")), must(n.Allow(ctx, "reviewer", "ant  bee")),
		must(n.BlockPicture(ctx, "reviewer", clouds(), "", "sky")),
	}
	if !slices.Equal(versions, []int{2, 2, 3}) {
		t.Errorf("the versions are %v", versions)
	}
	s.finds(n.moderator, "cat")
	must(n.Publish(ctx, seen, "lead", ""))
	s.finds(n.moderator, "cat fox")
	if r := must(n.moderator.AuditImage(ctx, "", clouds())); r.Verdict != audit.Block || r.Findings[0].Text != "sky" {
		t.Errorf("the picture gets %+v", r)
	}
}

func TestAReviewerCannotSwitchAnEntryOff(t *testing.T) {
	s := sqliteSite(t)
	n := s.start("a")
	must(n.EditList(t.Context(), rulebook.Words, "own", []rulebook.Entry{
		{Text: "cheap", Near: "pills|tablets"}, {Text: "賭博"}, {Text: "*zebra*"}, {Text: "Okapi", Mode: "exact"}, {Text: "gnu", Mode: "regex"},
	}, nil))
	must(n.SetScene(t.Context(), n.state().Revision, "article", &audit.Rules{Mode: audit.Off}))
	n.publish()
	for _, phrase := range []string{"cheap", "Tablets", "赌博", "zebra", "Okapi", "gnu"} {
		_, err := n.Allow(t.Context(), "reviewer", phrase)
		s.refused(err, pipeline.ErrInvalid, "off everywhere")
	}
	for _, phrase := range []string{"cheap pills", "反对赌博", "zebrafish", "睹博"} {
		must(n.Allow(t.Context(), "reviewer", phrase))
	}
}

func TestATrialAsksNoRemoteAuditor(t *testing.T) {
	remote := audit.Func[string, audit.Report](func(context.Context, string) (audit.Report, error) { return audit.Report{}, errors.New("asked") })
	n := sqliteSite(t).startWith(policy.Config{Base: audit.Config{TextAuditors: []audit.Auditor[string, audit.Report]{remote}}})
	n.edit("fox", "")
	if trial := must(n.Try(t.Context(), audit.Post{Body: "fox"})); trial.Live.Verdict != audit.Pass || trial.Draft.Verdict != audit.Block {
		t.Errorf("the trial is %+v", trial)
	}
	if _, err := n.moderator.AuditText(t.Context(), "", "fox"); err == nil {
		t.Error("the moderator in force has lost its auditor")
	}
}

func TestVersionsThatCanAddHitsAreRescannedEvenAfterACrash(t *testing.T) {
	onEachDatabase(t, func(s site) {
		crashed := s.start("a")
		crashed.edit("fox", "")
		crashed.publish()
		asked := make(chan string, 9)
		n := s.startWith(policy.Config{Rescan: func(_ context.Context, version int, sweeps ...pipeline.Sweep) error {
			asked <- fmt.Sprint(version, sweeps)
			return nil
		}}).run()
		expect := func(version int, sweeps ...pipeline.Sweep) {
			slices.Sort(sweeps)
			s.await("a re-scan", func() bool { return len(asked) > 0 })
			if got, want := <-asked, fmt.Sprint(version, sweeps); got != want {
				s.Errorf("asked for %s, want %s", got, want)
			}
		}
		expect(2, pipeline.SweepText, pipeline.SweepPictures)
		must(n.Allow(s.Context(), "reviewer", "fox hole"))
		must(n.SetScene(s.Context(), n.edit("", "fox").Revision, "article", &audit.Rules{SpotCheck: 0.1}))
		n.publish()
		expect(must(n.BlockPicture(s.Context(), "reviewer", clouds(), "", "")), pipeline.SweepHashes)
	})
}

func manyWords(n int) policy.Source {
	words, random := make([]string, n), rand.New(rand.NewPCG(3, 4))
	for i := range words {
		for range 3 + i%3 {
			words[i] += string(rune(0x4E00 + random.IntN(5000)))
		}
	}
	return wordFile("pets", words...)
}

func TestAVersionStoresLittleMoreThanItsChange(t *testing.T) {
	onEachDatabase(t, func(s site) {
		stored := func() (size int) {
			if err := s.db.QueryRow("SELECT SUM(LENGTH(entries)) FROM policy_chunks").Scan(&size); err != nil {
				s.Fatal(err)
			}
			return size
		}
		n := s.start("a", manyWords(65000))
		whole := stored()
		n.edit("fox", "")
		n.publish()
		if grown := stored() - whole; grown > whole/20 {
			s.Errorf("one entry added %d bytes to %d", grown, whole)
		}
		if other := s.start("b").moderator; other.PolicyVersion() != n.moderator.PolicyVersion() {
			s.Errorf("stored %s, and loaded %s", n.moderator.PolicyVersion(), other.PolicyVersion())
		}
	})
}

// BenchmarkPublish times an edit of 65,000 words, and how long a second node then takes to have it in force.
func BenchmarkPublish(b *testing.B) {
	for name, edit := range map[string]func(node, int){
		"word": func(n node, i int) { n.edit(fmt.Sprint("word", i), "") },
		"ratio": func(n node, i int) {
			must(n.SetScene(n.Context(), n.state().Revision, "article", &audit.Rules{PassRatio: new(1 / float64(i+2))}))
		},
	} {
		b.Run(name, func(b *testing.B) {
			s := sqliteSite(b)
			first, second := s.start("a", manyWords(65000)), s.start("b").run()
			var editing, slowest time.Duration
			for i := 0; b.Loop(); i++ {
				began := time.Now()
				edit(first, i)
				editing, began = editing+time.Since(began), time.Now()
				first.publish()
				s.await("the second node", func() bool { return first.moderator.PolicyVersion() == second.moderator.PolicyVersion() })
				slowest = max(slowest, time.Since(began))
			}
			b.ReportMetric(editing.Seconds()*1000/float64(b.N), "ms/edit")
			b.ReportMetric(slowest.Seconds()*1000, "ms-to-all-nodes-at-worst")
		})
	}
}
