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

	"github.com/disintegration/imaging"
	"golang.org/x/image/bmp"
	"golang.org/x/image/webp"
)

// MaxPixels is the size of the largest picture that is decoded.
const MaxPixels = 65_000_000

type format struct {
	config func(io.Reader) (image.Config, error)
	split  func(data []byte) ([]patch, error) // returns no patches for a still picture
}

var formats = map[string]format{
	"image/jpeg": {config: jpeg.DecodeConfig},
	"image/bmp":  {config: bmp.DecodeConfig},
	"image/gif":  {gif.DecodeConfig, splitGIF},
	"image/png":  {png.DecodeConfig, splitPNG},
	"image/apng": {png.DecodeConfig, splitPNG},
	"image/webp": {webp.DecodeConfig, splitWebP},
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
		var flat *image.RGBA
		err := h.frames(data, func(frame image.Image) bool {
			if o, ok := frame.(interface{ Opaque() bool }); ok && o.Opaque() {
				return yield(frame, nil)
			}
			if flat == nil || flat.Rect != frame.Bounds() {
				flat = image.NewRGBA(frame.Bounds())
			}
			for _, background := range []color.Color{color.White, color.Black} {
				draw.Draw(flat, flat.Rect, image.NewUniform(background), image.Point{}, draw.Src)
				draw.Draw(flat, flat.Rect, frame, flat.Rect.Min, draw.Over)
				if !yield(flat, nil) {
					return false
				}
			}
			return true
		})
		if err != nil {
			yield(nil, err)
		}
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
	if picture, err = imaging.Decode(bytes.NewReader(data), imaging.AutoOrientation(true)); err != nil {
		return nil, broken(err)
	}
	return picture, nil
}

func broken(cause error) error { return fmt.Errorf("the picture is broken: %w", cause) }
