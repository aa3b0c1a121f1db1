package footage

import (
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"image"
	"math"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/moderation/moderation/internal/ffmpeg"
)

const (
	pattern = "testsrc2=128x96:r=25:d=3"
	tone    = "sine=d=3"
)

// film has ffmpeg write a file of that name in a new folder.
func film(t *testing.T, name string, args ...string) string {
	t.Helper()
	if _, err := exec.LookPath("ffmpeg"); err != nil && os.Getenv("CI") != "true" {
		t.Skip("needs ffmpeg")
	}
	path := filepath.Join(t.TempDir(), name)
	if log, err := exec.Command("ffmpeg", slices.Concat([]string{"-v", "error"}, args, []string{"file:" + path})...).CombinedOutput(); err != nil {
		t.Fatalf("ffmpeg: %v\n%s", err, log)
	}
	return path
}

func generate(sources ...string) (args []string) {
	for _, source := range sources {
		args = append(args, "-f", "lavfi", "-i", source)
	}
	return args
}

// pickAll returns the samples that have something to read.
func pickAll(ctx context.Context, path string) (picked []Sample, duration float64, err error) {
	contents, err := Probe(ctx, path)
	if err != nil {
		return nil, 0, err
	}
	duration, err = contents.Tracks[0].Watch(ctx, func(s Sample) error {
		if len(s.Areas) > 0 {
			picked = append(picked, s)
		}
		return nil
	})
	return picked, duration, err
}

func wantFault(t *testing.T, path, want string) {
	t.Helper()
	_, _, err := pickAll(t.Context(), path)
	if _, ok := errors.AsType[ffmpeg.Fault](err); !ok || !strings.Contains(err.Error(), want) {
		t.Errorf("%s: error = %v; want a Fault with %q", filepath.Base(path), err, want)
	}
}

func write(t *testing.T, path string, data []byte) string {
	t.Helper()
	if err := os.WriteFile(path, data, 0o700); err != nil {
		t.Fatal(err)
	}
	return path
}

func read(t *testing.T, path string) []byte {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func TestWhatIsRead(t *testing.T) {
	// draw shows a 96 by 24 patch of stripes at 128, 64 while an expression holds.
	draw := func(on, off, x, when string) string {
		return fmt.Sprintf("if(between(X,%[3]s,%[3]s+95)*between(Y,64,87)*mod(floor((X-%[3]s)/3),2)*lt(mod(Y,8),5)*(%[4]s),%[1]s,%[2]s)", on, off, x, when)
	}
	const flash = "between(N,22,24)"
	for name, test := range map[string]struct {
		planes       string
		whole, parts []float64
	}{
		"nothing":        {"90:128:128", []float64{0}, nil},
		"a flash":        {"'" + draw("235", "16", "128", flash) + "':128:128", []float64{0, 4}, []float64{2.3}},
		"twice":          {"'" + draw("235", "16", "128", "between(N,11,13)+between(N,21,23)") + "':128:128", []float64{0, 4}, []float64{1.2, 2.2}},
		"fading in":      {"'" + draw("16+min(N-10,8)*27", "16", "128", "between(N,10,30)") + "':128:128", []float64{0, 4}, []float64{1.3, 1.8}},
		"only in colour": {"90:128:'" + draw("240", "128", "128", flash) + "'", []float64{0, 4}, []float64{2.3}},
		"the last frame": {"'" + draw("235", "16", "128", "eq(N,49)") + "':128:128", []float64{0}, []float64{5}},
		"scrolling":      {"'" + draw("235", "16", "(200-N*3)", "1") + "':128:128", []float64{0, 4, 5}, []float64{1, 2, 3}},
		"a faint change": {"50+N:128:128", []float64{0, 4}, nil},
		"a cut":          {"'if(lt(N,15),50,120)':128:128", []float64{0, 1.6}, nil},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			picked, duration, err := pickAll(t.Context(), film(t, "a.mkv", append(generate("color=s=320x128:r=10:d=5,format=yuv444p,geq="+test.planes), "-c:v", "ffv1")...))
			var whole, parts []float64
			for _, s := range picked {
				if s.Whole {
					whole = append(whole, s.Time)
					continue
				}
				if parts = append(parts, s.Time); s.Changed && !image.Rect(128, 64, 224, 88).In(s.Areas[0]) {
					t.Errorf("areas = %v; want one around the stripes", s.Areas)
				}
			}
			if err != nil || duration != 5 || !slices.Equal(whole, test.whole) || !slices.Equal(parts, test.parts) {
				t.Errorf("read whole at %v and in part at %v of %v s, %v; want %v and %v of 5 s", whole, parts, duration, err, test.whole, test.parts)
			}
		})
	}
}

