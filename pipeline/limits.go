package pipeline

import (
	"fmt"
	"strings"
	"unicode/utf8"
)

// Input past these limits is an [ErrTooLarge].
const (
	MaxBodyBytes    = 1 << 20
	MaxPictureBytes = 50 << 20
	MaxVideoBytes   = 2 << 30
)

const (
	maxMedia    = 100 // files in one item
	maxName     = 255 // bytes, as are the rest
	maxTitle    = 2 << 10
	maxReason   = 4 << 10
	maxMetadata = 16 << 10
)

func checkText(name, text string, limit int) error {
	switch {
	case len(text) > limit:
		return fmt.Errorf("%w: %s has %d bytes; the limit is %d", ErrTooLarge, name, len(text), limit)
	case !utf8.ValidString(text):
		return invalid("%s is not UTF-8", name)
	case strings.IndexByte(text, 0) >= 0:
		return invalid("%s has a NUL character", name)
	}
	return nil
}

// clip shortens text that we did not write to a limit in bytes.
func clip(text string, limit int) string {
	return strings.ToValidUTF8(text[:min(len(text), limit)], "")
}
