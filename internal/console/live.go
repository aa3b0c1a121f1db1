package console

import (
	"fmt"
	"time"

	"github.com/moderation/moderation/audit"
	"github.com/moderation/moderation/pipeline"
	"github.com/moderation/moderation/pipeline/search"
)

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

func (c *console) showLive(r *request) (err error) {
	view := liveView{HasIndex: c.Search != nil}
	if view.Form, err = c.readSelection(r); err == nil {
		if view.Indexed = view.HasIndex && r.field("index") != ""; view.Indexed {
			err = c.searchIndex(r, &view)
		} else {
			err = c.searchLive(r, &view)
		}
	}
	return r.renderForm("live", view, err)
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
