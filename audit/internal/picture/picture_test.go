package picture

import (
	"bytes"
	"encoding/binary"
	"image"
	"image/color"
	"image/draw"
	"image/gif"
	"os"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/disintegration/imaging"
	"github.com/gabriel-vasile/mimetype"

	"github.com/moderation/moderation/internal/chunk"

	"github.com/moderation/moderation/internal/exif"
)

// sketches returns each view of a file as rows of 16-pixel cells, such as
// "#./..": # is dark and . is light.
func sketches(data []byte) ([]string, error) {
	header, err := ReadHeader(bytes.NewReader(data), mimetype.Detect(data).String())
	if err != nil {
		return nil, err
	}
	var all []string
	for view, err := range header.Views(data) {
		if err != nil {
			return nil, err
		}
		var rows []string
		for y := cell / 2; y < view.Bounds().Dy(); y += cell {
			var row []byte
			for x := cell / 2; x < view.Bounds().Dx(); x += cell {
				row = append(row, "#."[color.GrayModel.Convert(view.At(x, y)).(color.Gray).Y/128])
			}
			rows = append(rows, string(row))
		}
		all = append(all, strings.Join(rows, "/"))
	}
	return all, nil
}

const cell = 16

// paint is the reverse of sketches. A space is transparent.
func paint(sketch string) *image.NRGBA {
	rows := strings.Split(sketch, "/")
	picture := image.NewNRGBA(image.Rect(0, 0, cell*len(rows[0]), cell*len(rows)))
	inks := map[rune]image.Image{'#': image.Black, '.': image.White, ' ': image.Transparent}
	for y, row := range rows {
		for x, ink := range row {
			draw.Draw(picture, rectangle(cell*x, cell*y, cell, cell), inks[ink], image.Point{}, draw.Src)
		}
	}
	return picture
}

func encode(t testing.TB, sketch string, format imaging.Format) []byte {
	t.Helper()
	var file bytes.Buffer
	if err := imaging.Encode(&file, paint(sketch), format); err != nil {
		t.Fatal(err)
	}
	return file.Bytes()
}

// fixture returns a file that Go cannot write; see testdata/make.sh.
func fixture(t testing.TB, name string) []byte {
	t.Helper()
	data, err := os.ReadFile("testdata/" + name)
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func wantViews(t *testing.T, data []byte, want ...string) {
	t.Helper()
	if got, err := sketches(data); err != nil || !slices.Equal(got, want) {
		t.Errorf("views = %q, %v; want %q", got, err, want)
	}
}

func wantError(t *testing.T, data []byte, want string) {
	t.Helper()
	if got, err := sketches(data); err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("views = %q, %v; want an error with %q", got, err, want)
	}
}

func exifBlock(order binary.AppendByteOrder, orientation int) []byte {
	block := []byte("MM")
	if order == binary.LittleEndian {
		block = []byte("II")
	}
	block = order.AppendUint16(order.AppendUint32(order.AppendUint16(block, 42), 8), 2)
	for _, entry := range [][2]uint16{{0x0100, 3}, {0x0112, uint16(orientation)}} {
		block = order.AppendUint32(order.AppendUint16(order.AppendUint16(block, entry[0]), 3), 1)
		block = order.AppendUint16(order.AppendUint16(block, entry[1]), 0)
	}
	return order.AppendUint32(block, 0)
}

func app1(body string) []byte {
	return append(binary.BigEndian.AppendUint16([]byte{0xFF, 0xE1}, uint16(2+len(body))), body...)
}

