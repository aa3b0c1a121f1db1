package scrub

import (
	"bytes"
	"encoding/binary"
	"errors"
	"hash/crc32"
	"image"
	gifcodec "image/gif"
	jpegcodec "image/jpeg"
	pngcodec "image/png"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"slices"
	"syscall"
	"testing"

	_ "golang.org/x/image/webp"

	"github.com/moderation/moderation/internal/exif"
)

const secret = "+48.8584+002.2945/"

// block says that the picture lies on its side, and where it was taken.
const block = "II\x2a\x00\x08\x00\x00\x00\x01\x00\x12\x01\x03\x00\x01\x00\x00\x00\x06\x00\x00\x00\x00\x00\x00\x00" + secret

func taggedPictures(t testing.TB) map[string][]byte {
	pixels := image.NewGray(image.Rect(0, 0, 40, 24))
	for i := range pixels.Pix {
		pixels.Pix[i] = byte(i * i)
	}
	var j, p, g bytes.Buffer
	if err := errors.Join(jpegcodec.Encode(&j, pixels, nil), pngcodec.Encode(&p, pixels), gifcodec.Encode(&g, pixels, nil)); err != nil {
		t.Fatal(err)
	}
	segment := func(marker byte, text string) []byte {
		return append(binary.BigEndian.AppendUint16([]byte{0xFF, marker}, uint16(len(text)+2)), text...)
	}
	chunk := func(text string) []byte {
		return binary.BigEndian.AppendUint32(append(binary.BigEndian.AppendUint32(nil, uint32(len(text)-4)), text...), crc32.ChecksumIEEE([]byte(text)))
	}
	riff := func(name, text string) string {
		return name + string(binary.LittleEndian.AppendUint32(nil, uint32(len(text)))) + text + "\x00"[:len(text)%2]
	}
	const afterPNGHeader = 33
	return map[string][]byte{
		"image/jpeg": slices.Concat(j.Bytes()[:2], segment(0xE1, "xmp"+secret), segment(0xE1, exif.Prefix+block), segment(0xFE, secret), j.Bytes()[2:], []byte(secret)),
		"image/png":  slices.Concat(p.Bytes()[:afterPNGHeader], chunk("eXIf"+block), chunk("tEXtGPS\x00"+secret), p.Bytes()[afterPNGHeader:], []byte(secret)),
		"image/gif":  slices.Concat(g.Bytes()[:g.Len()-1], []byte{0x21, 0xFE, byte(len(secret))}, []byte(secret+"\x00;"+secret)),
		"image/webp": []byte(riff("RIFF", "WEBP"+riff("VP8X", "\x0c\x00\x00\x00\x00\x00\x00\x00\x00\x00")+
			riff("VP8L", "\x2f\x00\x00\x00\x10\x07\x10\x11\x11\x88\x88\xfe\x07")+riff("EXIF", block)+riff("XMP ", secret+"x"))),
	}
}

func TestPicturesLoseOnlyTheirMetadata(t *testing.T) {
	for mime, tagged := range taggedPictures(t) {
		clean, err := pictures[mime](tagged)
		if err != nil || bytes.Contains(clean, []byte(secret)) {
			t.Fatalf("%s: %q, %v", mime, clean, err)
		}
		before, _, errBefore := image.Decode(bytes.NewReader(tagged))
		after, _, errAfter := image.Decode(bytes.NewReader(clean))
		if err := errors.Join(errBefore, errAfter); err != nil || !reflect.DeepEqual(before, after) {
			t.Errorf("%s: the pixels changed: %v", mime, err)
		}
		if at := bytes.Index(clean, []byte("MM\x00\x2a")); mime != "image/gif" && (at < 0 || exif.Orientation(clean[at:]) != 6) {
			t.Errorf("%s lost its orientation", mime)
		}
	}
}

func TestDamagedPicturesAreRefusedOrClean(t *testing.T) {
	for mime, tagged := range taggedPictures(t) {
		for i := range tagged {
			if clean, err := pictures[mime](tagged[:i:i]); err != nil && !errors.Is(err, ErrBroken) || bytes.Contains(clean, []byte(secret)) {
				t.Fatalf("%s cut at %d: %v", mime, i, err)
			}
			flipped := slices.Clone(tagged)
			flipped[i] ^= 0xFF
			if _, err := pictures[mime](flipped); err != nil && !errors.Is(err, ErrBroken) {
				t.Fatalf("%s flipped at %d: %v", mime, i, err)
			}
		}
	}
}

