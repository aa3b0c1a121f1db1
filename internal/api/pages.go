package api

import (
	"errors"
	"net/http"
	"time"

	"github.com/moderation/moderation/pipeline"
)

// contentPolicy holds even if the sanitiser, a template or a decoder is fooled:
// no script runs, no form is sent, and no picture or video loads from elsewhere.
const contentPolicy = "default-src 'none'; img-src 'self' data:; media-src 'self'; " +
	"style-src 'self' https: 'unsafe-inline'; font-src 'self' https:; base-uri 'none'; form-action 'none'; " +
	"sandbox allow-same-origin allow-popups allow-popups-to-escape-sandbox"

func (s *server) servePublic(w http.ResponseWriter, r *http.Request) {
	file, err := s.Pipeline.OpenPublic(r.Context(), r.PathValue("name"))
	if err == nil {
		ServeFile(w, r, file, pipeline.CacheControl)
		return
	}
	s.refuseFile(w, r, err)
}

func (s *server) refuseFile(w http.ResponseWriter, r *http.Request, err error) {
	w.Header().Set("Cache-Control", "no-store")
	if errors.Is(err, pipeline.ErrNotFound) {
		http.NotFound(w, r)
		return
	}
	problem := s.Problem(r.Context(), "page", err)
	http.Error(w, problem.Error(), problem.GetStatus())
}

// ServeFile sends a page or an upload so that it can run no script, and closes it.
func ServeFile(w http.ResponseWriter, r *http.Request, file pipeline.File, caching string) {
	defer file.Close()
	h := w.Header()
	h.Set("Content-Type", file.Type)
	h.Set("X-Content-Type-Options", "nosniff")
	h.Set("Content-Security-Policy", contentPolicy)
	h.Set("Cache-Control", caching)
	h.Set("ETag", `"`+file.Version+`"`)
	http.ServeContent(w, r, "", time.Time{}, file.ReadSeekCloser)
}
