package picture

import (
	"fmt"

	"github.com/moderation/moderation/internal/chunk"
)

// maxScans is several times what encoders write. The decoder cannot be
// cancelled, and goes over the whole picture for a scan of a few bytes.
const maxScans = 64

func checkScans(data []byte) ([]patch, error) {
	scans := 0
	for c, err := range chunk.JPEG(data) {
		if err != nil {
			return nil, errCut
		}
		if c.Name == chunk.JPEGScan {
			scans++
		}
	}
	if scans > maxScans {
		return nil, fmt.Errorf("the JPEG has %d scans; the limit is %d", scans, maxScans)
	}
	return nil, nil
}
