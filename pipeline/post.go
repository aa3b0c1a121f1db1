package pipeline

import (
	"strings"

	"github.com/moderation/moderation/audit"
	"github.com/moderation/moderation/internal/markup"
)

// Kinds of finding for what the audit cannot see as a reader would. Each is
// also the finding's category.
const (
	KindExternalMedia audit.Kind = "external_media" // embedded from elsewhere, and never fetched
	KindReversedText  audit.Kind = "reversed_text"  // shown in another order than it is written
)

const rightToLeftOverride = "\u202e"

// post returns all the text that a revision puts before a reader.
func (r *revision) post(item ID, scene audit.Scene) (audit.Post, error) {
	doc, err := r.render(item)
	if err != nil {
		return audit.Post{}, err
	}
	post := audit.Post{Scene: scene.Name, Title: markup.Line(r.Title), Author: markup.Line(r.Author), Body: doc.Text, Fields: []audit.Field{
		{Name: "links", Text: strings.Join(doc.Links, "\n")},
		{Name: "alt", Text: strings.Join(doc.Labels, "\n")},
	}}
	if !r.hasPage { // the site renders it, and may keep what we would drop
		post.Fields = append(post.Fields, audit.Field{Name: "markup", Text: strings.Join(doc.Dropped, "\n")})
	}
	if scene.Mode == audit.Off {
		return post, nil
	}

	doubt := func(kind audit.Kind, part, text string, start, end int) {
		post.Findings = append(post.Findings, audit.Finding{
			Kind: kind, Category: string(kind), Part: part, Text: text, Start: start, End: end, Score: min(scene.Review, 1),
		})
	}
	for _, source := range doc.Foreign[:min(len(doc.Foreign), maxMedia)] {
		doubt(KindExternalMedia, "body", clip(source, maxName), 0, 0)
	}
	for _, f := range []audit.Field{{Name: "title", Text: post.Title}, {Name: "author", Text: post.Author}, {Name: "body", Text: doc.Text}} {
		if at := strings.Index(f.Text, rightToLeftOverride); at >= 0 {
			doubt(KindReversedText, f.Name, "", at, at+len(rightToLeftOverride))
		}
	}
	return post, nil
}
