//go:build cgo && unix

package ocr

import (
	"fmt"
	"image"
	"image/color"
	"image/draw"
	"os"
	"strings"
	"testing"

	"github.com/disintegration/imaging"
	"golang.org/x/image/font"
	"golang.org/x/image/font/opentype"
	"golang.org/x/image/math/fixed"

	"github.com/moderation/moderation/audit"
	"github.com/moderation/moderation/dfa"
)

// lacking ends a test for want of something that scripts/test installs.
func lacking(t *testing.T, err error) {
	t.Helper()
	if os.Getenv("CI") == "true" {
		t.Fatal(err)
	}
	t.Skip(err)
}

func newPaddle(t *testing.T) *Pool {
	t.Helper()
	pool, err := New(Config{Engine: Paddle, Workers: 1})
	if err != nil {
		lacking(t, err)
	}
	t.Cleanup(func() { pool.Close() })
	return pool
}

// A signWriter paints Chinese and English.
type signWriter struct{ font *opentype.Font }

func newSignWriter(t *testing.T) signWriter {
	t.Helper()
	data, err := os.ReadFile("/usr/share/fonts/opentype/noto/NotoSansCJK-Regular.ttc")
	if err != nil {
		lacking(t, fmt.Errorf("%w; apt install fonts-noto-cjk", err))
	}
	fonts, err := opentype.ParseCollection(data)
	if err != nil {
		t.Fatal(err)
	}
	const simplifiedChinese = 2
	f, err := fonts.Font(simplifiedChinese)
	if err != nil {
		t.Fatal(err)
	}
	return signWriter{f}
}

// write paints a row with its top left corner at a point. A Chinese character is size pixels square.
func (w signWriter) write(picture draw.Image, at image.Point, size int, text string) {
	face, _ := opentype.NewFace(w.font, &opentype.FaceOptions{Size: float64(size), DPI: 72}) // never fails
	pen := font.Drawer{Dst: picture, Src: image.Black, Face: face, Dot: fixed.P(at.X, at.Y+size*7/8)}
	pen.DrawString(text)
}

func fold(text string) string {
	var folded []byte
	for _, r := range strings.ReplaceAll(text, " ", "") {
		folded = dfa.AppendFold(folded, r)
	}
	return string(folded)
}

// readClearly returns the lines, folded, with ? for each doubtful word.
func readClearly(t *testing.T, pool *Pool, picture image.Image) (text string, lines []audit.Line) {
	t.Helper()
	lines, err := pool.Read(t.Context(), picture)
	if err != nil {
		t.Fatal(err)
	}
	for _, line := range lines {
		for _, word := range line.Words {
			if word.Confidence < 0.8 {
				word.Text = "?"
			}
			text += fold(word.Text)
		}
		text += "\n"
	}
	return text, lines
}

func TestPaddleReadsAtAnyAngle(t *testing.T) {
	pool, writer := newPaddle(t), newSignWriter(t)
	for _, text := range []string{"专业代开发票请联系我们", "赌博", "online casino", "13812345678"} {
		picture := imaging.New(400, 100, color.White)
		writer.write(picture, image.Pt(20, 30), 32, text)
		for _, degrees := range []float64{0, 8, 30, 45, 60, 90, 135, 180, 200, 270, 315, 345} {
			if got, _ := readClearly(t, pool, imaging.Rotate(picture, degrees, color.White)); got != fold(text)+"\n" {
				t.Errorf("%s at %v degrees: read %q", text, degrees, got)
			}
		}
	}
}

func TestPaddleReadsColumnsAndTraditionalCharacters(t *testing.T) {
	pool, writer := newPaddle(t), newSignWriter(t)
	for _, text := range []string{"代开发票", "赌博", "兼职刷单日结工资", "代開發票", "網絡賭博", "線上娛樂城", "辦理假證", "槍支彈藥", "詐騙集團", "聯繫電話", "優惠價格"} {
		row := imaging.New(400, 100, color.White)
		writer.write(row, image.Pt(20, 30), 36, text)
		pictures := map[string]image.Image{"row": row}
		for _, pitch := range []int{38, 44} {
			column := imaging.New(160, 520, color.White)
			for i, r := range []rune(text) {
				writer.write(column, image.Pt(60, 20+pitch*i), 36, string(r))
			}
			pictures[fmt.Sprint("column of pitch ", pitch)] = column
		}
		for name, picture := range pictures {
			if got, _ := readClearly(t, pool, picture); !strings.Contains(got, fold(text)) {
				t.Errorf("%s in a %s: read %q", text, name, got)
			}
		}
	}
}

