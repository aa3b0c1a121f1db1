package textline_test

import (
	"image"
	"image/color"
	"image/draw"
	"math/rand/v2"
	"testing"

	"github.com/disintegration/imaging"

	"github.com/moderation/moderation/ocr/internal/textline"
)

func inGrey(picture image.Image) *image.Gray {
	g := image.NewGray(picture.Bounds())
	draw.Draw(g, g.Rect, picture, g.Rect.Min, draw.Src)
	return g
}

// frames returns a picture of eight 口 in a row, in its middle.
func frames(side int, ink, paper color.Color) image.Image {
	picture := imaging.New(14*side, 14*side, paper)
	for i := range 8 {
		outer := image.Rect(0, 0, side, side).Add(image.Pt(9*side/4+i*side*6/5, 13*side/2))
		draw.Draw(picture, outer, image.NewUniform(ink), image.Point{}, draw.Src)
		draw.Draw(picture, outer.Inset(side/6), image.NewUniform(paper), image.Point{}, draw.Src)
	}
	return picture
}

func TestTheLikeliestLineIsTheText(t *testing.T) {
	for _, side := range []int{18, 70} {
		for _, angle := range []float64{0, 10, -10, 45, -45, 90} {
			for light, tones := range map[bool][2]color.Color{false: {color.Black, color.White}, true: {color.White, color.Black}} {
				picture := inGrey(imaging.Rotate(frames(side, tones[0], tones[1]), angle, tones[1]))
				lines := textline.Find(picture)
				if len(lines) == 0 {
					t.Fatalf("side %d at %v degrees: no line", side, angle)
				}
				l := lines[0]
				strip := l.Draw(textline.Forwards, textline.Isolated)
				box := strip.Locate(strip.Rect)
				offset := box.Min.Add(box.Max).Sub(picture.Rect.Max).Div(2)
				if l.Light != light || l.Column() != (angle == 90) || l.Ems() < 7 || l.Ems() > 11 || !offset.In(image.Rect(-side, -side, side, side)) {
					t.Errorf("side %d at %v degrees, light %v: light %v, column %v, %.1f ems, %v off centre", side, angle, light, l.Light, l.Column(), l.Ems(), offset)
				}
			}
		}
	}
}

func TestAnyLineCanBeDrawnInAnyWay(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	drawn := 0
	for i := range 150 {
		picture := image.NewGray(image.Rect(0, 0, 1+random.IntN(1+i), 1+random.IntN(1+i)))
		for range i {
			patch := image.Rect(0, 0, 1+random.IntN(9), 1+random.IntN(9)).Add(image.Pt(random.IntN(i)-4, random.IntN(i)-4))
			draw.Draw(picture, patch, image.White, image.Point{}, draw.Src)
		}
		for _, l := range textline.Find(picture) {
			for pose := range textline.Stacked + 1 {
				for inking := range textline.Enclosed + 1 {
					if strip := l.Draw(pose, inking); strip.Pix[0] != 0xFF || !strip.Locate(strip.Rect).Overlaps(picture.Rect) {
						t.Fatalf("picture %d: the strip has no white margin, or lies outside", i)
					}
					drawn++
				}
			}
		}
	}
	if drawn == 0 {
		t.Error("no line was found to draw")
	}
}
