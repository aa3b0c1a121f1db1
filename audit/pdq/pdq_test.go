package pdq

import (
	"image"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/disintegration/imaging"
)

// clouds is a picture with detail at all of the hash's frequencies.
func clouds(seed uint64, width, height int) *image.NRGBA {
	noise := image.NewGray(image.Rect(0, 0, 24, 24))
	_, _ = rand.NewChaCha8([32]byte{byte(seed)}).Read(noise.Pix)
	return imaging.Resize(noise, width, height, imaging.CatmullRom)
}

// byTheBook hashes as the specification words it: blur every pixel, then sample.
func byTheBook(picture *image.NRGBA) (h Hash) {
	width, height := picture.Rect.Dx(), picture.Rect.Dy()
	luma := make([]float64, width*height)
	for i := range luma {
		luma[i] = float64(picture.Pix[4*i])
	}
	for w, h, pass := width, height, 0; pass < 4; w, h, pass = h, w, pass+1 {
		window, blurred := (w+127)/128, make([]float64, len(luma))
		for i := range luma {
			x, y, end := i%w, i/w, i%w+(window+2)/2
			box := luma[y*w+max(end-window, 0) : y*w+min(end, w)]
			for _, v := range box {
				blurred[x*h+y] += v / float64(len(box))
			}
		}
		luma = blurred
	}
	var dct [256]float64
	for bit := range dct {
		for i := range 64 * 64 {
			x, y := float64(i%64)+0.5, float64(i/64)+0.5
			dct[bit] += luma[int(y*float64(height)/64)*width+int(x*float64(width)/64)] *
				math.Cos(math.Pi*x*float64(bit%16+1)/64) * math.Cos(math.Pi*y*float64(bit/16+1)/64)
		}
	}
	median := slices.Sorted(slices.Values(dct[:]))[127]
	for bit, v := range dct {
		if v > median {
			h[bit/64] |= 1 << (bit % 64)
		}
	}
	return h
}

func TestHashFollowsTheSpecification(t *testing.T) {
	for i, size := range []image.Point{{34, 42}, {64, 64}, {256, 256}, {481, 321}, {130, 900}} {
		picture := clouds(uint64(i), size.X, size.Y)
		got, quality := Of(picture)
		if d := got.Distance(byTheBook(picture)); d > 2 || quality != 100 {
			t.Errorf("%v: %d bits out, with the quality %d", size, d, quality)
		}
	}
}

func TestVariantsAreTheHashesOfTurnedPictures(t *testing.T) {
	picture := clouds(1, 256, 200)
	variants := Variants(picture)
	for i, turn := range []func(image.Image) *image.NRGBA{imaging.Clone, imaging.Rotate90, imaging.Rotate180,
		imaging.Rotate270, imaging.FlipH, imaging.FlipV, imaging.Transpose, imaging.Transverse} {
		turned, _ := Of(turn(picture))
		if m := (Index{}).With(turned).Search(variants...); len(m) != 1 || m[0].Distance > 2 {
			t.Errorf("turn %d: %v", i, m)
		}
	}
	other, _ := Of(clouds(2, 256, 200))
	if m := (Index{}).With(other).Search(variants...); len(m) > 0 {
		t.Errorf("another picture matches: %v", m)
	}
}

func TestPlainPicturesHaveNoVariants(t *testing.T) {
	for _, picture := range []image.Image{image.NewGray(image.Rect(0, 0, 99, 99)), clouds(1, 4, 300)} {
		if _, quality := Of(picture); quality != 0 || Variants(picture) != nil {
			t.Errorf("%v has the quality %d", picture.Bounds(), quality)
		}
	}
}

func TestParse(t *testing.T) {
	text := "a" + strings.Repeat("0", 62) + "1"
	if h, err := Parse(strings.ToUpper(text)); err != nil || h != (Hash{1, 0, 0, 0xA << 60}) || h.String() != text {
		t.Errorf("got %v, %v", h, err)
	}
	for _, bad := range []string{"", text[1:], text + "00", "g" + text[1:]} {
		if _, err := Parse(bad); err == nil {
			t.Errorf("%q was accepted", bad)
		}
	}
}

func randomHashes(r *rand.Rand, n int) []Hash {
	hashes := make([]Hash, n)
	for i := range hashes {
		hashes[i] = Hash{r.Uint64(), r.Uint64(), r.Uint64(), r.Uint64()}
	}
	return hashes
}

func TestSearchFindsExactlyTheNearHashes(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	var index Index
	var all []Hash
	for _, n := range []int{1, 1, 5000, 5000, 30000, 0, 9000, 3, 1} {
		added := randomHashes(r, n)
		index.With(randomHashes(r, 2)...) // a fork must leave no trace
		index, all = index.With(added...), append(all, added...)
		for range 200 {
			position, flips := r.IntN(len(all)), 29+r.IntN(5)
			query := all[position]
			for i, k := range slices.Repeat(r.Perm(keys), 3)[:flips] { // spread over the keys, which is the worst case
				u := (position + i/keys) % frequencies
				bit := (k+5*u)%frequencies*frequencies + u
				query[bit/64] ^= 1 << (bit % 64)
			}
			var want []Match
			if flips <= MaxDistance {
				want = []Match{{position, all[position], flips}}
			}
			if got := index.Search(query, query); !slices.Equal(got, want) {
				t.Fatalf("among %d: got %v, want %v", len(all), got, want)
			}
		}
	}
}

func BenchmarkMillion(b *testing.B) {
	r := rand.New(rand.NewPCG(1, 2))
	hashes := randomHashes(r, 1_000_000)
	index := Index{}.With(hashes...)
	b.Run("search", func(b *testing.B) {
		variants := len(Variants(clouds(1, 64, 64)))
		for b.Loop() {
			index.Search(randomHashes(r, variants)...) // new each time, so the cache is cold
		}
	})
	b.Run("build", func(b *testing.B) {
		for b.Loop() {
			Index{}.With(hashes...)
		}
	})
	b.Run("add one", func(b *testing.B) {
		grown := index
		for b.Loop() {
			grown = grown.With(randomHashes(r, 1)...)
		}
	})
}

func BenchmarkVariants(b *testing.B) {
	picture := clouds(1, 1280, 720)
	for b.Loop() {
		Variants(picture)
	}
}
