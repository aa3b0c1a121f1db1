package qr

import (
	"github.com/makiuchi-d/gozxing"
	"github.com/makiuchi-d/gozxing/qrcode/decoder"
)

// decode tells dark modules from light ones in several ways, until error
// correction accepts the result.
func decode(inks []float32, size int) []string {
	near, wide := blur(inks, size, 1), blur(inks, size, 4)
	// Blur mixes a module with its neighbours; sharpening takes them out again.
	for _, sharpening := range [...]float32{0.7, 0, 2.5} {
		modules := func() *gozxing.BitMatrix {
			bits, _ := gozxing.NewSquareBitMatrix(size) // fails only below 1
			for i, ink := range inks {
				if ink+sharpening*(ink-near[i]) > wide[i] {
					bits.Set(i%size, i/size)
				}
			}
			return bits
		}
		if result, err := decoder.NewDecoder().Decode(modules(), nil); err == nil {
			return readings(result, modules)
		}
	}
	return nil
}

// blur returns the mean of the square around each module.
func blur(inks []float32, size, radius int) []float32 {
	for range 2 { // each pass averages along rows, and transposes
		means := make([]float32, len(inks))
		for y := range size {
			row := inks[y*size:][:size]
			for x := range row {
				window := row[max(x-radius, 0):min(x+radius+1, size)]
				var sum float32
				for _, ink := range window {
					sum += ink
				}
				means[x*size+y] = sum / float32(len(window))
			}
		}
		inks = means
	}
	return inks
}