func TestEdgesAgreeWithPlainArithmetic(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	pix := make([]byte, 16)
	for range 10000 {
		for i := range pix {
			pix[i] = byte(random.Uint32())
		}
		var edges [1]uint64
		detectColumn(edges[:], pix, 0, 2, 8)
		for x := range 8 {
			across, down := int(pix[x+2]/4)-int(pix[x]/4), int(pix[x+8]/4)-int(pix[x]/4)
			for i, rise := range []int{across, -across, down, -down} {
				if got := edges[0] >> (8*x + i); got&1 != 0 != (rise >= strongEdge/4) || got&16 != 0 != (rise >= weakEdge/4) {
					t.Fatalf("pixels %v: edges at %d = %08b", pix, x, byte(edges[0]>>(8*x)))
				}
			}
		}
	}
}

func TestOddSizes(t *testing.T) {
	for _, size := range []string{"1x1", "3x2001", "2001x3", "161x97"} {
		contents, err := Probe(t.Context(), film(t, "a.mkv", append(generate("color=white:16x16:d=0.2,format=rgb24,scale="+size), "-c:v", "ffv1")...))
		if err != nil {
			t.Fatal(err)
		}
		_, err = contents.Tracks[0].Watch(t.Context(), func(s Sample) error {
			for _, picture := range []image.Image{s.Picture(100), s.Picture(math.MaxInt)} {
				if red, _, _, _ := picture.At(picture.Bounds().Dx()-1, picture.Bounds().Dy()-1).RGBA(); red < 0xfe00 {
					return fmt.Errorf("white has become %x", red)
				}
			}
			return nil
		})
		if err != nil {
			t.Errorf("%s: %v", size, err)
		}
	}
}

func TestFilesWrittenToAPipe(t *testing.T) {
	for _, format := range []string{"avi", "asf", "flv", "matroska"} {
		file := read(t, film(t, "a", append(generate(pattern, tone), "-seekable", "0", "-f", format)...))
		path := filepath.Join(t.TempDir(), format)
		if _, duration, err := pickAll(t.Context(), write(t, path, file)); err != nil || math.Abs(duration-3) > 0.21 {
			t.Errorf("whole %s: %v s, %v; want 3 s", format, duration, err)
		}
		for _, percent := range []int{30, 50, 70, 90} {
			wantFault(t, write(t, path, file[:len(file)*percent/100|1]), "")
		}
	}
}

func TestRotationIsHonoured(t *testing.T) {
	path := film(t, "a.mp4", generate(pattern)...)
	file := read(t, path)
	// A quarter turn, written into the track's matrix as phones do.
	const one, minusOne, zero = "\x00\x01\x00\x00", "\xff\xff\x00\x00", "\x00\x00\x00\x00"
	copy(file[strings.Index(string(file), "tkhd")+44:], zero+one+zero+minusOne+zero)
	frames, _, err := pickAll(t.Context(), write(t, path, file))
	if err != nil {
		t.Fatal(err)
	}
	if size := frames[0].Areas[0].Size(); size.X != 96 || size.Y != 128 {
		t.Errorf("frames are %v; want 96 by 128", size)
	}
}

func TestTruncation(t *testing.T) {
	for name, options := range map[string][]string{
		"a.mp4": nil, "a.mov": {"-movflags", "faststart"}, "fragments.mp4": {"-movflags", "empty_moov", "-frag_duration", "500000"},
		"a.webm": {"-c:v", "libvpx", "-deadline", "realtime"}, "a.mkv": nil, "a.avi": nil, "a.flv": nil, "a.wmv": nil,
		"a.mpg": nil, "a.vob": nil, "a.ts": nil, "a.m2ts": nil, "a.ogv": nil,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			path := film(t, name, append(generate(pattern, tone), options...)...)
			if _, duration, err := pickAll(t.Context(), path); err != nil || math.Abs(duration-3) > 0.21 {
				t.Fatalf("whole: %v s, %v; want 3 s", duration, err)
			}
			file := read(t, path)
			for _, percent := range []int{2, 50, 98} {
				wantFault(t, write(t, fmt.Sprint(path, ".", percent), file[:len(file)*percent/100|1]), "")
			}
		})
	}
}

func TestCutBetweenChunks(t *testing.T) {
	for name, cut := range map[string]func(file []byte) int{
		"a.ogv": func(file []byte) int { return bytes.LastIndex(file[:len(file)/2], []byte("OggS")) },
		"a.flv": func(file []byte) int { // each tag is followed by its length
			at := len(file)
			for at > len(file)/2 {
				at -= 4 + int(binary.BigEndian.Uint32(file[at-4:]))
			}
			return at
		},
	} {
		path := film(t, name, generate(pattern, tone)...)
		file := read(t, path)
		wantFault(t, write(t, path, file[:cut(file)]), "truncated")
	}
}

func TestSoundMayOutlastThePicture(t *testing.T) {
	if _, _, err := pickAll(t.Context(), film(t, "a.flv", generate(pattern, "sine=d=6")...)); err != nil {
		t.Error(err)
	}
}

func TestDamageInTheMiddle(t *testing.T) {
	path := film(t, "a.mp4", generate(pattern)...)
	file := read(t, path)
	clear(file[len(file)/3 : len(file)/2])
	wantFault(t, write(t, path, file), "broken")
}

