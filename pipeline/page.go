package pipeline

import (
	"bytes"
	_ "embed"
	"fmt"
	"html/template"
	"io"
	"strings"
	"time"
	"unicode"

	"github.com/moderation/moderation/internal/markup"
)

// A Page is what [Config.Template] renders. It has only what was audited,
// which leaves out the item's metadata and external ID.
type Page struct {
	ID     ID
	Scene  string
	Lang   string // "zh" if the title or the body has Chinese characters, otherwise "en"
	Title  string
	Author string
	Date   time.Time     // when it was submitted or, if later, scheduled for; in UTC
	Body   template.HTML // sanitised
	Media  []PageMedia   // the files that the body does not place itself
}

// PageMedia is a picture or a video on a [Page].
type PageMedia struct {
	URL   string // relative to the page
	Video bool
}

//go:embed page.html
var defaultPage string

var defaultTemplate = template.Must(template.New("page.html").Parse(defaultPage))

// tryTemplate finds most faults of a template before any item depends on it.
func tryTemplate(t *template.Template) error {
	return t.Execute(io.Discard, Page{
		ID: 1, Scene: "article", Lang: "en", Title: "Title", Author: "Author", Date: time.Now(), Body: "<p>Body</p>",
		Media: []PageMedia{{URL: "1-2.jpg"}, {URL: "1-3.mp4", Video: true}},
	})
}

func (p *Pipeline) renderPage(row *itemRow, rev *revision) ([]byte, error) {
	doc, err := rev.render(row.id)
	if err != nil {
		return nil, err
	}
	if rev.Format == Text {
		doc.HTML = markup.TextHTML(rev.Body)
	}
	page := Page{ID: row.id, Scene: row.scene, Lang: "en", Title: rev.Title, Author: rev.Author, Date: rev.createdAt, Body: template.HTML(doc.HTML)}
	if hasChinese(rev.Title) || hasChinese(doc.Text) {
		page.Lang = "zh"
	}
	if row.publishAt.After(page.Date) {
		page.Date = row.publishAt
	}
	for _, m := range rev.Media {
		if !doc.Placed[m.source()] {
			page.Media = append(page.Media, PageMedia{URL: m.publicName(row.id), Video: m.isVideo()})
		}
	}
	out := bytes.NewBuffer(make([]byte, 0, len(defaultPage)+len(doc.HTML)+maxTitle))
	if err := p.config.Template.Execute(out, page); err != nil {
		return nil, permanent{fmt.Errorf("rendering: %w", err)}
	}
	return out.Bytes(), nil
}

func hasChinese(text string) bool {
	return strings.ContainsFunc(text, func(r rune) bool { return r > unicode.MaxLatin1 && unicode.Is(unicode.Han, r) })
}
