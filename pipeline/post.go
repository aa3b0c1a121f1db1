package pipeline

import (
	"slices"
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
	post := r.textIn(scene.Name)
	if scene.Mode == audit.Off {
		return post, nil
	}
	if r.hasPage && r.pageDiffers(doc) {
		post.Fields = []audit.Field{{Name: "page", Text: doc.Text}}
	}

	doubt := func(kind audit.Kind, part, text string, start, end int) {
		post.Findings = append(post.Findings, audit.Finding{
			Kind: kind, Category: string(kind), Part: part, Text: text, Start: start, End: end, Score: min(scene.Review, 1),
		})
	}
	for _, source := range doc.Foreign[:min(len(doc.Foreign), maxMedia)] {
		doubt(KindExternalMedia, "body", clip(source, maxName), 0, 0)
	}
	for _, f := range []audit.Field{{Name: "title", Text: post.Title}, {Name: "author", Text: post.Author}, {Name: "body", Text: r.Body}} {
		if at := strings.Index(f.Text, rightToLeftOverride); at >= 0 {
			doubt(KindReversedText, f.Name, "", at, at+len(rightToLeftOverride))
		} else if f.Name == "body" && strings.Contains(doc.Text, rightToLeftOverride) { // written as an entity
			doubt(KindReversedText, f.Name, "", 0, 0)
		}
	}
	return post, nil
}

// pageDiffers reports whether the page has other text than the body as it was
// sent: by removing tags, the sanitiser can join what stood apart.
func (r *revision) pageDiffers(page markup.Document) bool {
	read := markup.ReadHTML
	if r.Format == Markdown {
		read = markup.ReadMarkdown
	}
	if r.Format != Markdown && r.Format != HTML || !strings.Contains(r.Body, "<") {
		return false
	}
	sent, err := read(r.Body)
	return err != nil || !slices.Equal(lines(sent.Shown.String()), lines(page.Text))
}

func lines(text string) []string {
	return strings.FieldsFunc(strings.TrimSpace(text), func(r rune) bool { return r == '\n' })
}
