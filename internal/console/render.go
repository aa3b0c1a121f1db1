package console

import (
	"bytes"
	"embed"
	"html/template"
	"mime"
	"net/http"
	"strings"

	"golang.org/x/text/language"

	"github.com/moderation/moderation/internal/auth"
)

//go:embed templates messages static
var files embed.FS

// A page is the dot of layout.html, and $ in the "main" of each page.
type page struct {
	View    any
	Who     auth.Principal
	Lang    string
	Here    string // the path and query of this page
	Menu    []menuEntry
	Notice  string // what the last action did
	Problem string // why this one failed
	Assets  string // changes with the style and the script
}

type menuEntry struct {
	Key, Path string
	need      auth.Permission
	under     []string // the other paths that belong to it
	Current   bool
}

var menu = []menuEntry{
	{Key: "menu.queue", Path: Path, need: auth.Review},
	{Key: "menu.live", Path: Path + "live", need: auth.Takedown, under: []string{Path + "takedowns"}},
	{Key: "menu.policy", Path: Path + "policy", need: auth.ReadPolicy},
	{Key: "menu.impact", Path: Path + "backtests", need: auth.EditPolicy, under: []string{Path + "rescan"}},
	{Key: "menu.overview", Path: Path + "overview", need: auth.Overview},
	{Key: "menu.people", Path: Path + "users", need: auth.ManagePeople, under: []string{Path + "roles", Path + "tokens"}},
	{Key: "menu.log", Path: Path + "log", need: auth.ReadLog},
}

func (r *request) menu() (entries []menuEntry) {
	for _, e := range menu {
		e.Current = r.URL.Path == e.Path
		for _, prefix := range append([]string{e.Path}, e.under...) {
			e.Current = e.Current || prefix != Path && strings.HasPrefix(r.URL.Path, prefix)
		}
		if r.who.Can(e.need) {
			entries = append(entries, e)
		}
	}
	return entries
}

// firstPage is the first that the role may see.
func (r *request) firstPage() string {
	if entries := r.menu(); len(entries) > 0 {
		return entries[0].Path
	}
	return accountPath
}

// render answers with templates/NAME.html, in which the view is .View.
func (r *request) render(name string, view any) error {
	return r.write(http.StatusOK, name, view, "")
}

// renderForm is render for a page whose form may have been refused. The view
// then has what was typed, and the cause stands above it.
func (r *request) renderForm(name string, view any, cause error) error {
	if cause == nil {
		return r.render(name, view)
	}
	r.action.What = ""
	status, problem := r.explain(cause)
	return r.write(status, name, view, problem)
}

func (r *request) fail(cause error) {
	var view struct {
		Status int
		Cause  string
	}
	view.Status, view.Cause = r.explain(cause)
	if err := r.write(view.Status, "error", view, ""); err != nil {
		http.Error(r.w, view.Cause, view.Status)
	}
}

func (r *request) explain(cause error) (status int, text string) {
	problem := r.console.Problem(r.Context(), r.Pattern, cause)
	if r.words.tag == language.Chinese {
		return problem.GetStatus(), causeInChinese(problem.Error())
	}
	return problem.GetStatus(), problem.Error()
}

// write sends nothing unless the whole page could be made.
func (r *request) write(status int, name string, view any, problem string) error {
	t, err := r.words.page(name)
	if err != nil {
		return err
	}
	p := page{
		View: view, Who: r.who, Lang: r.words.tag.String(), Here: Path, Menu: r.menu(),
		Notice: r.takeNotice(), Problem: problem, Assets: r.console.assets.version,
	}
	if r.Method == http.MethodGet {
		p.Here = r.URL.RequestURI()
	}
	var html bytes.Buffer
	if err := t.Execute(&html, p); err != nil {
		return err
	}
	r.w.Header().Set("Content-Type", "text/html; charset=utf-8")
	r.w.WriteHeader(status)
	_, _ = html.WriteTo(r.w) // the reader went away
	return nil
}

// sendFile answers with a download.
func (r *request) sendFile(name, contentType string, content []byte) error {
	r.w.Header().Set("Content-Type", contentType+"; charset=utf-8")
	r.w.Header().Set("Content-Disposition", mime.FormatMediaType("attachment", map[string]string{"filename": name}))
	_, _ = r.w.Write(content) // the reader went away
	return nil
}

// page parses a page when it is first shown, so that a start pays for none.
func (tr *translation) page(name string) (*template.Template, error) {
	if parsed, ok := tr.pages.Load(name); ok {
		return parsed.(*template.Template), nil
	}
	t, err := template.New("layout.html").Funcs(tr.functions()).
		ParseFS(files, "templates/layout.html", "templates/part_*.html", "templates/"+name+".html")
	if err == nil {
		tr.pages.Store(name, t)
	}
	return t, err
}
