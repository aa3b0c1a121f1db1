package pipeline

import (
	"context"
	"io"
)

// Objects keeps media and pages under keys such as "public/123.html". A write
// is atomic, and durable when it returns. Package objects provides two.
type Objects interface {
	Put(ctx context.Context, key string, content io.ReadSeeker, contentType string) error
	Copy(ctx context.Context, from, to, contentType string) error

	// Open returns an [io/fs.ErrNotExist] if there is no such object.
	Open(ctx context.Context, key string) (io.ReadSeekCloser, error)

	// Delete succeeds if there is no such object.
	Delete(ctx context.Context, key string) error
}

// Only what is under publicPrefix may be served without a token.
const (
	mediaPrefix  = "media/"
	publicPrefix = "public/"
)
