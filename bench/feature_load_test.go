package bench

import (
	"fmt"
	"math"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/disintegration/imaging"

	"github.com/moderation/moderation/audit"
)

// A load is items of one size.
type load struct {
	size   string
	items  []string // texts or, for media, the paths of files
	class  audit.MediaClass
	format audit.Format
	amount float64 // of one item
	unit   string
}

// upTo takes as many items as an interface gets through in a second or so.
func (l load) upTo(items int, megabytes float64) []string {
	if l.class != audit.ClassText {
		return l.items
	}
	return l.items[:min(len(l.items), items, int(megabytes/l.amount))]
}

// chinese is comments that the matcher was not tuned on, with a little spam.
func chinese(b *testing.B) []string {
	_, comments := columns(b, "offence/cold_dev.tsv")
	return append(comments, lines(read(b, "offence/zh_spam.txt"))[:len(comments)/50]...)
}

func english(b *testing.B) []string {
	return slices.Concat(lines(read(b, "corpus/en_web.txt")), lines(read(b, "corpus/en_news.txt")))
}

// wrapped puts each sentence, and its first two characters again, into markup.
func wrapped(sentences []string, layout string) []string {
	for i, s := range sentences {
		sentences[i] = fmt.Sprintf(layout, s, fmt.Sprintf("%.2s", s))
	}
	return sentences
}

// texts cuts 30 MB of sentences, drawn by -seed, into comments, long articles and the longest that the daemon takes.
func texts(sentences []string, format audit.Format) (loads [3]load) {
	var all strings.Builder
	for random := rand.New(rand.NewPCG(*seed, 0)); all.Len() < 30e6; {
		all.WriteString(pick(random, sentences) + " ")
	}
	for i, size := range []int{100, 100e3, 1e6} {
		l := load{size: [...]string{"100B", "100KB", "1MB"}[i], class: audit.ClassText, format: format, amount: float64(size) / 1e6, unit: "MB"}
		for text := all.String(); len(text) >= size; text = text[size:] {
			item := strings.ToValidUTF8(text[:size], "")
			if i == 0 {
				item = strings.ReplaceAll(item, "\n", " ")
			}
			l.items = append(l.items, item)
		}
		loads[i] = l
	}
	return loads
}

// pictures scales files, drawn by -seed, to a thumbnail, a web page's picture and a camera's.
func pictures(b *testing.B, files []string) (loads [3]load) {
	random, dir := rand.New(rand.NewPCG(*seed, 0)), b.TempDir()
	for i, c := range []struct {
		megapixels float64
		count      int
	}{{0.1, 8}, {1.2, 4}, {12, 2}} {
		l := load{size: fmt.Sprint(c.megapixels, "MP"), class: audit.ClassPicture, amount: 1, unit: "pictures"}
		for _, n := range random.Perm(len(files))[:c.count] {
			picture, err := imaging.Open(files[n])
			check(b, err)
			size := picture.Bounds().Size()
			width := math.Sqrt(c.megapixels * 1e6 * float64(size.X) / float64(size.Y))
			l.items = append(l.items, filepath.Join(dir, fmt.Sprintf("%d-%d.jpg", i, n)))
			check(b, imaging.Save(imaging.Resize(picture, int(width), 0, imaging.Linear), l.items[len(l.items)-1]))
		}
		loads[i] = l
	}
	return loads
}

// clips loops a film to three lengths. Its colours drift, so that no frame comes twice.
func clips(b *testing.B, film string) (loads [3]load) {
	for i, seconds := range []int{1, 4, 40} {
		path := filepath.Join(b.TempDir(), "clip.mp4")
		execute(b, "ffmpeg", "-stream_loop", "-1", "-i", film, "-t", fmt.Sprint(seconds), "-an",
			"-vf", fmt.Sprintf("scale=-2:480,hue=b=%d/20+t/100", i), "-preset", "ultrafast", path)
		loads[i] = load{size: fmt.Sprint(seconds, "s"), items: []string{path}, class: audit.ClassVideo, amount: float64(seconds), unit: "seconds"}
	}
	return loads
}
