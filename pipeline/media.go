package pipeline

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
)

// Media is an uploaded picture or video. Its bytes never change.
type Media struct {
	ID     ID     `json:"id"`
	Type   string `json:"type"` // such as "image/png"
	Size   int64  `json:"size"`
	SHA256 string `json:"sha256"` // of the file as it is kept, without its metadata

	// From is the key or URL under which an item had the file copied; see [Imports].
	From string `json:"from,omitempty"`
}

func (m *Media) columns() []any { return []any{&m.ID, &m.Type, &m.Size, &m.SHA256} }

func (m Media) isVideo() bool { return strings.HasPrefix(m.Type, "video/") }

// source is how a body refers to m.
func (m Media) source() string { return cmp.Or(m.From, "media:"+m.ID.String()) }

func errNoUpload(id ID) error { return invalid("media %s was never uploaded, or has been deleted", id) }

func (p *Pipeline) loadMedia(ctx context.Context, id ID) (Media, error) {
	m, err := queryOne[Media](ctx, p.sql, "SELECT id, type, size, digest FROM media WHERE id = ?", id)
	if err != nil {
		return m, fmt.Errorf("media %s: %w", id, err)
	}
	return m, nil
}

// findMedia looks up the files that a submission names, each once.
func (p *Pipeline) findMedia(ctx context.Context, ids []ID) ([]Media, error) {
	found := []Media{}
	for i, id := range ids {
		if slices.Contains(ids[:i], id) {
			continue
		}
		m, err := p.loadMedia(ctx, id)
		if errors.Is(err, ErrNotFound) {
			return nil, errNoUpload(id)
		}
		if err != nil {
			return nil, err
		}
		found = append(found, m)
	}
	return found, nil
}

// A File is an open page, picture or video.
type File struct {
	io.ReadSeekCloser
	Type    string // for Content-Type
	Version string // changes whenever the content may have; fit for an ETag
}

// OpenMedia opens any upload, approved or not. It is for reviewers, never for readers.
func (p *Pipeline) OpenMedia(ctx context.Context, id ID) (File, error) {
	m, err := p.loadMedia(ctx, id)
	if err != nil {
		return File{}, err
	}
	content, err := p.openUpload(ctx, id)
	return File{content, m.Type, m.SHA256}, err
}

func (p *Pipeline) openUpload(ctx context.Context, id ID) (io.ReadSeekCloser, error) {
	key, err := p.mediaKey(ctx, id)
	if err != nil {
		return nil, err
	}
	return p.config.Objects.Open(ctx, key)
}

// same also holds for two copies of one imported file, whose IDs differ.
func (m Media) same(n Media) bool { return m.source() == n.source() && m.SHA256 == n.SHA256 }
