package ppocr

import (
	"image"
	"math"
	"testing"

	"pgregory.net/rapid"
)

func TestEncloseHoldsEveryPoint(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var points []vector
		for _, n := range rapid.SliceOfN(rapid.IntRange(0, 2499), 1, 20).Draw(t, "pixels") {
			x, y := float64(n%50), float64(n/50)
			points = append(points, vector{x, y}, vector{x + 1, y}, vector{x, y + 1}, vector{x + 1, y + 1})
		}
		s := enclose(points)
		if level := project(points, vector{1, 0}); s.width*s.height > level.width*level.height || s.along.x < math.Abs(s.along.y) {
			t.Fatalf("%+v is larger than %+v, or does not run to the right", s, level)
		}
		s.width, s.height = s.width+1e-6, s.height+1e-6
		for _, p := range points {
			if !s.contains(p) {
				t.Fatalf("%v is outside %+v", p, s)
			}
		}
	})
}

// redIsText is a detector that knows the largest input it was given.
type redIsText struct{ largest int }

func (n *redIsText) Run(planes []float32, size image.Point, output []float32, _ ...int64) error {
	n.largest = max(n.largest, size.X, size.Y)
	for i, red := range planes[2*len(output):] {
		output[i] = min(max(red, 0), 1)
	}
	return nil
}

func TestTilesCoverAPictureOnce(t *testing.T) {
	for _, size := range []image.Point{{40, 40}, {961, 990}, {1700, 50}, {100, 2600}} {
		picture := image.NewRGBA(image.Rectangle{Max: size}.Add(image.Pt(7, -9)))
		isRed := func(x, y int) bool { return (x/3+y/5)%2 == 0 }
		for i := range size.X * size.Y {
			if isRed(i%size.X, i/size.X) {
				picture.Pix[4*i] = math.MaxUint8
			}
		}
		network := new(redIsText)
		heat, err := (&detector{network: network}).heatMap(picture, 1)
		if err != nil || network.largest > tile {
			t.Fatalf("%v: a tile of %d pixels, %v", size, network.largest, err)
		}
		for y := range size.Y - thinnest {
			for x, value := range heat.row(y)[:size.X-thinnest] {
				if isRed(x, y) != (value >= hot) {
					t.Fatalf("%v: the heat at %d,%d is %d", size, x, y, value)
				}
			}
		}
	}
}

func TestSpliceKeepsACharacterThatWindowsPlaceApart(t *testing.T) {
	steps := func(text string) (steps []guess) {
		for _, r := range text {
			if r == '.' {
				r = none
			}
			steps = append(steps, guess{character: r, confidence: 1})
		}
		return steps
	}
	for _, c := range [][2]string{{"a..." + "...b....", "....b...c"}, {"a..." + "....b...", "...b....c"}} {
		line := newReading(strip{along: vector{1, 0}, width: 90, height: 10}, splice(steps(c[0]), steps(c[1]), 4))
		if words := line.words(image.Rectangle{}); len(words) != 1 || words[0].Text != "abc" {
			t.Errorf("%q gave %v; want abc", c, words)
		}
	}
}

func TestOnlyDoubtBetweenDifferentCharactersCounts(t *testing.T) {
	a := newAlphabet("发\n發\n友")
	for want, chances := range map[float64][]float32{1: {0.25, 0.5, 0.25, 0, 0}, 0.625: {0, 0.625, 0, 0.375, 0}} {
		if got := a.choose(chances); got != (guess{character: '发', confidence: want}) {
			t.Errorf("%v gave %c at %v; want 发 at %v", chances, got.character, got.confidence, want)
		}
	}
}
