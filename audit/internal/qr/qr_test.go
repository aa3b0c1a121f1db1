package qr

import (
	"bytes"
	"context"
	"errors"
	"image"
	"image/color"
	"image/draw"
	"image/jpeg"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/disintegration/imaging"
	"github.com/makiuchi-d/gozxing"
	"github.com/makiuchi-d/gozxing/qrcode"
	"github.com/makiuchi-d/gozxing/qrcode/encoder"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/japanese"
	"golang.org/x/text/encoding/simplifiedchinese"

	"github.com/moderation/moderation/internal/grey"
)

// printed returns a code with a pixel for each module, and a margin of two.
func printed(t testing.TB, payload, correction string) *image.NRGBA {
	t.Helper()
	code, err := qrcode.NewQRCodeWriter().Encode(payload, gozxing.BarcodeFormat_QR_CODE, 0, 0, map[gozxing.EncodeHintType]any{
		gozxing.EncodeHintType_MARGIN: 2, gozxing.EncodeHintType_ERROR_CORRECTION: correction})
	if err != nil {
		t.Fatal(err)
	}
	return imaging.Clone(code)
}

func scenery(r *rand.Rand, width, height int) *image.NRGBA {
	noise := image.NewGray(image.Rect(0, 0, width/9, height/9))
	for i := range noise.Pix {
		noise.Pix[i] = byte(r.Uint32())
	}
	return imaging.Resize(noise, width, height, imaging.Linear)
}

// A shot is a way to photograph a code.
type shot struct {
	module                   float64 // in pixels
	tilt, bend, shade        float64
	blur, noise              float64
	inverted, mirrored, logo bool
}

// take photographs a code at a random angle, and saves it as a JPEG.
func (s shot) take(t testing.TB, r *rand.Rand, payload string) *image.Gray {
	t.Helper()
	code := printed(t, payload, map[bool]string{false: "M", true: "H"}[s.logo])
	n := code.Rect.Dx()
	if s.logo {
		code = imaging.PasteCenter(code, imaging.New(n/4, n/4, color.Gray{90}))
	}
	if s.inverted {
		code = imaging.Invert(code)
	}
	if s.mirrored {
		code = imaging.FlipH(code)
	}
	width := float64(n) * s.module
	side := int(2 * width)
	photo := scenery(r, side, side)
	sin, cos := math.Sincos(r.Float64() * 2 * math.Pi)
	tiltY, tiltX := math.Sincos(r.Float64() * 2 * math.Pi)
	for i := range side * side {
		var sum float64
		for sub := range 9 {
			x, y := (float64(i%side)+float64(sub%3)/3)/width-1, (float64(i/side)+float64(sub/3)/3)/width-1
			depth := 1 + s.tilt*(x*tiltX+y*tiltY)
			u, v := (x*cos+y*sin)/depth, (y*cos-x*sin)/depth
			u, v = u+s.bend*u*u*u+0.5, v+s.bend*u*u/2+0.5
			if u < 0 || u >= 1 || v < 0 || v >= 1 {
				sum += float64(photo.Pix[4*i])
			} else {
				sum += (40 + 0.7*float64(code.NRGBAAt(int(u*float64(n)), int(v*float64(n))).R)) * (1 - s.shade*u)
			}
		}
		photo.Pix[4*i] = byte(sum / 9)
	}
	photo = imaging.Blur(photo, s.blur)
	g := image.NewGray(photo.Rect)
	for i := range g.Pix {
		g.Pix[i] = byte(min(max(float64(photo.Pix[4*i])+s.noise*r.NormFloat64(), 0), 255))
	}
	var file bytes.Buffer
	if err := jpeg.Encode(&file, g, &jpeg.Options{Quality: 70}); err != nil {
		t.Fatal(err)
	}
	saved, err := jpeg.Decode(&file)
	if err != nil {
		t.Fatal(err)
	}
	return grey.Of(saved)
}

func find(t testing.TB, picture image.Image) []Code {
	t.Helper()
	codes, err := Find(context.Background(), grey.Of(picture))
	if err != nil {
		t.Fatal(err)
	}
	return codes
}

func link(r *rand.Rand) string {
	letters := make([]byte, 1+r.IntN(12)*r.IntN(12))
	for i := range letters {
		letters[i] = byte('a' + r.IntN(26))
	}
	return "http://a.test/"[:r.IntN(15)] + string(letters)
}

func TestPhotographs(t *testing.T) {
	for name, s := range map[string]shot{
		"small":    {module: 2},
		"blurred":  {module: 3, blur: 1.2},
		"grainy":   {module: 5, noise: 25},
		"tilted":   {module: 4, tilt: 0.45},
		"bent":     {module: 4, bend: 0.45},
		"shaded":   {module: 3, shade: 0.8},
		"inverted": {module: 3, inverted: true},
		"mirrored": {module: 3, mirrored: true},
		"logo":     {module: 3, logo: true},
	} {
		t.Run(name, func(t *testing.T) {
			r := rand.New(rand.NewPCG(1, 2))
			for range 4 {
				payload := link(r)
				if codes := find(t, s.take(t, r, payload)); len(codes) != 1 || !slices.Equal(codes[0].Readings, []string{payload}) {
					t.Errorf("got %v, want %q", codes, payload)
				}
			}
		})
	}
}

func enlarged(code *image.NRGBA, times int) *image.NRGBA {
	return imaging.Resize(code, code.Rect.Dx()*times, 0, imaging.NearestNeighbor)
}