func TestOrientation(t *testing.T) {
	const upright = "##./..."
	stored := []string{
		1: upright, 2: ".##/...", 3: ".../.##", 4: ".../##.",
		5: "#./#./..", 6: "../#./#.", 7: "../.#/.#", 8: ".#/.#/..",
	}
	for value := 1; value <= 8; value++ {
		file := encode(t, stored[value], imaging.JPEG)
		xmp := app1("http://ns.adobe.com/xap/1.0/\x00<x/>")
		wantViews(t, slices.Concat(file[:2], app1(exif.Prefix+string(exifBlock(binary.BigEndian, value))), file[2:]), upright)
		wantViews(t, slices.Concat(file[:2], xmp, app1(exif.Prefix+string(exifBlock(binary.LittleEndian, value))), file[2:]), upright)

		const afterHeader = 33
		file = encode(t, stored[value], imaging.PNG)
		file = slices.Concat(file[:afterHeader], chunk.NewPNG("eXIf", exifBlock(binary.BigEndian, value)), file[afterHeader:])
		wantViews(t, file, slices.Compact([]string{upright, stored[value]})...)
	}

	exif := exifBlock(binary.LittleEndian, 2)
	file := slices.Concat(fixture(t, "still.webp"), binary.LittleEndian.AppendUint32([]byte("EXIF"), uint32(len(exif))), exif)
	binary.LittleEndian.PutUint32(file[4:], uint32(len(file)-8))
	wantViews(t, file, "..#", "#..")
}

func TestTransparencyIsShownOnWhiteAndOnBlack(t *testing.T) {
	wantViews(t, encode(t, "#. ", imaging.PNG), "#..", "#.#")
	wantViews(t, fixture(t, "transparent.webp"), "#..", "#.#")
}

// Many programs leave a BMP's fourth byte zero, and viewers then ignore it.
func TestBMPWithZeroAlpha(t *testing.T) {
	const fileHeader, v4Header = 14, 108
	header := make([]byte, fileHeader+v4Header)
	copy(header, "BM")
	for at, value := range map[int]uint32{10: fileHeader + v4Header, 14: v4Header, 18: 2 * cell, 22: cell, 26: 32<<16 | 1} {
		binary.LittleEndian.PutUint32(header[at:], value)
	}
	row := append(make([]byte, 4*cell), bytes.Repeat([]byte{0xFF, 0xFF, 0xFF, 0}, cell)...)
	wantViews(t, append(header, bytes.Repeat(row, cell)...), "..", "##", "#.")
}

func TestEveryFrameIsShown(t *testing.T) {
	for _, name := range []string{"moving.gif", "moving.png", "moving.webp"} {
		t.Run(name, func(t *testing.T) { wantViews(t, fixture(t, name), "#..", ".#.", "..#") })
	}
}

func TestDefaultPictureOutsideAnimation(t *testing.T) {
	pixels := func(sketch string) []byte { // of a PNG with one IDAT
		file := encode(t, sketch, imaging.PNG)
		return file[41 : len(file)-16]
	}
	still := encode(t, "#.", imaging.PNG)
	control := make([]byte, 26)
	copy(control[4:], still[16:24])
	wantViews(t, slices.Concat(still[:33],
		chunk.NewPNG("acTL", []byte{0, 0, 0, 1, 0, 0, 0, 0}), chunk.NewPNG("IDAT", pixels("#.")), chunk.NewPNG("fcTL", control),
		chunk.NewPNG("fdAT", append([]byte{0, 0, 0, 1}, pixels(".#")...)), chunk.NewPNG("IEND", nil)), "#.", ".#")
}

// animation returns a GIF three cells wide. Frame i begins at cell offsets[i].
func animation(t *testing.T, frames []string, offsets []int, disposals []byte) []byte {
	t.Helper()
	all := gif.GIF{Delay: make([]int, len(frames)), Disposal: disposals}
	for i, sketch := range frames {
		source := paint(sketch)
		frame := image.NewPaletted(source.Rect.Add(image.Pt(cell*offsets[i], 0)), color.Palette{color.Black, color.White})
		draw.Draw(frame, frame.Rect, source, image.Point{}, draw.Src)
		all.Image = append(all.Image, frame)
	}
	var file bytes.Buffer
	if err := gif.EncodeAll(&file, &all); err != nil {
		t.Fatal(err)
	}
	return file.Bytes()
}

