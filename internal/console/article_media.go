package console

import (
	"cmp"
	"encoding/base64"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/moderation/moderation/audit"
	"github.com/moderation/moderation/internal/markup"
	"github.com/moderation/moderation/pipeline"
)

// A picture is an upload or, if Inline is set, one written out in the markup.
type picture struct {
	ID     pipeline.ID
	Inline string // in base64
	Spots  []spot
}

// A spot is where a hit is in a picture or a frame. Without a box it is about the whole.
type spot struct {
	Hit *hit
	Box *audit.Box
}

type video struct {
	ID      pipeline.ID
	Moments []*moment
}

// A moment is a flagged time of a video. A subtitle's has no frame.
type moment struct {
	At    float64
	Frame string
	Spots []spot
}

// Clock gives the time as a player shows it.
func (m *moment) Clock() string { return fmt.Sprintf("%d:%02d", int(m.At)/60, int(m.At)%60) }

func (a *article) addMedia(media []pipeline.Media, reading *markup.Reading) {
	for _, m := range media {
		if strings.HasPrefix(m.Type, "image/") {
			part := fmt.Sprintf("pictures[%d]", len(a.Pictures))
			a.Pictures = append(a.Pictures, picture{ID: m.ID, Spots: a.spots(func(f audit.Finding) bool { return f.Part == part })})
		} else {
			a.Videos = append(a.Videos, video{m.ID, a.moments(fmt.Sprintf("videos[%d]", len(a.Videos)))})
		}
	}
	if reading == nil {
		return
	}
	for _, file := range reading.Embedded {
		if file.Markup || audit.Sniff(file.Data).Class != audit.ClassPicture {
			a.SourceMatters = true
			continue
		}
		spots := a.spots(func(f audit.Finding) bool { return strings.HasPrefix(f.Part, "inline[") && f.Start == file.Start })
		a.Pictures = append(a.Pictures, picture{Inline: base64.StdEncoding.EncodeToString(file.Data), Spots: spots})
	}
}

func (a *article) spots(in func(audit.Finding) bool) (spots []spot) {
	for _, h := range a.Hits {
		for _, f := range h.all {
			if in(f) {
				spots = append(spots, spot{h, f.Box})
			}
		}
	}
	return spots
}

func (a *article) moments(part string) (moments []*moment) {
	for _, h := range a.Hits {
		for _, f := range h.all {
			if f.Part != part {
				continue
			}
			m := &moment{}
			if f.Evidence != nil {
				m.At, m.Frame = f.Evidence.At, f.Evidence.ID
			} else if f.Interval != nil {
				m.At = f.From
			}
			if i := slices.IndexFunc(moments, func(o *moment) bool { return o.At == m.At && o.Frame == m.Frame }); i >= 0 {
				m = moments[i]
			} else {
				moments = append(moments, m)
			}
			m.Spots = append(m.Spots, spot{h, f.Box})
		}
	}
	slices.SortStableFunc(moments, func(a, b *moment) int { return cmp.Compare(a.At, b.At) })
	return moments
}

func (c *console) showMedia(r *request) error {
	id, err := r.id("id")
	if err != nil {
		return err
	}
	return r.sendUpload(c.Pipeline.OpenMedia(r.Context(), id))
}

func (c *console) showEvidence(r *request) error {
	id, err := r.id("id")
	if err != nil {
		return err
	}
	return r.sendUpload(c.Pipeline.OpenEvidence(r.Context(), id, r.PathValue("frame")))
}

// uploadPolicy keeps a file that is opened on its own from running anything.
const uploadPolicy = "default-src 'none'; img-src 'self'; media-src 'self'; style-src 'unsafe-inline'; frame-ancestors 'none'; sandbox"

func (r *request) sendUpload(file pipeline.File, err error) error {
	if err != nil {
		return err
	}
	defer file.Close()
	r.w.Header().Set("Content-Type", file.Type)
	r.w.Header().Set("Content-Security-Policy", uploadPolicy)
	http.ServeContent(r.w, r.Request, "", time.Time{}, file.ReadSeekCloser)
	return nil
}
