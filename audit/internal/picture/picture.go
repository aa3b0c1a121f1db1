// Package picture decodes a picture file into everything a viewer could see in it.
package picture

import (
	"bufio"
	"bytes"
	"fmt"
	"image"
	"image/color"
	"image/draw"
	"image/gif"
	"image/jpeg"
	"image/png"
	"io"
	"iter"
	"strings"

	"github.com/disintegration/imaging"
	"golang.org/x/image/bmp"
	"golang.org/x/image/webp"

	"github.com/moderation/moderation/internal/exif"
)

// MaxPixels is the size of the largest picture that is decoded.
const MaxPixels = 65_000_000

type format struct {
	config func(io.Reader) (image.Config, error)
	split  func(data []byte) ([]patch, error) // returns no patches for a still picture
	exif   func(data []byte) []byte

	// Where viewers disagree, the picture is shown both ways.
	orientationDisputed, alphaDisputed bool
}

var formats = map[string]format{
	"image/jpeg": {config: jpeg.DecodeConfig, split: checkScans, exif: exif.InJPEG},
	"image/bmp":  {config: bmp.DecodeConfig, alphaDisputed: true},
	"image/gif":  {config: gif.DecodeConfig, split: splitGIF},
	"image/png":  {config: png.DecodeConfig, split: splitPNG, exif: exif.InPNG, orientationDisputed: true},
	"image/apng": {config: png.DecodeConfig, split: splitPNG, exif: exif.InPNG, orientationDisputed: true},
	"image/webp": {config: webp.DecodeConfig, split: splitWebP, exif: exif.InWebP, orientationDisputed: true},
}

// uprightTurns undo the Exif orientations other than 1, which is upright.
var uprightTurns = map[uint16]func(image.Image) *image.NRGBA{
	2: imaging.FlipH, 3: imaging.Rotate180, 4: imaging.FlipV, 5: imaging.Transpose,
	6: imaging.Rotate270, 7: imaging.Transverse, 8: imaging.Rotate90,
}

// A Header describes a picture that is within the limits.
type Header struct {
	format format
	bounds image.Rectangle
}

// ReadHeader checks a picture's type and size without decoding it.
func ReadHeader(r io.Reader, mime string) (Header, error) {
	format, ok := formats[mime]
	if !ok {
		for _, name := range []string{"HEIC", "HEIF", "AVIF"} { // what phones save, as their owners know it
			if strings.HasPrefix(mime, "image/"+strings.ToLower(name)) {
				mime = name
			}
		}
		return Header{}, fmt.Errorf("%s is not a supported picture; use JPEG, PNG, GIF, WebP or BMP", mime)
	}
	config, err := format.config(bufio.NewReader(r))
	if err != nil {
		return Header{}, broken(err)
	}
	if config.Width < 1 || config.Height < 1 || config.Width > MaxPixels/config.Height {
		return Header{}, fmt.Errorf("the picture is %d by %d pixels; the limit is %d megapixels",
			config.Width, config.Height, MaxPixels/1_000_000)
	}
	return Header{format, image.Rect(0, 0, config.Width, config.Height)}, nil
}

// Pixels returns the picture's area.
func (h Header) Pixels() int64 { return int64(h.bounds.Dx() * h.bounds.Dy()) }

// Views yields each frame in data, upright and opaque, or ends with an error. A
// frame with transparency comes twice, on white and on black, because either
// background hides text of its own colour. A view is valid until the next.
func (h Header) Views(data []byte) iter.Seq2[image.Image, error] {
	return func(yield func(image.Image, error) bool) {
		var turn func(image.Image) *image.NRGBA
		if h.format.exif != nil {
			turn = uprightTurns[exif.Orientation(h.format.exif(data))]
		}
		show := h.flattening(func(view image.Image) bool { return yield(view, nil) })
		err := h.frames(data, func(frame image.Image) bool {
			if turn == nil {
				return show(frame)
			}
			return show(turn(frame)) && (!h.format.orientationDisputed || show(frame))
		})
		if err != nil {
			yield(nil, err)
		}
	}
}

// flattening returns a function that gives show the opaque views of a frame.
func (h Header) flattening(show func(image.Image) bool) func(image.Image) bool {
	var flat *image.RGBA
	return func(frame image.Image) bool {
		if o, ok := frame.(interface{ Opaque() bool }); ok && o.Opaque() {
			return show(frame)
		}
		if flat == nil || flat.Rect != frame.Bounds() {
			flat = image.NewRGBA(frame.Bounds())
		}
		for _, background := range []color.Color{color.White, color.Black} {
			draw.Draw(flat, flat.Rect, image.NewUniform(background), image.Point{}, draw.Src)
			draw.Draw(flat, flat.Rect, frame, flat.Rect.Min, draw.Over)
			if !show(flat) {
				return false
			}
		}
		if raw, ok := frame.(*image.NRGBA); ok && h.format.alphaDisputed {
			copy(flat.Pix, raw.Pix)
			for alpha := 3; alpha < len(flat.Pix); alpha += 4 {
				flat.Pix[alpha] = 0xFF
			}
			return show(flat)
		}
		return true
	}
}

// frames calls show with each frame until it returns false.
func (h Header) frames(data []byte, show func(image.Image) bool) error {
	if h.format.split != nil {
		patches, err := h.format.split(data)
		if err != nil {
			return err
		}
		if len(patches) > 0 {
			return h.animate(patches, show)
		}
	}
	still, err := decode(data)
	if err == nil {
		show(still)
	}
	return err
}

func decode(data []byte) (picture image.Image, err error) {
	defer func() { // these are strangers' bytes, and decoders have panicked on such
		if cause := recover(); cause != nil {
			err = broken(fmt.Errorf("%v", cause))
		}
	}()
	if picture, err = imaging.Decode(bytes.NewReader(data)); err != nil {
		return nil, broken(err)
	}
	return picture, nil
}

func broken(cause error) error { return fmt.Errorf("the picture is broken: %w", cause) }
