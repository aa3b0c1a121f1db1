package console

import (
	"errors"
	"fmt"
	"mime/multipart"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/moderation/moderation/internal/auth"
	"github.com/moderation/moderation/pipeline"
)

const (
	sessionCookie  = "auditd_session"
	noticeCookie   = "auditd_notice"
	languageCookie = "auditd_language"
	browserCookie  = "auditd_browser"
	zoneCookie     = "auditd_zone" // set by the script

	maxForm   = 10 << 20  // without files
	maxUpload = 129 << 20 // the largest list, and the rest of its form
)

// A request is one call to the console, with its answer.
type request struct {
	*http.Request
	w       http.ResponseWriter
	console *console
	words   *translation
	who     auth.Principal

	// action goes to the log if the handler succeeds. It is filled in for each POST of
	// a signed-in user: a handler may say more, or clear What to leave it out.
	action auth.Action
}

// run reads the form, so that a handler never takes a cut one for an empty one.
func (r *request) run(handler func(*request) error) error {
	if r.Method != http.MethodPost {
		return handler(r)
	}
	var err error
	if r.who.Name != "" && strings.HasPrefix(r.Header.Get("Content-Type"), "multipart/form-data") {
		r.Body = http.MaxBytesReader(r.w, r.Body, maxUpload)
		if err = r.ParseMultipartForm(maxForm); err == nil {
			defer func() { _ = r.MultipartForm.RemoveAll() }()
		}
	} else {
		r.Body = http.MaxBytesReader(r.w, r.Body, maxForm)
		err = r.ParseForm()
	}
	if large, ok := errors.AsType[*http.MaxBytesError](err); ok {
		return fmt.Errorf("%w: the limit for this form is %d MiB", pipeline.ErrTooLarge, large.Limit>>20)
	}
	if err != nil {
		return fmt.Errorf("%w: %w", pipeline.ErrInvalid, err)
	}
	if r.who.Name != "" {
		r.action = auth.Action{Actor: r.who.Name, What: r.Pattern, Target: r.URL.Path}
	}
	return handler(r)
}

// t returns a message in the reader's language.
func (r *request) t(key string, args ...any) string { return r.words.t(key, args...) }

// field returns a value of the form or the query, without the space around it.
func (r *request) field(name string) string { return strings.TrimSpace(r.FormValue(name)) }

// number returns a field that holds a whole number, or 0 if it is empty.
func (r *request) number(name string) (int, error) {
	if r.field(name) == "" {
		return 0, nil
	}
	n, err := strconv.Atoi(r.field(name))
	if err != nil {
		return 0, fmt.Errorf("%w: %s must be a whole number", pipeline.ErrInvalid, name)
	}
	return n, nil
}

// idField returns the ID in a field, or 0 if it is empty.
func (r *request) idField(name string) (id pipeline.ID, err error) {
	if text := r.field(name); text != "" && id.UnmarshalText([]byte(text)) != nil {
		return 0, fmt.Errorf("%w: %s must be an ID", pipeline.ErrInvalid, name)
	}
	return id, nil
}

// file returns the form's file. The request's end removes it.
func (r *request) file() (multipart.File, string, error) {
	file, header, err := r.FormFile("file")
	if err != nil {
		return nil, "", fmt.Errorf("%w: %s", pipeline.ErrInvalid, r.t("policy.choose_file"))
	}
	return file, header.Filename, nil
}

// id returns the ID in a wildcard of the path.
func (r *request) id(wildcard string) (id pipeline.ID, err error) {
	if id.UnmarshalText([]byte(r.PathValue(wildcard))) != nil {
		return 0, fmt.Errorf("%w: %q is not an ID", pipeline.ErrNotFound, r.PathValue(wildcard))
	}
	return id, nil
}

// redirect sends the browser to a page of the console; anywhere else becomes its first page.
func (r *request) redirect(path string) {
	if !strings.HasPrefix(path, Path) || strings.ContainsAny(path, "\\\r\n\t") || strings.Contains(path, "/../") {
		path = Path
	}
	http.Redirect(r.w, r.Request, path, http.StatusSeeOther)
}

// done ends an action: it redirects to a page, which shows the message once.
func (r *request) done(path, key string, args ...any) error {
	notice := []rune(r.t(key, args...))
	const maxNotice = 300 // characters, which fit a cookie however they are escaped
	r.setCookie(noticeCookie, url.QueryEscape(string(notice[:min(len(notice), maxNotice)])), time.Minute)
	r.redirect(path)
	return nil
}

func (r *request) takeNotice() string {
	notice, _ := url.QueryUnescape(r.cookie(noticeCookie))
	if notice != "" {
		r.setCookie(noticeCookie, "", -time.Second)
	}
	return notice
}

// cookie returns a cookie's value, or "".
func (r *request) cookie(name string) string {
	if cookie, err := r.Cookie(name); err == nil {
		return cookie.Value
	}
	return ""
}

// setCookie sets one that only the console gets; a negative life removes it.
func (r *request) setCookie(name, value string, life time.Duration) {
	http.SetCookie(r.w, &http.Cookie{
		Name: name, Value: value, Path: Path, MaxAge: int(life.Seconds()),
		HttpOnly: true, Secure: r.console.https, SameSite: http.SameSiteLaxMode,
	})
}