func TestPaddleReadsARowThatIsWhollyOutsideItsAlphabet(t *testing.T) {
	pool, writer := newPaddle(t), newSignWriter(t)
	for _, text := range []string{"詐騙", "賄賂"} {
		row := imaging.New(400, 100, color.White)
		writer.write(row, image.Pt(20, 30), 36, text)
		if got, _ := readClearly(t, pool, imaging.Invert(row)); !strings.Contains(got, fold(text)) {
			t.Errorf("%s: read %q", text, got)
		}
	}
}

func TestPaddlePlacesEachCharacter(t *testing.T) {
	const size = 40
	picture := imaging.New(600, 300, color.White)
	corner := image.Pt(220, 150)
	newSignWriter(t).write(picture, corner, size, "专业代开发票")
	_, lines := readClearly(t, newPaddle(t), picture.SubImage(image.Rect(200, 100, 600, 300)))
	if len(lines) != 1 || len(lines[0].Words) != 6 {
		t.Fatalf("read %v; want six characters", lines)
	}
	for i, word := range lines[0].Words {
		square := image.Rect(i*size, 0, (i+1)*size, size).Add(corner)
		if !square.Inset(size/4).In(word.Box) || !word.Box.In(square.Inset(-size/3)) {
			t.Errorf("%s is at %v; want about %v", word.Text, word.Box, square)
		}
	}
}

func TestPaddleLosesNothingAtASeam(t *testing.T) {
	pool, writer := newPaddle(t), newSignWriter(t)
	t.Run("of a long screenshot", func(t *testing.T) {
		picture := imaging.New(1080, 20000, color.White)
		var want string
		for y := 5; y < 19980; y += 97 { // a prime, so that seams meet rows at many heights
			text := fmt.Sprint("代开发票", y)
			writer.write(picture, image.Pt(y%900, y), 16, text)
			want += text + "\n"
		}
		got, _ := readClearly(t, pool, picture)
		for line := range strings.Lines(want) {
			if n := strings.Count(got, line); n != 1 {
				t.Errorf("%q was read %d times", line, n)
			}
		}
	})
	t.Run("of a long line", func(t *testing.T) {
		want := strings.Repeat("今天天气很好我们一起去公园看花", 12)
		picture := imaging.New(4500, 100, color.White)
		writer.write(picture, image.Pt(20, 40), 24, want)
		if got, _ := readClearly(t, pool, picture); got != want+"\n" {
			t.Errorf("read %q", got)
		}
	})
}

func TestPaddleReadsSmallAndHugeTextIn48Megapixels(t *testing.T) {
	picture, writer := imaging.New(8000, 6000, color.Gray{Y: 190}), newSignWriter(t)
	want := map[int]string{12: "今天天气", 14: "公园看花", 16: "代开发票", 24: "网络赌博", 300: "高利贷款", 1500: "兼职刷单"}
	for size, text := range want {
		writer.write(picture, image.Pt(1500, min(size*size/8+size*20, size*8+600, 4000)), size, text)
	}
	got, _ := readClearly(t, newPaddle(t), picture)
	for size, text := range want {
		if !strings.Contains(got, text) {
			t.Errorf("%s, of %d pixels, is not in %q", text, size, got)
		}
	}
}

func TestPaddleReadsSmallClosePrintInALargePicture(t *testing.T) {
	pool, writer := newPaddle(t), newSignWriter(t)
	for size, pitch := range map[int]int{11: 14, 12: 15, 14: 15, 16: 17} {
		picture := imaging.New(1920, 1080, color.White)
		rows := []string{"今天天气很好代开发票看花", "我们代开发票一起去公园吧", "明天的代开发票还没有安排"}
		for i, text := range rows {
			writer.write(picture, image.Pt(300, 301+i*pitch), size, text)
		}
		got, _ := readClearly(t, pool, picture)
		for _, text := range rows {
			if !strings.Contains(got, text) {
				t.Errorf("%d pixels in rows of %d: %s is not in %q", size, pitch, text, got)
			}
		}
	}
}

func TestPaddleTakesPicturesOfAnyShape(t *testing.T) {
	pool := newPaddle(t)
	for _, size := range []image.Point{{1, 1}, {2, 3000}, {3000, 1}, {33, 35}} {
		picture := image.NewGray(image.Rectangle{Max: size})
		for i := range picture.Pix {
			picture.Pix[i] = byte(i / 16)
		}
		if got, _ := readClearly(t, pool, picture); got != "" {
			t.Errorf("read %q in a gradient of %v", got, size)
		}
	}
}
