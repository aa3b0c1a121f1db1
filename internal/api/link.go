package api

import (
	"context"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/moderation/moderation/pipeline"
)

type linkInput struct {
	ID  pathID `path:"id"`
	TTL string `query:"ttl" default:"5m" doc:"How long the link lasts; at most 24h."`
}

func (s *server) link(ctx context.Context, in *linkInput) (*reply[pipeline.Link], error) {
	life, err := time.ParseDuration(in.TTL)
	if err != nil {
		return nil, fmt.Errorf("%w: ttl is a time with a unit, such as 30s or 5m", pipeline.ErrInvalid)
	}
	return answer(s.Pipeline.SignMedia(ctx, in.ID.value(), life))
}

func (s *server) serveLink(w http.ResponseWriter, r *http.Request) {
	if !s.allowsReferer(r.Referer()) {
		s.refuseFile(w, r, fmt.Errorf("%w: the referer is not allowed", pipeline.ErrForbidden))
		return
	}
	file, err := s.Pipeline.OpenLink(r.Context(), r.PathValue("name"))
	if err != nil {
		s.refuseFile(w, r, err)
		return
	}
	ServeFile(w, r, file, "private, no-store")
}

// allowsReferer refuses a missing one too, as any page can leave it out.
func (s *server) allowsReferer(referer string) bool {
	if len(s.Referers) == 0 {
		return true
	}
	from, err := url.Parse(referer)
	return err == nil && slices.ContainsFunc(s.Referers, func(allowed string) bool {
		host, allowed := strings.ToLower(from.Hostname()), strings.ToLower(allowed)
		return host == allowed || strings.HasPrefix(allowed, "*.") && strings.HasSuffix(host, allowed[1:])
	})
}