func TestSheetOfCodes(t *testing.T) {
	sheet := imaging.New(400, 400, color.White)
	want := map[string]image.Rectangle{}
	for i := range 25 {
		payload, at := string(rune('A'+i)), image.Pt(i%5*80, i/5*80)
		sheet = imaging.Paste(sheet, enlarged(printed(t, payload, "M"), 3), at)
		want[payload] = image.Rect(6, 6, 69, 69).Add(at)
	}
	codes := find(t, sheet)
	for _, c := range codes {
		if len(c.Readings) != 1 || !c.Box.In(want[c.Readings[0]].Inset(-2)) || !want[c.Readings[0]].Inset(2).In(c.Box) {
			t.Errorf("unexpected %v", c)
		}
	}
	if len(codes) != len(want) {
		t.Errorf("found %d codes of %d", len(codes), len(want))
	}
}

func TestPayloads(t *testing.T) {
	long := strings.Repeat("a long payload ", 150)
	for payload, want := range map[string][]string{
		"代开发票":                             {"代开发票"},
		long:                               {long},
		"http://a.test/%E5%8F%91%E7%A5%A8": {"http://a.test/%E5%8F%91%E7%A5%A8", "http://a.test/发票"},
	} {
		code := printed(t, payload, "L")
		flush := imaging.Crop(code, code.Rect.Inset(2))
		for _, picture := range []image.Image{enlarged(code, 2), enlarged(flush, 4), code} {
			if codes := find(t, picture); len(codes) != 1 || !slices.Equal(codes[0].Readings, want) {
				t.Errorf("%.20q at %v: got %.40v", payload, picture.Bounds(), codes)
			}
		}
	}
}

func TestUndecodableCodeIsStillFound(t *testing.T) {
	code := printed(t, strings.Repeat("covered ", 6), "L")
	code = imaging.Paste(code, imaging.New(20, 20, color.White), image.Pt(12, 12))
	if codes := find(t, enlarged(code, 4)); len(codes) != 1 || codes[0].Readings != nil {
		t.Errorf("got %v", codes)
	}
}

func TestPicturesWithoutCodes(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for _, picture := range []image.Image{scenery(r, 900, 700), imaging.New(1, 1, color.White), imaging.Resize(scenery(r, 900, 90), 900, 1, imaging.Box)} {
		if codes := find(t, picture); len(codes) > 0 {
			t.Errorf("%v: got %v", picture.Bounds(), codes)
		}
	}
}

func TestDecoysAreAnErrorRatherThanAPass(t *testing.T) {
	decoy := grey.Of(enlarged(imaging.Crop(printed(t, "a", "L"), image.Rect(1, 1, 10, 10)), 2))
	wall := image.NewGray(image.Rect(0, 0, 1600, 1600))
	for i := range wall.Pix {
		wall.Pix[i] = decoy.GrayAt(i%1600%18, i/1600%18).Y
	}
	if _, err := Find(t.Context(), wall); !errors.Is(err, ErrCrowded) {
		t.Errorf("got %v", err)
	}
}

func TestEncodingsThatACodeDoesNotName(t *testing.T) {
	for want, charset := range map[string]encoding.Encoding{
		"代开发票":       simplifiedchinese.GBK,
		"加微信 abc":    simplifiedchinese.GBK,
		"*ﾃﾞｻﾞｲﾝQR*": japanese.ShiftJIS,
	} {
		raw, err := charset.NewEncoder().String(want)
		if err != nil {
			t.Fatal(err)
		}
		// The writer names any encoding that it is given, so it gets the bytes as they are.
		saved := encoder.Encoder_DEFAULT_BYTE_MODE_ENCODING
		encoder.Encoder_DEFAULT_BYTE_MODE_ENCODING = encoding.Nop
		code := printed(t, raw, "M")
		encoder.Encoder_DEFAULT_BYTE_MODE_ENCODING = saved
		if codes := find(t, enlarged(code, 3)); len(codes) != 1 || codes[0].Readings[0] != want {
			t.Errorf("got %v, want %q", codes, want)
		}
	}
}

func TestCoveredFinder(t *testing.T) {
	code := printed(t, "http://a.test/covered", "M")
	far := code.Rect.Dx() - 9
	for _, at := range []image.Point{{2, 2}, {far, 2}, {2, far}} {
		covered := imaging.Paste(code, imaging.New(6, 6, color.White), at)
		if codes := find(t, enlarged(covered, 4)); len(codes) != 1 || codes[0].Readings == nil {
			t.Errorf("covered at %v: got %v", at, codes)
		}
	}
}

func BenchmarkPictureWithoutACode(b *testing.B) {
	picture := grey.Of(scenery(rand.New(rand.NewPCG(1, 2)), 640, 480))
	for b.Loop() {
		find(b, picture)
	}
}

// A code that is drawn over is still placed inside its picture.
func FuzzFind(f *testing.F) {
	clean := grey.Of(enlarged(printed(f, "https://site.test/赌博", "L"), 2))
	f.Add([]byte{}, uint8(0))
	f.Add([]byte{9, 9, 12, 0, 30, 20, 5, 255}, uint8(7))
	f.Fuzz(func(t *testing.T, blots []byte, crop uint8) {
		g := image.NewGray(image.Rect(0, 0, max(clean.Rect.Dx()-int(crop), 1), clean.Rect.Dy()))
		draw.Draw(g, g.Rect, clean, image.Point{}, draw.Src)
		for ; len(blots) >= 4; blots = blots[4:] {
			x, y, size := int(blots[0])%g.Rect.Dx(), int(blots[1])%g.Rect.Dy(), int(blots[2])%16
			draw.Draw(g, image.Rect(x, y, x+size, y+size), image.NewUniform(color.Gray{blots[3]}), image.Point{}, draw.Src)
		}
		codes, _ := Find(t.Context(), g)
		for _, c := range codes {
			if c.Box.Empty() || !c.Box.In(g.Rect) {
				t.Errorf("%+v is outside %v", c, g.Rect)
			}
		}
	})
}
