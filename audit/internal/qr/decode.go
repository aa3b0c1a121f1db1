package qr

import (
	"github.com/makiuchi-d/gozxing"
	"github.com/makiuchi-d/gozxing/common"
	"github.com/makiuchi-d/gozxing/qrcode/decoder"
	"golang.org/x/text/encoding"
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
		if result := decodeModules(modules(), nil); result != nil {
			return readings(result, modules)
		}
	}
	return nil
}

// decodeModules returns nil for what is no valid code. A charset, if not nil,
// is that of the bytes for which the code names none.
func decodeModules(modules *gozxing.BitMatrix, charset encoding.Encoding) *common.DecoderResult {
	defer func() { _ = recover() }() // these are strangers' bits, and must not stop the process
	hints := map[gozxing.DecodeHintType]any{}
	if charset != nil {
		hints[gozxing.DecodeHintType_CHARACTER_SET] = charset
	}
	result, err := decoder.NewDecoder().Decode(modules, hints)
	if err != nil {
		return nil
	}
	return result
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
