package console

import (
	"fmt"
	"time"

	"github.com/moderation/moderation/audit"
	"github.com/moderation/moderation/internal/auth"
	"github.com/moderation/moderation/pipeline"
	"github.com/moderation/moderation/pipeline/search"
)

func (c *console) liveRoutes() {
	c.handle("GET /console/live", auth.Takedown, c.livePage)
	c.handle("GET /console/takedowns", auth.BulkTakedown, c.bulksPage)
	c.handle("POST /console/takedowns", auth.BulkTakedown, c.previewBulk)
	c.handle("GET /console/takedowns/{id}", auth.BulkTakedown, c.bulkPage)
	c.handle("POST /console/takedowns/{id}/items", auth.BulkTakedown, c.selectInBulk)
	c.handle("POST /console/takedowns/{id}/confirm", auth.BulkTakedown, c.confirmBulk)
	c.handle("POST /console/takedowns/{id}/undo", auth.BulkTakedown, c.undoBulk)
	c.handle("POST /console/takedowns/{id}/discard", auth.BulkTakedown, c.discardBulk)
	c.handle("GET /console/overview", auth.Overview, c.overviewPage)
	c.handle("POST /console/jobs/{id}/retry", auth.Operate, c.retryDeadJob)
}

// idField returns the ID in a field, or 0 if it is empty.
func (r *request) idField(name string) (id pipeline.ID, err error) {
	if r.field(name) != "" {
		err = id.UnmarshalText([]byte(r.field(name)))
	}
	return id, err
}

// A selectionForm is a selection as it is typed.
type selectionForm struct {
	pipeline.Selection
	Days   int
	Scenes []audit.Scene
}

func (c *console) readSelection(r *request) (f selectionForm, err error) {
	// An author's name is matched exactly, with any space around it.
	f.Word, f.Author, f.Scene, f.Scenes = r.field("word"), r.FormValue("author"), r.field("scene"), c.Moderator.Scenes()
	if f.Days, err = r.number("days"); err != nil {
		return f, err
	}
	if f.Days > 0 {
		f.Since = time.Now().UTC().AddDate(0, 0, -f.Days)
	}
	f.Picture, err = r.idField("picture")
	return f, err
}

type liveView struct {
	Form selectionForm
	pipeline.MatchPage
	More     string // the address at which the search goes on
	HasIndex bool
	Indexed  bool // the matches are the index's
}

func (c *console) livePage(r *request) (err error) {
	view := liveView{HasIndex: c.Search != nil}
	if view.Form, err = c.readSelection(r); err == nil {
		if view.Indexed = view.HasIndex && r.field("index") != ""; view.Indexed {
			err = c.searchIndex(r, &view)
		} else {
			err = c.searchLive(r, &view)
		}
	}
	if err != nil {
		return r.refuse(err, "live", view)
	}
	return r.render("live", view)
}

func (c *console) searchLive(r *request, view *liveView) error {
	after, err := r.idField("after")
	if err != nil {
		return err
	}
	if view.MatchPage, err = c.Pipeline.SearchLive(r.Context(), view.Form.Selection, pipeline.Cursor{After: after}); view.Next != 0 {
		view.More = r.addressWith("after", view.Next.String())
	}
	return err
}

func (c *console) searchIndex(r *request, view *liveView) error {
	offset, err := r.number("offset")
	if err != nil {
		return err
	}
	const hits = 20
	results, err := c.Search.Find(r.Context(), view.Form.Word, offset, hits)
	for _, hit := range results.Hits {
		view.Matches = append(view.Matches, pipeline.Match{
			ID: hit.ID, State: pipeline.Published, Title: hit.Title, Author: hit.Author, Excerpt: excerptOfSnippet(hit.Highlights.Snippet),
		})
	}
	if results.Next != 0 {
		view.More = r.addressWith("offset", fmt.Sprint(results.Next))
	}
	return err
}

// excerptOfSnippet marks the first match.
func excerptOfSnippet(parts []search.Part) (e pipeline.Excerpt) {
	for _, part := range parts {
		switch {
		case e.Word != "":
			e.After += part.Text
		case part.Match:
			e.Word = part.Text
		default:
			e.Before += part.Text
		}
	}
	return e
}

// addressWith is that of this page, with one parameter changed.
func (r *request) addressWith(name, value string) string {
	query := r.URL.Query()
	query.Set(name, value)
	return r.URL.Path + "?" + query.Encode()
}