// Cleaning is done in one go, and changes neither a pixel nor which way is up.
func FuzzPictures(f *testing.F) {
	for mime, tagged := range taggedPictures(f) {
		f.Add(mime, tagged)
	}
	blocks := map[string]func([]byte) []byte{"image/jpeg": exif.InJPEG, "image/png": exif.InPNG}
	f.Fuzz(func(t *testing.T, mime string, data []byte) {
		if pictures[mime] == nil {
			t.Skip()
		}
		clean, err := pictures[mime](data)
		if err != nil {
			return
		}
		if again, err := pictures[mime](clean); err != nil || !bytes.Equal(again, clean) {
			t.Fatalf("%q became %q, %v", clean, again, err)
		}
		if in := blocks[mime]; in != nil && !bytes.Equal(exif.OnlyOrientation(in(data)), bytes.TrimPrefix(in(clean), []byte(exif.Prefix))) {
			t.Errorf("the EXIF block is now %q", in(clean))
		}
		if size, kind, err := image.DecodeConfig(bytes.NewReader(data)); err != nil || "image/"+kind != mime || size.Width*size.Height > 1<<16 {
			return
		}
		before, _, errBefore := image.Decode(bytes.NewReader(data))
		if after, _, err := image.Decode(bytes.NewReader(clean)); errBefore == nil && !reflect.DeepEqual(before, after) {
			t.Errorf("the pixels changed: %v", err)
		}
	})
}

// spatialVideo returns an MP4 whose second sound track is in a codec that ffmpeg does not know.
func spatialVideo(t *testing.T) string {
	if _, err := exec.LookPath("ffmpeg"); err != nil && os.Getenv("CI") == "" {
		t.Skip("ffmpeg is not installed")
	}
	path := filepath.Join(t.TempDir(), "a.mp4")
	if out, err := exec.Command("ffmpeg", "-f", "lavfi", "-i", "testsrc=d=1:s=64x64:r=5", "-f", "lavfi", "-i", "sine=d=1",
		"-map", "0", "-map", "1", "-map", "1", "-c:a:1", "alac", path).CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	file, err := os.ReadFile(path)
	if err = errors.Join(err, os.WriteFile(path, bytes.ReplaceAll(file, []byte("alac"), []byte("zzzz")), 0o600)); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestUnknownSoundIsLeftOut(t *testing.T) {
	to := filepath.Join(t.TempDir(), "clean")
	if err := File(t.Context(), spatialVideo(t), to, "video/mp4"); err != nil {
		t.Fatal(err)
	}
	if out, err := exec.Command("ffprobe", to).CombinedOutput(); err != nil || bytes.Count(out, []byte("Audio:")) != 1 {
		t.Errorf("%v: %s", err, out)
	}
}

func TestAFullDiskIsNotTheFilesFault(t *testing.T) {
	if _, err := os.Stat("/dev/full"); err != nil {
		t.Skip(err)
	}
	if err := File(t.Context(), spatialVideo(t), "/dev/full", "video/mp4"); !errors.Is(err, syscall.ENOSPC) {
		t.Errorf("got %v", err)
	}
}

func TestVideoLosesItsLocation(t *testing.T) {
	if _, err := exec.LookPath("ffmpeg"); err != nil && os.Getenv("CI") == "" {
		t.Skip("ffmpeg is not installed")
	}
	for mime, name := range map[string]string{"video/mp4": "a.mp4", "video/quicktime": "a.mov", "video/matroska": "a.mkv", "video/webm": "a.webm"} {
		from, to := filepath.Join(t.TempDir(), name), filepath.Join(t.TempDir(), "clean")
		out, err := exec.Command("ffmpeg", "-f", "lavfi", "-i", "testsrc=d=1:s=64x64:r=5", "-metadata", "location="+secret, from).CombinedOutput()
		if err != nil {
			t.Fatalf("%v: %s", err, out)
		}
		if err := File(t.Context(), from, to, mime); err != nil {
			t.Fatal(err)
		}
		for path, want := range map[string]bool{from: true, to: false} {
			out, err := exec.Command("ffprobe", path).CombinedOutput()
			if err != nil || bytes.Contains(out, []byte("48.858")) != want {
				t.Errorf("%s: want a location: %t; got %v\n%s", mime, want, err, out)
			}
		}
		info, err := os.Stat(from)
		if err != nil || os.Truncate(from, info.Size()*2/3) != nil {
			t.Fatal("cannot shorten", from)
		}
		if err := File(t.Context(), from, to, mime); !errors.Is(err, ErrBroken) {
			t.Errorf("%s cut short: %v", mime, err)
		}
	}
}
