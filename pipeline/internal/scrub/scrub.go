// Package scrub removes from pictures and video whatever is not shown, such as
// where they were taken. It keeps the blocks that it knows to be needed and
// drops all others, and never encodes again, so no quality is lost.
package scrub

import (
	"context"
	"os"

	"github.com/moderation/moderation/internal/chunk"
)

// ErrBroken marks a file whose structure cannot be followed to its end.
var ErrBroken = chunk.ErrBroken

// File writes a clean copy of a file of the given type. A picture is held in
// memory meanwhile. For video without ffmpeg, the error is an [os/exec.ErrNotFound].
func File(ctx context.Context, from, to, mime string) error {
	clean, ok := pictures[mime]
	if !ok {
		return video(ctx, from, to, mime)
	}
	data, err := os.ReadFile(from)
	if err != nil {
		return err
	}
	if data, err = clean(data); err != nil {
		return err
	}
	return os.WriteFile(to, data, 0o600)
}
