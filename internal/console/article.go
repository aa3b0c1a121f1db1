package console

import (
	"cmp"
	"slices"
	"strings"

	"github.com/moderation/moderation/audit"
	"github.com/moderation/moderation/internal/console/annotate"
	"github.com/moderation/moderation/internal/markup"
	"github.com/moderation/moderation/pipeline"
)

// An article is a revision with its findings laid over it. All of it is text:
// the author's markup is read, and never sent to the reviewer's browser as markup.
type article struct {
	Title, Author, Body passage
	Extras              []passage // of markup: link targets, alt texts and code
	Source              passage   // of markup
	SourceMatters       bool      // a hit can be seen only there
	Pictures            []picture
	Videos              []video
	Hits                []*hit // the worst first
}

// A hit is all the findings that have the same explanation.
type hit struct {
	audit.Finding // the first
	Number        int
	Level         string // "block", "review" or "noted", for its colour
	Phrase        string // to offer for the allow-list, if that would stop it
	all           []audit.Finding
}

func (h *hit) Count() int { return len(h.all) }

// Parts are where it is, without an index: "pictures" for "pictures[2]".
func (h *hit) Parts() (parts []string) {
	for _, f := range h.all {
		if part, _, _ := strings.Cut(f.Part, "["); !slices.Contains(parts, part) {
			parts = append(parts, part)
		}
	}
	return parts
}

// A passage is a text that hits are marked in.
type passage struct {
	Name  string
	Text  string
	read  *markup.Text // where Text came from, if from markup
	marks []annotate.Mark
	hits  []*hit
}

// A stretch is a run of a passage, in the colour of its worst hit.
type stretch struct {
	annotate.Run
	Level string
}

func (p passage) Stretches() (all []stretch) {
	for _, run := range annotate.Highlight(p.Text, p.marks) {
		s := stretch{Run: run}
		if len(run.Hits) > 0 {
			s.Level = p.hits[run.Hits[0]-1].Level
		}
		all = append(all, s)
	}
	return all
}

// mark reports whether the finding is in p.
func (p *passage) mark(h *hit, f audit.Finding) bool {
	m := annotate.Mark{Start: f.Start, End: f.End, Hit: h.Number}
	fits := m.Fits(p.Text)
	if p.read != nil {
		m, fits = annotate.Place(p.read, p.Text, m)
	}
	if !fits {
		return false
	}
	p.marks = append(p.marks, m)
	if h.Phrase == "" && h.allowable() {
		h.Phrase = annotate.Phrase(p.Text, m)
	}
	return true
}

func (h *hit) allowable() bool {
	return h.Kind == audit.KindWord || h.Kind == audit.KindRegexp || h.Kind == audit.KindCombination
}

func newArticle(content pipeline.Content, findings []audit.Finding, scene audit.Scene) *article {
	hits := groupHits(findings, scene)
	plain := func(text string) passage { return passage{Text: text, hits: hits} }
	a := &article{Title: plain(markup.Line(content.Title)), Author: plain(markup.Line(content.Author)), Body: plain(content.Body), Hits: hits}
	reading := readMarkup(content)
	if reading != nil {
		read := func(name string, t *markup.Text) passage {
			return passage{Name: name, Text: t.String(), read: t, hits: hits}
		}
		a.Source, a.Body = a.Body, read("body", &reading.Shown)
		a.Extras = []passage{read("links", &reading.Links), read("alt", &reading.Labels), read("markup", &reading.Code)}
	}
	for _, h := range hits {
		for _, f := range h.all {
			a.mark(h, f)
		}
		if h.Phrase == "" && h.allowable() {
			h.Phrase = h.Text
		}
	}
	a.addMedia(content.Media, reading)
	return a
}

// readMarkup returns nil for plain text, and for markup past the limits, which is then shown as written.
func readMarkup(content pipeline.Content) (reading *markup.Reading) {
	if content.Format == pipeline.Markdown {
		reading, _ = markup.ReadMarkdown(content.Body)
	}
	if content.Format == pipeline.HTML {
		reading, _ = markup.ReadHTML(content.Body)
	}
	return reading
}

func (a *article) mark(h *hit, f audit.Finding) {
	switch f.Part {
	case "title":
		a.Title.mark(h, f)
	case "author":
		a.Author.mark(h, f)
	case "body", "links", "alt", "markup":
		shown := &a.Body
		if i := slices.IndexFunc(a.Extras, func(p passage) bool { return p.Name == f.Part }); i >= 0 {
			shown = &a.Extras[i]
		}
		placed := shown.mark(h, f)
		if a.Source.mark(h, f) && !placed {
			a.SourceMatters = true
		}
	}
}

func groupHits(findings []audit.Finding, scene audit.Scene) (hits []*hit) {
	type explanation struct {
		kind                     audit.Kind
		category, entry, written string
		score                    float64
	}
	known := map[explanation]*hit{}
	for _, f := range findings {
		key := explanation{f.Kind, f.Category, f.Entry, f.Text, f.Score}
		if known[key] == nil {
			known[key] = &hit{Finding: f, Level: levelOf(f, scene)}
			hits = append(hits, known[key])
		}
		known[key].all = append(known[key].all, f)
	}
	rank := map[string]int{"block": 0, "review": 1, "noted": 2}
	slices.SortStableFunc(hits, func(a, b *hit) int {
		return cmp.Or(cmp.Compare(rank[a.Level], rank[b.Level]), cmp.Compare(b.Score, a.Score))
	})
	for i, h := range hits {
		h.Number = i + 1
	}
	return hits
}

func levelOf(f audit.Finding, scene audit.Scene) string {
	if verdict := scene.Verdict(f); verdict != audit.Pass {
		return verdict.String()
	}
	return "noted"
}