func TestFramesAreComposed(t *testing.T) {
	frames, offsets := []string{"...", "#", "#"}, []int{0, 0, 2}
	wantViews(t, animation(t, frames, offsets, []byte{0, gif.DisposalNone, 0}), "...", "#..", "#.#")
	wantViews(t, animation(t, frames, offsets, []byte{0, gif.DisposalPrevious, 0}), "...", "#..", "..#")
	wantViews(t, animation(t, frames, offsets, []byte{0, gif.DisposalBackground, 0}), "...", "#..", "..#", "#.#")
	wantViews(t, animation(t, []string{"#..", "#"}, []int{0, 0}, nil), "#..") // a repeat is not read again
}

func TestLimitsApplyBeforeDecoding(t *testing.T) {
	huge := encode(t, "#", imaging.PNG)
	header := slices.Clone(huge[16:29])
	binary.BigEndian.PutUint32(header, 9000)
	binary.BigEndian.PutUint32(header[4:], 9000)
	huge = slices.Concat(huge[:8], chunk.NewPNG("IHDR", header), huge[33:])

	long := animation(t, slices.Repeat([]string{"#"}, maxFrames+1), make([]int, maxFrames+1), nil)

	wide := animation(t, slices.Repeat([]string{"#"}, 10), make([]int, 10), nil)
	binary.LittleEndian.PutUint16(wide[6:], 8000)
	binary.LittleEndian.PutUint16(wide[8:], 8000)

	overflowing := fixture(t, "moving.png")
	binary.BigEndian.PutUint32(overflowing[bytes.Index(overflowing, []byte("fcTL"))+8:], 1<<24)

	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	wantError(t, huge, "9000 by 9000 pixels; the limit is 65 megapixels")
	wantError(t, long, "more than 1000 frames")
	wantError(t, wide, "more than 500 megapixels together")
	wantError(t, overflowing, "a frame is malformed")
	runtime.ReadMemStats(&after)
	if used := after.TotalAlloc - before.TotalAlloc; used > 5<<20 {
		t.Errorf("refusing took %d bytes", used)
	}
}

func TestScansAreCounted(t *testing.T) {
	file := encode(t, "#", imaging.JPEG)
	scan := file[bytes.Index(file, []byte("\xFF\xDA")) : len(file)-2]
	with := func(n int) []byte { return bytes.Replace(file, scan, bytes.Repeat(scan, n), 1) }
	wantViews(t, with(maxScans), "#")
	wantError(t, with(maxScans+1), "65 scans")
}

func TestOtherFormatsAreRefusedByName(t *testing.T) {
	wantError(t, encode(t, "#", imaging.TIFF), "image/tiff is not a supported picture")
	wantError(t, []byte("\x00\x00\x00\x18ftypheic\x00\x00\x00\x00mif1heic"), "HEIC is not a supported picture")
}

func everyFormat(t testing.TB) map[string][]byte {
	files := map[string][]byte{}
	for _, format := range []imaging.Format{imaging.JPEG, imaging.PNG, imaging.GIF, imaging.BMP} {
		files[format.String()] = encode(t, "#..", format)
	}
	for _, name := range []string{"still.webp", "transparent.webp", "moving.gif", "moving.png", "moving.webp"} {
		files[name] = fixture(t, name)
	}
	return files
}

func TestEveryCutIsAnError(t *testing.T) {
	for name, file := range everyFormat(t) {
		if views, err := sketches(file); err != nil || views[0] != "#.." {
			t.Errorf("%s, whole: %q, %v", name, views, err)
		}
		for length := range len(file) {
			if views, err := sketches(file[:length]); err == nil {
				t.Errorf("%s, cut at %d of %d: %q and no error", name, length, len(file), views)
			}
		}
	}
}

func FuzzViews(f *testing.F) {
	for _, file := range everyFormat(f) {
		f.Add(file)
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		if header, err := ReadHeader(bytes.NewReader(data), mimetype.Detect(data).String()); err == nil && header.Pixels() > 1<<16 {
			t.Skip("slow, and no different")
		}
		if views, err := sketches(data); err == nil && len(views) == 0 {
			t.Error("neither a view nor an error")
		}
	})
}
