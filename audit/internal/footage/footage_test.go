package footage

import (
	"context"
	"errors"
	"fmt"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

const (
	// stripes are as rich in edges as a caption is.
	stripes = "color=black:128x96:r=25:d=%g,format=gray,geq='255*mod(floor(X/3),2)*lt(Y,32)*gte(T,%g)*lt(T,%g)'"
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

func pickAll(ctx context.Context, path string) (frames []Frame, duration float64, err error) {
	tracks, err := Tracks(ctx, path)
	for _, track := range tracks {
		if duration, err = track.Pick(ctx, func(f Frame) { frames = append(frames, f) }); err != nil {
			break
		}
	}
	return frames, duration, err
}

func wantFault(t *testing.T, path, want string) {
	t.Helper()
	_, _, err := pickAll(t.Context(), path)
	if _, ok := errors.AsType[Fault](err); !ok || !strings.Contains(err.Error(), want) {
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

func TestOnlyChangesAreRead(t *testing.T) {
	frames, duration, err := pickAll(t.Context(), film(t, "a.mkv", append(generate(fmt.Sprintf(stripes, 8., 5.2, 5.5)), "-c:v", "ffv1")...))
	var times []float64
	for _, f := range frames {
		times = append(times, f.Time)
	}
	if want := []float64{0, 5.2, 5.5}; err != nil || duration != 8 || !slices.Equal(times, want) {
		t.Errorf("read at %v of %v s, %v; want at %v of 8 s", times, duration, err, want)
	}
}

func TestFaintChangesAreReadEveryTwoSeconds(t *testing.T) {
	frames, _, err := pickAll(t.Context(), film(t, "a.mkv", append(generate("color=s=64x48:r=10:d=5,format=gray,geq=N"), "-c:v", "ffv1")...))
	var times []float64
	for _, f := range frames {
		times = append(times, f.Time)
	}
	if want := []float64{0, 2, 4, 4.9}; err != nil || !slices.Equal(times, want) {
		t.Errorf("read at %v, %v; want at %v", times, err, want)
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
	if size := frames[0].Picture.Rect.Size(); size.X != 96 || size.Y != 128 {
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
	for name, framing := range map[string]framing{"a.flv": framings["flv"], "a.ogv": framings["ogg"]} {
		path := film(t, name, generate(pattern, tone)...)
		file, at := read(t, path), 0
		for at < len(file)/2 {
			var head chunkHead
			copy(head[:], file[at:])
			at += int(framing.length(&head))
		}
		wantFault(t, write(t, path, file[:at]), "truncated")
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
	_, err := Tracks(t.Context(), "a.mp4")
	if _, fault := errors.AsType[Fault](err); err == nil || fault || !strings.Contains(err.Error(), "apt install ffmpeg") {
		t.Errorf("error = %v; want one that says what to install, and does not blame the file", err)
	}
}
