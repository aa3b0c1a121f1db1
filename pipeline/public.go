package pipeline

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"strings"
)

// An item's public files lie side by side, as ITEM.html and ITEM-MEDIA.jpg, so
// a page links to its media by name alone and works under any address.

// CacheControl is for public files. Browsers ask each time, and a CDN after 60
// seconds, which bounds how long a takedown takes to reach its readers.
const CacheControl = "public, max-age=0, s-maxage=60, must-revalidate"

const pageType = "text/html; charset=utf-8"

// extensions lists the media that can be uploaded.
var extensions = map[string]string{
	"image/jpeg": ".jpg", "image/png": ".png", "image/apng": ".apng", "image/gif": ".gif", "image/webp": ".webp", "image/bmp": ".bmp",
	"video/mp4": ".mp4", "video/x-m4v": ".m4v", "video/quicktime": ".mov", "video/3gpp": ".3gp", "video/webm": ".webm",
	"video/matroska": ".mkv", "video/x-msvideo": ".avi", "video/x-flv": ".flv", "video/x-ms-asf": ".wmv",
	"video/mpeg": ".mpg", "video/ogg": ".ogv",
}

func pageName(item ID) string { return item.String() + ".html" }

func (m Media) publicName(item ID) string {
	return item.String() + "-" + m.ID.String() + extensions[m.Type]
}

// parsePublicName returns the item and the type of a file that could be public.
func parsePublicName(name string) (item ID, contentType string, ok bool) {
	stem, suffix, isMedia := strings.Cut(strings.TrimSuffix(name, path.Ext(name)), "-")
	if item.UnmarshalText([]byte(stem)) != nil {
		return 0, "", false
	}
	var m Media
	if !isMedia || m.ID.UnmarshalText([]byte(suffix)) != nil {
		return item, pageType, name == pageName(item)
	}
	for m.Type = range extensions {
		if name == m.publicName(item) {
			return item, m.Type, true
		}
	}
	return 0, "", false
}

// OpenPublic opens a page or one of its media for any reader, by the name that
// follows [Config.PagesURL]. Unless the item is published, it is [ErrNotFound].
func (p *Pipeline) OpenPublic(ctx context.Context, name string) (File, error) {
	id, contentType, ok := parsePublicName(name)
	if !ok {
		return File{}, ErrNotFound
	}
	row, err := loadItem(ctx, p.sql, id)
	if err != nil {
		return File{}, err
	}
	if row.state() != Published {
		return File{}, ErrNotFound
	}
	content, err := p.config.Objects.Open(ctx, publicPrefix+name)
	if errors.Is(err, fs.ErrNotExist) {
		err = ErrNotFound
	}
	return File{content, contentType, fmt.Sprint(row.version)}, err
}
