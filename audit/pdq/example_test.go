package pdq_test

import (
	"fmt"
	"image"
	"math/rand/v2"

	"github.com/disintegration/imaging"

	"github.com/moderation/moderation/audit/pdq"
)

func Example() {
	noise := image.NewGray(image.Rect(0, 0, 24, 24))
	_, _ = rand.NewChaCha8([32]byte{}).Read(noise.Pix)
	original := imaging.Resize(noise, 800, 600, imaging.Linear)
	hash, quality := pdq.Of(original)
	index := pdq.Index{}.With(hash)

	turned := imaging.Rotate90(imaging.Resize(original, 200, 0, imaging.Linear))
	fmt.Println(quality, len(index.Search(pdq.Variants(turned)...)))
	// Output: 100 1
}
