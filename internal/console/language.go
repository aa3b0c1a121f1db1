package console

import (
	"cmp"
	"fmt"
	"html/template"
	"io/fs"
	"sync"
	"time"

	"github.com/pelletier/go-toml/v2"
	"golang.org/x/text/feature/plural"
	"golang.org/x/text/language"
	"golang.org/x/text/message"
	"golang.org/x/text/message/catalog"
)

// A wording is one message in messages/*.toml. Its texts are formats, as for
// fmt. One is the English for a first argument of 1.
type wording struct {
	En  string `toml:"en"`
	One string `toml:"one"`
	Zh  string `toml:"zh"`
}

var (
	spoken  = []language.Tag{language.English, language.Chinese}
	matcher = language.NewMatcher(spoken)
)

// A translation is the console in one language.
type translation struct {
	tag     language.Tag
	printer *message.Printer
	pages   sync.Map // name → *template.Template
}

func readWordings() (map[string]wording, error) {
	all := map[string]wording{}
	names, _ := fs.Glob(files, "messages/*.toml")
	for _, name := range names {
		text, _ := files.ReadFile(name)
		if err := toml.Unmarshal(text, &all); err != nil {
			return nil, fmt.Errorf("%s: %w", name, err)
		}
	}
	return all, nil
}

// translations returns one for each of spoken.
func translations() ([]*translation, error) {
	wordings, err := readWordings()
	if err != nil {
		return nil, err
	}
	book := catalog.NewBuilder()
	for key, w := range wordings {
		english := catalog.String(w.En)
		if w.One != "" {
			english = plural.Selectf(1, "", "=1", w.One, plural.Other, w.En)
		}
		if err := book.Set(language.English, key, english); err != nil {
			return nil, fmt.Errorf("message %s: %w", key, err)
		}
		if err := book.SetString(language.Chinese, key, w.Zh); err != nil {
			return nil, fmt.Errorf("message %s: %w", key, err)
		}
	}
	var all []*translation
	for _, tag := range spoken {
		all = append(all, &translation{tag: tag, printer: message.NewPrinter(tag, message.Catalog(book))})
	}
	return all, nil
}

// language follows the reader's choice, and otherwise the browser's.
func (r *request) language() *translation {
	_, index := language.MatchStrings(matcher, cmp.Or(r.cookie(languageCookie), r.Header.Get("Accept-Language")))
	return r.console.languages[index]
}

func chooseLanguage(r *request) error {
	tag, _ := language.MatchStrings(matcher, r.PathValue("tag"))
	r.setCookie(languageCookie, tag.String(), 365*24*time.Hour)
	r.redirect(r.field("next"))
	return nil
}

func (tr *translation) t(key string, args ...any) string { return tr.printer.Sprintf(key, args...) }

// functions are what templates call.
func (tr *translation) functions() template.FuncMap {
	return template.FuncMap{
		"t": tr.t,
		// name translates one of a set of values, such as a state, and leaves a user's own as it is.
		"name": func(set string, value any) string {
			text := fmt.Sprint(value)
			return tr.printer.Sprintf(message.Key(set+"."+text, "%s"), text)
		},
		"count":   func(n any) string { return tr.printer.Sprint(n) },
		"percent": func(share float64) string { return tr.printer.Sprintf("%.1f%%", 100*share) },
		"span":    tr.span,
		"ago":     tr.ago,
	}
}

// span gives a length of time in its largest unit.
func (tr *translation) span(d time.Duration) string {
	switch d = d.Abs(); {
	case d < time.Minute:
		return tr.t("time.seconds", int(d.Seconds()))
	case d < time.Hour:
		return tr.t("time.minutes", int(d.Minutes()))
	case d < 48*time.Hour:
		return tr.t("time.hours", int(d.Hours()))
	}
	return tr.t("time.days", int(d.Hours()/24))
}

func (tr *translation) ago(at time.Time) string {
	switch since := time.Since(at); {
	case since.Abs() < 5*time.Second:
		return tr.t("time.now")
	case since < 0:
		return tr.t("time.in", tr.span(since))
	default:
		return tr.t("time.ago", tr.span(since))
	}
}
