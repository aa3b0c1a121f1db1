package console

import (
	"encoding/json"
	"fmt"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/moderation/moderation/audit/rulebook"
	"github.com/moderation/moderation/internal/textfile"
	"github.com/moderation/moderation/pipeline"
	"github.com/moderation/moderation/pipeline/policy"
)

const entriesOnPage = 50

// ChangeOf returns how a list of the draft differs from that in force, or nil.
func (v policyView) ChangeOf(l rulebook.List) *rulebook.ListChange {
	if i := slices.IndexFunc(v.Changes.Lists, func(c rulebook.ListChange) bool { return c.Kind == l.Kind && c.Name == l.Name }); i >= 0 {
		return &v.Changes.Lists[i]
	}
	return nil
}

func (policyView) Kinds() []rulebook.Kind { return rulebook.Kinds }

func (c *console) showLists(r *request) error {
	view, err := c.policyView(r, "lists")
	if err != nil {
		return err
	}
	type match struct {
		List  rulebook.List
		First []rulebook.Entry
		Total int
	}
	var matches []match
	query := r.field("q")
	if query != "" {
		for _, l := range view.Draft.Lists {
			if first, total := l.Search(query, 0, 3); total > 0 {
				matches = append(matches, match{l, first, total})
			}
		}
	}
	return r.render("policy_lists", struct {
		policyView
		Query   string
		Matches []match
	}{view, query, matches})
}

func (r *request) listName() (rulebook.Kind, string) {
	return rulebook.Kind(r.field("kind")), r.field("name")
}

type listView struct {
	policyView
	List             rulebook.List
	Exists           bool
	Query            string
	Rows             []entryRow
	Total            int
	First, Last      int // the rows' places, from 1
	Offset, Previous int
	Form             url.Values
}

func (listView) Modes() []string { return []string{"default", "exact", "homophones", "forms", "regex"} }

type entryRow struct {
	rulebook.Entry
	JSON string // to send back, for removing it
}

// listPage shows a list, or refuses a form with a cause. A list that the draft lacks is empty.
func (c *console) listPage(r *request, cause error) (err error) {
	view := listView{Query: r.field("q"), Form: r.PostForm}
	if view.policyView, err = c.policyView(r, "lists"); err != nil {
		return err
	}
	if view.List, view.Exists = view.Draft.List(r.listName()); !view.Exists {
		if _, err := view.List.Add(); err != nil {
			return fmt.Errorf("%w: %w", pipeline.ErrInvalid, err)
		}
	}
	offset, err := r.number("offset")
	if err != nil {
		return err
	}
	offset = min(max(offset, 0), view.List.Size)
	entries, total := view.List.Search(view.Query, offset, entriesOnPage)
	for _, e := range entries {
		text, err := json.Marshal(e)
		if err != nil {
			return err
		}
		view.Rows = append(view.Rows, entryRow{e, string(text)})
	}
	view.Total, view.First, view.Last = total, offset+1, offset+len(entries)
	view.Offset, view.Previous = offset, max(offset-entriesOnPage, 0)
	return r.renderForm("policy_list", view, cause)
}

func (c *console) showList(r *request) error { return c.listPage(r, nil) }

// listChanged ends an edit of a list.
func (c *console) listChanged(r *request, err error, what, detail string) error {
	if err != nil {
		return c.listPage(r, err)
	}
	kind, name := r.listName()
	r.action.What, r.action.Target, r.action.Detail = what, string(kind)+"/"+name, fmt.Sprintf("%.200s", detail)
	place := url.Values{"kind": {string(kind)}, "name": {name}, "q": {r.field("q")}, "offset": {r.field("offset")}}
	return r.done(policyPath+"/list?"+place.Encode(), "policy.saved")
}

func (c *console) addEntries(r *request) error {
	entries, err := r.typedEntries()
	if kind, name := r.listName(); err == nil {
		_, err = c.Policy.EditList(r.Context(), kind, name, entries, nil)
	}
	return c.listChanged(r, err, "edit-list", "+ "+strings.Join(strings.Fields(r.field("entries")), " "))
}

// typedEntries reads an entry from each line, with the columns that the form gives to all.
func (r *request) typedEntries() (entries []rulebook.Entry, err error) {
	e := rulebook.Entry{Category: r.field("category"), Mode: r.field("mode"), Near: r.field("near"), Unless: r.field("unless"), Label: r.field("label")}
	if e.Score, err = decimalOf("score", r.field("score")); err != nil {
		return nil, err
	}
	if e.Within, err = r.number("within"); err != nil {
		return nil, err
	}
	separators := ",，、|" // as in a plain list
	if e.Mode == "regex" || e.Mode == "exact" || e.Near != "" || e.Unless != "" {
		separators = ""
	}
	for n, line := range textfile.Lines(r.FormValue("entries")) {
		for e.Text = range strings.FieldsFuncSeq(line, func(c rune) bool { return c == '\t' || strings.ContainsRune(separators, c) }) {
			if strings.TrimSpace(e.Text) != "" {
				entries = append(entries, e.At(r.t("policy.typed"), n))
			}
		}
	}
	if len(entries) == 0 {
		return nil, fmt.Errorf("%w: %s", pipeline.ErrInvalid, r.t("policy.type_entry"))
	}
	return entries, nil
}

// decimalOf returns nil for an empty field.
func decimalOf(name, text string) (*float64, error) {
	if text = strings.TrimSpace(text); text == "" {
		return nil, nil
	}
	n, err := strconv.ParseFloat(strings.Replace(text, ",", ".", 1), 64)
	if err != nil {
		return nil, fmt.Errorf("%w: %s must be a number such as 0.8, not %.20q", pipeline.ErrInvalid, name, text)
	}
	return &n, nil
}

func (c *console) removeEntry(r *request) error {
	var e rulebook.Entry
	if err := json.Unmarshal([]byte(r.field("entry")), &e); err != nil {
		return fmt.Errorf("%w: %w", pipeline.ErrInvalid, err)
	}
	kind, name := r.listName()
	_, err := c.Policy.EditList(r.Context(), kind, name, nil, []rulebook.Entry{e})
	return c.listChanged(r, err, "edit-list", "− "+e.Text)
}

func (c *console) importList(r *request) error {
	file, fileName, err := r.file()
	if err != nil {
		return c.listPage(r, err)
	}
	defer file.Close()
	in := policy.Import{Content: file, File: fileName, Encoding: r.field("encoding"), Replace: r.field("replace") != "", Revision: r.seenRevision()}
	in.Kind, in.Name = r.listName()
	_, err = c.Policy.Import(r.Context(), in)
	return c.listChanged(r, err, "import-list", fileName)
}

func (c *console) deleteList(r *request) error {
	kind, name := r.listName()
	if _, err := c.Policy.DeleteList(r.Context(), r.seenRevision(), kind, name); err != nil {
		return c.listPage(r, err)
	}
	r.action.What, r.action.Target = "delete-list", string(kind)+"/"+name
	return r.done(policyPath, "policy.saved")
}
