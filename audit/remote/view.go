package remote

import (
	"bytes"
	"context"
	"encoding/base64"
	"fmt"
	"image"
	"image/jpeg"

	"github.com/disintegration/imaging"

	"github.com/moderation/moderation/audit"
)

const (
	maxSide  = 2048 // pixels; even as noise, such a JPEG is far below the API's 20 MB
	maxTiles = 64
)

type imageInput struct {
	Type     string `json:"type"`
	ImageURL struct {
		URL string `json:"url"`
	} `json:"image_url"`
}

// auditView sends pixels encoded afresh, so a file's metadata never leaves.
// A request has one picture, because the API gives one result for all its parts.
func (e *endpoint) auditView(ctx context.Context, view image.Image) (audit.Report, error) {
	all := tiles(view.Bounds())
	if len(all) > maxTiles {
		return audit.Report{}, fmt.Errorf("%w: the picture is too long for the remote auditor: it makes %d tiles, and the limit is %d",
			audit.ErrUnreadable, len(all), maxTiles)
	}
	report := audit.Report{Checks: []string{"remote-image:" + e.Model}}
	for _, tile := range all {
		input, err := encode(view, tile)
		if err != nil {
			return audit.Report{}, err
		}
		results, err := moderate(ctx, e, []imageInput{input})
		if err != nil {
			return audit.Report{}, err
		}
		var place audit.Finding
		if len(all) > 1 {
			place.Box = &audit.Box{X: tile.Min.X, Y: tile.Min.Y, Width: tile.Dx(), Height: tile.Dy()}
		}
		report.Findings = append(report.Findings, results[0].findings(place)...)
	}
	return report, nil
}

// tiles cuts a long picture, such as a screenshot of a whole page, into
// overlapping parts: shrunk as one, it would show nothing.
func tiles(whole image.Rectangle) []image.Rectangle {
	length := max(maxSide, 3*min(whole.Dx(), whole.Dy()))
	step := image.Pt(0, length-length/8)
	if whole.Dx() > whole.Dy() {
		step.X, step.Y = step.Y, 0
	}
	var all []image.Rectangle
	for tile := image.Rect(0, 0, length, length).Add(whole.Min); ; tile = tile.Add(step) {
		all = append(all, tile.Intersect(whole))
		if whole.Max.X <= tile.Max.X && whole.Max.Y <= tile.Max.Y {
			return all
		}
	}
}

func encode(view image.Image, tile image.Rectangle) (imageInput, error) {
	if tile != view.Bounds() {
		view = imaging.Crop(view, tile)
	}
	if max(tile.Dx(), tile.Dy()) > maxSide {
		view = imaging.Fit(view, maxSide, maxSide, imaging.Box)
	}
	var file bytes.Buffer
	err := jpeg.Encode(&file, view, &jpeg.Options{Quality: 85})
	input := imageInput{Type: "image_url"}
	input.ImageURL.URL = "data:image/jpeg;base64," + base64.StdEncoding.EncodeToString(file.Bytes())
	return input, err
}
