package console

import (
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"

	"github.com/moderation/moderation/pipeline"
)

const takedownsPath = Path + "takedowns"

type bulksView struct {
	Form selectionForm
	pipeline.BulkPage
}

func (c *console) showBulks(r *request) error {
	view, err := c.bulksView(r)
	if err != nil {
		return err
	}
	return r.render("takedowns", view)
}

func (c *console) bulksView(r *request) (view bulksView, err error) {
	if view.Form, err = c.readSelection(r); err != nil {
		return view, err
	}
	after, err := r.idField("after")
	if err == nil {
		view.BulkPage, err = c.Pipeline.Bulks(r.Context(), pipeline.Cursor{After: after})
	}
	return view, err
}

func (c *console) previewBulk(r *request) error {
	view, err := c.bulksView(r)
	if err != nil {
		return err
	}
	switch file, _, err := r.FormFile("file"); {
	case err == nil:
		defer file.Close()
		upload, err := c.Pipeline.Upload(r.Context(), file)
		if err != nil {
			return r.renderForm("takedowns", view, err)
		}
		view.Form.Picture = upload.ID
	case !errors.Is(err, http.ErrMissingFile) && !errors.Is(err, http.ErrNotMultipart):
		return err
	}
	b, err := c.Pipeline.PreviewBulk(r.Context(), view.Form.Selection, r.who.Name)
	if err != nil {
		return r.renderForm("takedowns", view, err)
	}
	r.action.What, r.action.Target, r.action.Detail = "preview-takedown", bulkPath(b.ID), summarize(b.Selection)
	r.redirect(bulkPath(b.ID))
	return nil
}

func bulkPath(id pipeline.ID) string { return takedownsPath + "/" + id.String() }

// summarize is for the log.
func summarize(s pipeline.Selection) string {
	var parts []string
	add := func(given bool, name, value string) {
		if given {
			parts = append(parts, fmt.Sprintf("%s %q", name, value))
		}
	}
	add(s.Word != "", "word", s.Word)
	add(s.Author != "", "author", s.Author)
	add(s.Picture != 0, "picture", s.Picture.String())
	add(s.Scene != "", "scene", s.Scene)
	return strings.Join(parts, ", ")
}

type bulkView struct {
	pipeline.Bulk
	Page  pipeline.BulkItemPage
	After pipeline.ID
}

func (c *console) showBulk(r *request) error {
	id, err := r.id("id")
	if err != nil {
		return err
	}
	var view bulkView
	if view.After, err = r.idField("after"); err != nil {
		return err
	}
	if view.Bulk, err = c.Pipeline.Bulk(r.Context(), id); err != nil {
		return err
	}
	if view.Page, err = c.Pipeline.BulkItems(r.Context(), id, pipeline.Cursor{After: view.After}); err != nil {
		return err
	}
	return r.render("takedown", view)
}

func (c *console) selectInBulk(r *request) error {
	id, err := r.id("id")
	if err != nil {
		return err
	}
	items := make([]pipeline.ID, len(r.PostForm["item"]))
	for i, text := range r.PostForm["item"] {
		if err := items[i].UnmarshalText([]byte(text)); err != nil {
			return err
		}
	}
	selected := r.field("selected") != ""
	if _, err := c.Pipeline.SelectInBulk(r.Context(), id, items, selected); err != nil {
		return err
	}
	r.action.What, r.action.Detail = "select-takedown-items", fmt.Sprintf("selected: %t, items: %v", selected, items)
	back := bulkPath(id) + "?after=" + url.QueryEscape(r.field("after"))
	if len(items) == 1 {
		back += "#item-" + items[0].String()
	}
	r.redirect(back)
	return nil
}

func (c *console) confirmBulk(r *request) error {
	version, err := r.number("version")
	if err != nil {
		return err
	}
	return r.advanceBulk("confirm-takedown", func(id pipeline.ID, d pipeline.Decision) (pipeline.Bulk, error) {
		return c.Pipeline.ConfirmBulk(r.Context(), id, int64(version), d)
	})
}

func (c *console) undoBulk(r *request) error {
	return r.advanceBulk("undo-takedown", func(id pipeline.ID, d pipeline.Decision) (pipeline.Bulk, error) {
		return c.Pipeline.UndoBulk(r.Context(), id, d)
	})
}

func (r *request) advanceBulk(what string, act func(pipeline.ID, pipeline.Decision) (pipeline.Bulk, error)) error {
	id, err := r.id("id")
	if err != nil {
		return err
	}
	b, err := act(id, pipeline.Decision{Actor: r.who.Name, Reason: r.field("reason")})
	if err != nil {
		return err
	}
	r.action.What, r.action.Detail = what, fmt.Sprintf("%s: %d items", summarize(b.Selection), b.Counts.Selected)
	r.redirect(bulkPath(id))
	return nil
}

func (c *console) discardBulk(r *request) error {
	id, err := r.id("id")
	if err != nil {
		return err
	}
	if err := c.Pipeline.DiscardBulk(r.Context(), id); err != nil {
		return err
	}
	r.action.What = "discard-takedown"
	return r.done(takedownsPath, "bulk.discarded")
}
