// Package console is the daemon's interface for people: server-rendered pages,
// in Chinese and English. Like the API's, its handlers only translate.
//
// A page is a line in routes.go, a handler, a file in templates/ that defines
// "title" and "main", and its words in messages/. Files in templates/ whose
// names begin with "part_" are shared by all pages.
package console

import (
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"

	"github.com/moderation/moderation/internal/api"
	"github.com/moderation/moderation/internal/auth"
	"github.com/moderation/moderation/pipeline"
)

// Path is where the console is served.
const Path = "/console/"

// contentPolicy allows only the console's own files, and nothing inline.
const contentPolicy = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' blob:; media-src 'self'; " +
	"connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'"

type console struct {
	api.Services
	mux       *http.ServeMux
	languages []*translation
	assets    assets
	https     bool // whether people reach it so, whatever a proxy forwards
}

// New returns a handler that serves the console under [Path], and leaves all
// else to next. publicURL is the address at which people reach the daemon.
func New(services api.Services, publicURL string, next http.Handler) (http.Handler, error) {
	public, err := url.Parse(publicURL)
	if err != nil {
		return nil, err
	}
	c := &console{Services: services, mux: http.NewServeMux(), assets: joinAssets(), https: public.Scheme == "https"}
	if c.languages, err = translations(); err != nil {
		return nil, err
	}

	c.routes()

	// No origin is trusted by name: a browser's own word that a request is from this site suffices.
	guarded := http.NewCrossOriginProtection().Handler(c.mux)
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch {
		case strings.HasPrefix(r.URL.Path, Path):
			secure(w.Header())
			guarded.ServeHTTP(w, r)
		case r.Method == http.MethodGet && (r.URL.Path == "/" || r.URL.Path+"/" == Path):
			http.Redirect(w, r, Path, http.StatusFound)
		default:
			next.ServeHTTP(w, r)
		}
	}), nil
}

func secure(h http.Header) {
	h.Set("Content-Security-Policy", contentPolicy)
	h.Set("Cross-Origin-Opener-Policy", "same-origin")
	h.Set("Cross-Origin-Resource-Policy", "same-origin")
	h.Set("Referrer-Policy", "same-origin")
	h.Set("X-Content-Type-Options", "nosniff")
	h.Set("Cache-Control", "no-store")
}

// handle registers a page or an action. An error that the handler returns
// becomes a page that explains it.
func (c *console) handle(pattern string, need auth.Permission, handler func(*request) error) {
	c.mux.HandleFunc(pattern, func(w http.ResponseWriter, received *http.Request) {
		r := &request{Request: received, w: w, console: c}
		r.words = r.language()
		err := r.identify()
		switch {
		case err != nil:
		case r.who.Can(need):
			err = r.run(handler)
		case r.who.Name == "":
			r.askToSignIn()
		default:
			err = fmt.Errorf("%w: %s", pipeline.ErrForbidden, r.t("error.permission", r.who.Role, need))
		}
		if err != nil {
			r.fail(err)
		} else if r.action.What != "" {
			c.Record(r.Context(), r.action)
		}
	})
}

func (r *request) identify() error {
	session := r.cookie(sessionCookie)
	if session == "" {
		return nil
	}
	who, err := r.console.People.Session(r.Context(), session)
	if errors.Is(err, auth.ErrUnknown) {
		return nil
	}
	r.who, r.Request = who, r.WithContext(auth.With(r.Context(), who))
	return err
}

func (r *request) askToSignIn() {
	back := Path
	if r.Method == http.MethodGet {
		back = r.URL.RequestURI()
	}
	r.redirect(signInPath + "?next=" + url.QueryEscape(back))
}
