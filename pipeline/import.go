package pipeline

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/url"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// A server refuses longer names in a way that looks like an outage.
const (
	maxKey     = 768 // bytes, which leaves room for a prefix in S3's 1,024
	maxSegment = 255 // MinIO's limit between slashes
)

// Imports lets a submission name files that the site already stores. They are
// copied as by [Pipeline.Upload], and no URL is ever fetched.
type Imports struct {
	Source Source

	// URLs are the addresses under which the site serves the root of Source,
	// such as "https://cdn.example.com/uploads/".
	URLs []string
}

// A Source is the site's own store of files. Any [Objects] is one.
type Source interface {
	// Open returns an [io/fs.ErrNotExist] if there is no such file.
	Open(ctx context.Context, key string) (io.ReadSeekCloser, error)
}

// key returns the key that a name stands for: itself, or the rest of a URL.
func (im Imports) key(name string) (string, error) {
	if im.Source == nil {
		return "", invalid("media_from needs a bucket to read, and none is configured")
	}
	key := name
	if strings.Contains(name, "://") {
		rest, ok := im.cutURL(name)
		if !ok {
			return "", invalid("%.200q is under none of the configured media URLs, and no other is fetched", name)
		}
		key, _ = url.PathUnescape(rest) // empty, and so refused, if it is malformed
	}
	if len(key) > maxKey || slices.ContainsFunc(strings.Split(key, "/"), badSegment) {
		return "", invalid("%.200q does not name a file under the configured prefix", name)
	}
	return key, nil
}

// badSegment is true of anything that some store could read as a step out of a folder.
func badSegment(s string) bool {
	return strings.Trim(strings.TrimSpace(s), ".") == "" || len(s) > maxSegment || !utf8.ValidString(s) ||
		strings.Contains(s, `\`) || strings.ContainsFunc(s, unicode.IsControl)
}

// cutURL returns the path after a configured address. A query, such as a CDN's
// signature or size, is no part of a key.
func (im Imports) cutURL(address string) (string, bool) {
	if end := strings.IndexAny(address, "?#"); end >= 0 {
		address = address[:end]
	}
	for _, base := range im.URLs {
		if rest, ok := strings.CutPrefix(address, strings.TrimSuffix(base, "/")+"/"); ok {
			return rest, true
		}
	}
	return "", false
}

// embedded returns the addresses in c's body that stand for files of the source.
func (im Imports) embedded(c *Content) []string {
	if !slices.ContainsFunc(im.URLs, func(base string) bool { return strings.Contains(c.Body, strings.TrimSuffix(base, "/")) }) {
		return nil // which spares most bodies a rendering
	}
	doc, _ := c.render(0) // the audit reports a body that cannot be rendered
	var found []string
	for _, address := range doc.Foreign {
		address = strings.TrimSpace(address)
		if _, ok := im.cutURL(address); ok {
			found = append(found, address)
		}
	}
	return found
}

// errRepeat spares a repeated submission the copying of its files.
var errRepeat = errors.New("submitted before")

// gatherMedia gives c its uploads, and copies of the files that are named or
// that its body embeds. An embedded file that is missing or unusable stays
// foreign, for a person to look at: the author, not the caller, wrote its address.
func (p *Pipeline) gatherMedia(ctx context.Context, c *Content, uploads []ID, named []string, once fingerprint) (err error) {
	if c.Media, err = p.findMedia(ctx, uploads); err != nil {
		return err
	}
	embedded := p.config.Imports.embedded(c)
	if len(named)+len(embedded) == 0 {
		return nil
	}
	if earlier, err := once.lookUp(ctx, p.sql); err != nil || earlier != 0 {
		return cmp.Or(err, errRepeat)
	}
	for i, name := range slices.Concat(named, embedded[:min(len(embedded), maxMedia-len(c.Media)-len(named))]) {
		if slices.ContainsFunc(c.Media, func(m Media) bool { return m.From == name }) {
			continue
		}
		m, err := p.importFile(ctx, name)
		unusable := errors.Is(err, ErrInvalid) || errors.Is(err, ErrUnsupported) || errors.Is(err, ErrTooLarge)
		switch {
		case err == nil:
			c.Media = append(slices.Clip(c.Media), m)
		case i < len(named) || !unusable:
			return err
		}
	}
	return nil
}

func (p *Pipeline) importFile(ctx context.Context, name string) (Media, error) {
	key, err := p.config.Imports.key(name)
	if err != nil {
		return Media{}, err
	}
	file, err := p.config.Imports.Source.Open(ctx, key)
	if errors.Is(err, fs.ErrNotExist) {
		return Media{}, invalid("there is no file %.200q in the media bucket", key)
	}
	if err != nil {
		p.config.Logger.Error("the media bucket cannot be read", "key", key, "error", err)
		return Media{}, fmt.Errorf("%w: the media bucket cannot be read; the server's log has the cause", ErrUnavailable)
	}
	defer file.Close()
	m, err := p.Upload(ctx, file)
	if err != nil {
		return Media{}, fmt.Errorf("%.200q: %w", name, err)
	}
	m.From = name
	return m, nil
}
