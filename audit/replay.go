package audit

import (
	"cmp"
	"context"
	"fmt"
	"image"
	"slices"
	"strings"

	"github.com/moderation/moderation/internal/grey"
)

// A Replay is a post that has been audited before, with what was found then.
type Replay struct {
	// Post has only the pictures that are to be looked at again: all or none.
	// Its videos are never looked at.
	Post

	Earlier      []Finding
	PictureCount int  // of the post as it was audited, for the pass ratio
	ReadPictures bool // by OCR; otherwise they are only compared with the bank
}

// replayers are a scene's built-in auditors, without the user's own.
type replayers struct {
	glancing, reading auditors
	blind             bool // there is no OCR, so reading is glancing
}

func newReplayers(c *Config, words *Text, reader contactReader, contacts bool, memory *readingMemory) *replayers {
	var texts []Auditor[string, Report]
	if c.Classifier != nil {
		texts = append(texts, classifying{c.Classifier})
	}
	r := &replayers{blind: c.OCR == nil}
	r.glancing = auditors{text: combine(words, reader.before(texts, contacts)), image: panel[Media]{}, post: panel[Post]{}}
	if bank := c.Bank; bank.Len() > 0 {
		r.glancing.image = &Image{viewers: panel[image.Image]{Func[image.Image, Report](
			func(ctx context.Context, view image.Image) (Report, error) { return bank.glance(ctx, grey.Of(view)) })}}
	}
	if r.reading = r.glancing; !r.blind {
		pictures := newImage(c.OCR, r.reading.text, words, memory)
		pictures.glancers = panel[image.Image]{newGlancer(r.reading.text, contacts, c.Bank)}
		r.reading.image = pictures
	}
	return r
}

// Parsed returns past with its markup read, for several moderators to share. Leave its Body alone after that.
func (past Replay) Parsed() Replay {
	if past.Format == Markdown || past.Format == HTML {
		past.reading, _ = past.Format.read(past.Body) // each audit will meet the error itself
	}
	return past
}

// Snapshot returns a moderator that keeps the rules now in force, whatever replaces them in m.
func (m *Moderator) Snapshot() *Moderator {
	frozen := new(Moderator)
	frozen.current.Store(m.current.Load())
	return frozen
}

// Verdict returns what one finding calls for in the scene, whatever its mode and pass ratio.
func (s *Scene) Verdict(f Finding) Verdict { return s.worst([]Finding{f}) }

// Replay gives the verdict that a past post would get now, at little cost. It
// calls none of your own auditors, and so no remote one. What they found
// earlier stands, as does what was found in media that is not looked at again,
// and the present thresholds judge it. No pass ratio applies to a video.
//
// So a pass means only that nothing new was found: never approve on it.
func (m *Moderator) Replay(ctx context.Context, past Replay) (Result, error) {
	e := m.current.Load()
	var r Result
	s, err := e.begin(&r, past.Scene)
	if err != nil {
		return r, err
	}
	var parts []part
	if s.Mode != Off {
		replay := e.auditorsOf(s).replay
		a := &replay.glancing
		if past.ReadPictures = past.ReadPictures && !replay.blind; past.ReadPictures {
			a = &replay.reading
		}
		past.Videos = nil
		parts, err = a.auditParts(ctx, past.Post)
		parts = past.carryOver(parts)
	}
	e.collect(&r, parts)
	if err == nil {
		s.judge(&r, parts)
	}
	return r, err
}

// carryOver adds to parts the earlier findings that this audit could not make again.
func (past *Replay) carryOver(parts []part) []part {
	for i := len(past.Pictures); i < past.PictureCount; i++ {
		parts = append(parts, part{name: fmt.Sprintf("pictures[%d]", i), medium: inPicture})
	}
	for _, f := range past.Earlier {
		if past.repeats(f) {
			continue
		}
		name := cmp.Or(f.Part, "post")
		i := slices.IndexFunc(parts, func(p part) bool { return p.name == name })
		if i < 0 {
			i, parts = len(parts), append(parts, part{name: name})
		}
		parts[i].Findings = append(slices.Clip(parts[i].Findings), f)
	}
	return parts
}

// repeats reports whether the check that made a finding is run again.
func (past *Replay) repeats(f Finding) bool {
	if !slices.Contains([]Kind{KindWord, KindCombination, KindRegexp, KindContact, KindClassifier, KindQR, KindPicture}, f.Kind) {
		return false
	}
	var seen bool
	switch name, _, _ := strings.Cut(f.Part, "["); name {
	case "videos":
	case "cover":
		seen = !past.Cover.absent()
	case "pictures":
		seen = len(past.Pictures) > 0
	case "inline":
		seen = true
	default:
		return true
	}
	return seen && (past.ReadPictures || f.Kind == KindPicture)
}
