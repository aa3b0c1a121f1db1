//go:build cgo && unix

package ocr_test

import (
	"bytes"
	"errors"
	"fmt"
	"image"
	"image/color"
	"image/draw"
	"image/gif"
	"os"
	"os/exec"
	"slices"
	"testing"

	"github.com/disintegration/imaging"
	"golang.org/x/image/font"
	"golang.org/x/image/font/gofont/goregular"
	"golang.org/x/image/font/opentype"
	"golang.org/x/image/math/fixed"

	"github.com/moderation/moderation/audit"
	"github.com/moderation/moderation/ocr"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// poster returns a picture that says "best casino here", and where "casino" is.
func poster(ink, paper color.Color) (*image.NRGBA, image.Rectangle) {
	picture := imaging.New(480, 200, paper)
	face := must(opentype.NewFace(must(opentype.Parse(goregular.TTF)), &opentype.FaceOptions{Size: 40, DPI: 72}))
	pen := font.Drawer{Dst: picture, Src: image.NewUniform(ink), Face: face, Dot: fixed.P(40, 80)}
	pen.DrawString("best ")
	b, _ := pen.BoundString("casino")
	pen.DrawString("casino here")
	return picture, image.Rect(b.Min.X.Round(), b.Min.Y.Round(), b.Max.X.Round(), b.Max.Y.Round())
}

func encode(t *testing.T, picture image.Image, format imaging.Format) []byte {
	t.Helper()
	var file bytes.Buffer
	if err := imaging.Encode(&file, picture, format); err != nil {
		t.Fatal(err)
	}
	return file.Bytes()
}

func withOrientation(jpeg []byte, orientation byte) []byte {
	const start = "\xff\xe1\x00\x22Exif\x00\x00MM\x00\x2a\x00\x00\x00\x08\x00\x01\x01\x12\x00\x03\x00\x00\x00\x01\x00"
	return slices.Concat(jpeg[:2], []byte(start), []byte{orientation, 0, 0, 0, 0, 0, 0}, jpeg[2:])
}

func TestAWordIsFoundOnceAndInItsPlace(t *testing.T) {
	pool := must(ocr.New(ocr.Config{Engine: ocr.Tesseract}))
	defer pool.Close()
	moderator := must(audit.New(audit.Config{OCR: pool}))
	plain, place := poster(color.Black, color.White)
	check := func(name string, file func(t *testing.T) []byte) {
		t.Run(name, func(t *testing.T) {
			result, err := moderator.AuditImage(t.Context(), "", audit.Bytes(file(t)))
			if err != nil || len(result.Findings) != 1 || result.Findings[0].Entry != "casino" {
				t.Fatalf("findings = %+v, %v; want casino, once", result.Findings, err)
			}
			b := result.Findings[0].Box
			if box := image.Rect(b.X, b.Y, b.X+b.Width, b.Y+b.Height); !place.Inset(3).In(box) || !box.In(place.Inset(-12)) {
				t.Errorf("box = %v; want about %v", box, place)
			}
		})
	}

	for _, format := range []imaging.Format{imaging.JPEG, imaging.PNG, imaging.GIF, imaging.BMP} {
		check(format.String(), func(t *testing.T) []byte { return encode(t, plain, format) })
	}
	check("WebP", func(t *testing.T) []byte {
		if _, err := exec.LookPath("ffmpeg"); err != nil && os.Getenv("CI") != "true" {
			t.Skip("needs ffmpeg")
		}
		ffmpeg := exec.Command("ffmpeg", "-i", "pipe:", "-c:v", "libwebp", "-f", "image2pipe", "pipe:")
		ffmpeg.Stdin = bytes.NewReader(encode(t, plain, imaging.PNG))
		return must(ffmpeg.Output())
	})
	for i, store := range []func(image.Image) *image.NRGBA{
		imaging.Clone, imaging.FlipH, imaging.Rotate180, imaging.FlipV,
		imaging.Transpose, imaging.Rotate90, imaging.Transverse, imaging.Rotate270,
	} {
		check(fmt.Sprint("orientation ", i+1), func(t *testing.T) []byte {
			return withOrientation(encode(t, store(plain), imaging.JPEG), byte(i+1))
		})
	}
	for name, ink := range map[string]color.Color{"white": color.White, "black": color.Black, "grey": color.Gray{Y: 128}} {
		check(name+" on transparency", func(t *testing.T) []byte {
			picture, _ := poster(ink, color.Transparent)
			return encode(t, picture, imaging.PNG)
		})
	}
	check("one frame of an animation", func(t *testing.T) []byte {
		palette := color.Palette{color.White, color.Black}
		empty, written := image.NewPaletted(plain.Rect, palette), image.NewPaletted(plain.Rect, palette)
		draw.Draw(written, plain.Rect, plain, image.Point{}, draw.Src)
		var file bytes.Buffer
		if err := gif.EncodeAll(&file, &gif.GIF{Image: []*image.Paletted{empty, written, empty}, Delay: make([]int, 3)}); err != nil {
			t.Fatal(err)
		}
		return file.Bytes()
	})
}

func TestBoxesAreInThePicturesCoordinates(t *testing.T) {
	pool := must(ocr.New(ocr.Config{Engine: ocr.Tesseract}))
	defer pool.Close()
	picture, place := poster(color.Black, color.White)
	lines, err := pool.Read(t.Context(), picture.SubImage(place.Inset(-8)))
	if err != nil || len(lines) == 0 || !lines[0].Words[0].Box.In(place.Inset(-8)) {
		t.Errorf("lines = %v, %v; want a word at about %v", lines, err, place)
	}
}

func TestTooLongForTesseract(t *testing.T) {
	pool := must(ocr.New(ocr.Config{Engine: ocr.Tesseract}))
	defer pool.Close()
	if _, err := pool.Read(t.Context(), image.NewGray(image.Rect(0, 0, 10, 40000))); !errors.Is(err, audit.ErrUnreadable) {
		t.Errorf("error = %v; want ErrUnreadable", err)
	}
}

func TestTextAsItComes(t *testing.T) {
	pool := must(ocr.New(ocr.Config{Engine: ocr.Tesseract}))
	defer pool.Close()
	moderator := must(audit.New(audit.Config{OCR: pool}))
	plain, place := poster(color.Black, color.White)
	outlined := imaging.New(480, 200, color.Gray{Y: 170})
	black, _ := poster(color.Black, color.Transparent)
	white, _ := poster(color.White, color.Transparent)
	for i := range 25 {
		outlined = imaging.Overlay(outlined, black, image.Pt(i%5-2, i/5-2), 1)
	}
	for name, picture := range map[string]image.Image{
		"slanted":          imaging.Rotate(plain, 12, color.White),
		"steep":            imaging.Rotate(plain, -40, color.White),
		"turned left":      imaging.Rotate90(plain),
		"turned right":     imaging.Rotate270(plain),
		"light on dark":    imaging.Invert(plain),
		"outlined":         imaging.Overlay(outlined, white, image.Point{}, 1),
		"huge":             imaging.Resize(plain, 2400, 0, imaging.Linear),
		"no ascenders":     imaging.Crop(plain, place.Inset(-8)),
		"small and far on": imaging.Paste(imaging.New(300, 9000, color.White), imaging.Resize(plain, 200, 0, imaging.Box), image.Pt(50, 8900)),
	} {
		result, err := moderator.AuditImage(t.Context(), "", audit.Bytes(encode(t, picture, imaging.BMP)))
		if err != nil || len(result.Findings) != 1 || result.Findings[0].Entry != "casino" {
			t.Errorf("%s: findings = %+v, %v; want casino, once", name, result.Findings, err)
		}
	}
}