func TestLimits(t *testing.T) {
	wantFault(t, film(t, "sound.mp4", generate(tone)...), "0 video tracks")
	wantFault(t, film(t, "long.mkv", generate("color=s=16x16:r=1/3600:d=28800")...), "longer than 6 hours")
	cue := write(t, filepath.Join(t.TempDir(), "a.srt"), []byte("1\n00:00:00,000 --> 00:00:01,000\n"+strings.Repeat("a line\n", 20_000)))
	wantFault(t, film(t, "cue.mkv", append(generate(pattern), "-i", cue, "-c:s", "copy")...), "a subtitle is longer")
}

func TestOblongPixelsAreWatchedAsStoredAndAsShown(t *testing.T) {
	stored := image.Pt(128, 96)
	for shape, want := range map[string][]image.Point{"3": {stored, {384, 96}}, "1/2": {stored, {128, 192}}, "10/11": {stored}} {
		contents, err := Probe(t.Context(), film(t, "a.mp4", generate(pattern+",setsar="+shape)...))
		sizes := make([]image.Point, len(contents.Tracks))
		for i, track := range contents.Tracks {
			_, failure := track.Watch(t.Context(), func(s Sample) error {
				sizes[i] = s.Picture(1000).Bounds().Size()
				return nil
			})
			err = errors.Join(err, failure)
		}
		if err != nil || !slices.Equal(sizes, want) {
			t.Errorf("pixels of %s: got %v, %v; want %v", shape, sizes, err, want)
		}
	}
	wantFault(t, film(t, "a.mp4", generate("color=s=1280x720:r=1:d=1,setsar=60")...), "a frame is too large")
}

func TestOpacityIsWatchedToo(t *testing.T) {
	for name, codec := range map[string]string{"a.webm": "libvpx-vp9", "a.mov": "png"} {
		blackOnClear := append(generate("color=black:64x64:r=5:d=1", "color=black:64x64:r=5:d=1,drawbox=0:0:32:64:white:fill"), "-filter_complex", "alphamerge", "-c:v", codec)
		contents, err := Probe(t.Context(), film(t, name, blackOnClear...))
		if err != nil || len(contents.Tracks) != 2 {
			t.Fatalf("%s: got %+v, %v", name, contents, err)
		}
		if _, err := contents.Tracks[1].Watch(t.Context(), func(s Sample) error {
			if p := s.Picture(64).(*image.YCbCr); p.YCbCrAt(8, 8).Y < 200 || p.YCbCrAt(56, 8).Y > 50 {
				return errors.New("the box is not seen")
			}
			return nil
		}); err != nil {
			t.Errorf("%s: %v", name, err)
		}
	}
}

func TestClosedCaptionsAreNoticed(t *testing.T) {
	const start, caption = "\x00\x00\x00\x01", "\x06\x04\x11\xb5\x00\x31GA94\x03\x42\xff\xfc\x94\x20\xfc\xc1\xc2\xff\x80"
	raw := film(t, "a.h264", append(generate(pattern), "-bf", "0")...)
	stream := read(t, raw)
	write(t, raw, slices.Insert(stream, bytes.LastIndex(stream, []byte(start)), []byte(start+caption)...))
	wantFault(t, film(t, "a.mp4", "-i", raw, "-c", "copy"), "closed captions")
}

func TestOnlyTheGivenFileIsRead(t *testing.T) {
	other := film(t, "other.ts", generate(pattern)...)
	for name, text := range map[string]string{
		"script.mp4":    "ffconcat version 1.0\nfile other.ts\n",
		"playlist.m3u8": "#EXTM3U\n#EXT-X-TARGETDURATION:3\n#EXTINF:3,\nother.ts\n#EXT-X-ENDLIST\n",
	} {
		path := write(t, filepath.Join(filepath.Dir(other), name), []byte(text))
		if err := exec.Command("ffprobe", path).Run(); err != nil {
			t.Fatalf("%s proves nothing, as plain ffprobe does not follow it: %v", name, err)
		}
		wantFault(t, path, "not a supported video")
	}
}

func TestNamesAreOnlyNames(t *testing.T) {
	path := film(t, "a.mp4", generate(pattern)...)
	t.Chdir(filepath.Dir(path))
	for _, name := range []string{"-version", "concat:x|y", "frame%03d 视频.mp4"} {
		if _, _, err := pickAll(t.Context(), write(t, name, read(t, path))); err != nil {
			t.Errorf("%s: %v", name, err)
		}
	}
}

func TestMissingFFmpeg(t *testing.T) {
	t.Setenv("PATH", t.TempDir())
	_, err := Probe(t.Context(), "a.mp4")
	if _, fault := errors.AsType[ffmpeg.Fault](err); err == nil || fault || !strings.Contains(err.Error(), "apt install ffmpeg") {
		t.Errorf("error = %v; want one that says what to install, and does not blame the file", err)
	}
}
