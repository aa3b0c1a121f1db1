package audit

import (
	"bytes"
	"image/jpeg"

	"github.com/moderation/moderation/audit/internal/footage"
)

const (
	evidenceSide  = 960 // pixels
	evidenceBytes = 4 << 20
)

// Evidence is the frame of a video in which a finding was seen best.
// Findings in the same frame share it.
type Evidence struct {
	At float64 `json:"at"`           // in seconds
	ID string  `json:"id,omitempty"` // set by whoever stores the frame, as package pipeline does

	// JPEG is the whole upright frame, shrunk if a side is over 960 pixels.
	JPEG []byte `json:"-"`
}

// An album keeps the evidence of one video. Once it is full it takes a frame
// only for a finding that is the worst of its category so far.
type album struct {
	bytes int
	worst map[string]float64
	last  *Evidence
}

func (a *album) keep(s footage.Sample, f Finding) (*Evidence, error) {
	if a.bytes >= evidenceBytes && f.Score <= a.worst[f.Category] {
		return nil, nil
	}
	a.worst[f.Category] = max(a.worst[f.Category], f.Score)
	if a.last == nil || a.last.At != s.Time {
		var file bytes.Buffer
		if err := jpeg.Encode(&file, s.Picture(evidenceSide), nil); err != nil {
			return nil, err
		}
		a.last = &Evidence{At: s.Time, JPEG: bytes.Clone(file.Bytes())}
		a.bytes += file.Len()
	}
	return a.last, nil
}
