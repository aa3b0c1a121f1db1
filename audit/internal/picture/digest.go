package picture

import (
	"crypto/sha256"
	"fmt"
	"image"
	"image/draw"
)

// Digest identifies a view by its bounds and its pixels.
func Digest(view image.Image) [sha256.Size]byte {
	hash, bounds := sha256.New(), view.Bounds()
	fmt.Fprintf(hash, "%T %v\n", view, bounds)
	rows := func(pixels []byte, stride, pixelBytes int) {
		for y := range bounds.Dy() {
			hash.Write(pixels[y*stride:][:pixelBytes*bounds.Dx()])
		}
	}
	switch v := view.(type) {
	case *image.Gray:
		rows(v.Pix, v.Stride, 1)
	case *image.RGBA:
		rows(v.Pix, v.Stride, 4)
	case *image.NRGBA:
		rows(v.Pix, v.Stride, 4)
	case *image.YCbCr:
		rows(v.Y, v.YStride, 1)
		fmt.Fprintln(hash, v.SubsampleRatio, v.CStride)
		hash.Write(v.Cb)
		hash.Write(v.Cr)
	default:
		row := image.NewRGBA(image.Rect(0, 0, bounds.Dx(), 1))
		for y := bounds.Min.Y; y < bounds.Max.Y; y++ {
			draw.Draw(row, row.Rect, view, image.Pt(bounds.Min.X, y), draw.Src)
			hash.Write(row.Pix)
		}
	}
	return [sha256.Size]byte(hash.Sum(nil))
}
