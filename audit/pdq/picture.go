package pdq

import (
	"image"
	"math"
	"slices"

	"github.com/moderation/moderation/internal/grey"
)

const (
	side        = 64 // of a thumbnail
	frequencies = 16
	minSide     = 5 // of a picture that has a hash
)

type (
	thumbnail [side][side]float32
	spectrum  [frequencies][frequencies]float32
)

// Of returns the hash of an opaque picture, and its quality from 0 to 100.
func Of(picture image.Image) (hash Hash, quality int) {
	size := picture.Bounds().Size()
	if min(size.X, size.Y) < minSide {
		return Hash{}, 0
	}
	t := shrinkAcross(shrinkDown(exactLuma(picture), kernels(size.Y)), kernels(size.X))
	return t.transform().hash(), t.quality()
}

// Variants returns the hashes to look for in order to find the original of a
// picture that may have been resized, turned by right angles or mirrored.
// There are none if its quality is below [MinQuality].
//
// PDQ samples a picture off centre, by up to half a sample, depending on its
// size. That alone can move a hash by 30 bits. So the eight orientations come
// not from changing signs in one spectrum, but from sampling again: as in a
// large original, as in a small one, and as in one of this very size.
func Variants(picture image.Image) []Hash {
	g := grey.Of(picture)
	if min(g.Rect.Dx(), g.Rect.Dy()) < minSide {
		return nil
	}
	const large = 512 // from here on, PDQ's samples are as good as centred
	samplings := []func(length int) *axis{kernels, smoothKernels(0), smoothKernels(0.3)}
	for min(g.Rect.Dx(), g.Rect.Dy()) > large {
		g, samplings = grey.Halve(g), samplings[len(samplings)-2:]
	}
	var hashes []Hash
	quality := 0
	for _, sampling := range samplings {
		down, across := sampling(g.Rect.Dy()), sampling(g.Rect.Dx())
		for _, down := range []*axis{down, down.mirrored(g.Rect.Dy())} {
			rows := shrinkDown(greyLuma(g), down)
			for _, across := range []*axis{across, across.mirrored(g.Rect.Dx())} {
				t := shrinkAcross(rows, across)
				quality = max(quality, t.quality())
				hashes = t.transform().hash().appendWithTranspose(hashes)
			}
		}
	}
	if quality < MinQuality {
		return nil
	}
	return hashes
}

// quality adds up the steps between neighbours, in whole hundredths of white.
func (t *thumbnail) quality() int {
	step := func(a, b float32) int { return int(max(a-b, b-a) * 100 / 255) }
	sum := 0
	for i := range side {
		for j := range side - 1 {
			sum += step(t[i][j], t[i][j+1]) + step(t[j][i], t[j+1][i])
		}
	}
	return min(sum/90, 100)
}

var cosines = func() (c [frequencies][side]float32) {
	for f := range c {
		for x := range c[f] {
			c[f][x] = float32(math.Cos(math.Pi * float64((f+1)*(2*x+1)) / (2 * side)))
		}
	}
	return c
}()

func (t *thumbnail) transform() *spectrum {
	var s spectrum
	for u := range frequencies {
		var column [side]float32
		for y := range t {
			column[y] = dot(cosines[u][:], t[y][:])
		}
		for v := range frequencies {
			s[v][u] = dot(cosines[v][:], column[:])
		}
	}
	return &s
}

func (s *spectrum) hash() Hash {
	sorted := make([]float32, 0, frequencies*frequencies)
	for v := range s {
		sorted = append(sorted, s[v][:]...)
	}
	slices.Sort(sorted)
	median := sorted[len(sorted)/2-1]
	var h Hash
	for bit := range sorted {
		if s[bit/frequencies][bit%frequencies] > median {
			h[bit/64] |= 1 << (bit % 64)
		}
	}
	return h
}

// appendWithTranspose appends h, and the hash of its picture with rows for columns.
func (h Hash) appendWithTranspose(hashes []Hash) []Hash {
	var t Hash
	for bit := range frequencies * frequencies {
		to := bit%frequencies*frequencies + bit/frequencies
		t[to/64] |= h[bit/64] >> (bit % 64) & 1 << (to % 64)
	}
	return append(hashes, h, t)
}
