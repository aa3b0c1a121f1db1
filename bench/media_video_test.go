package bench

import (
	"cmp"
	"flag"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"
	"unicode"
)

var (
	seed    = flag.Uint64("seed", 1, "decides the generated clips")
	clipDir = flag.String("clips", "", "a folder that keeps the generated clips between runs")
)

func BenchmarkVideoReal(b *testing.B) {
	files := mediaFiles(b, "video/*")
	compare(b, files, map[string][]label{"subtitles": labelsOf(b, files)}, stockVideo)
}

// BenchmarkVideoGenerated draws subtitles, captions of 0.3 s and a ticker over
// traffic and over pans across photographs. The text comes from the corpora.
func BenchmarkVideoGenerated(b *testing.B) {
	s := studio{
		random:  rand.New(rand.NewPCG(*seed, 0)),
		chinese: strings.FieldsFunc(read(b, "corpus/zh_reviews.txt"), func(r rune) bool { return !unicode.Is(unicode.Han, r) }),
		english: strings.FieldsFunc(read(b, "corpus/en_web.txt"), func(r rune) bool { return r != ' ' && (r < 'a' || r > 'z') && (r < 'A' || r > 'Z') }),
		used:    map[string]bool{},
		labels:  map[string][]label{},
	}
	traffic, photographs := mediaFiles(b, "video/*notext*")[0], mediaFiles(b, "notext/*")
	dir := cmp.Or(*clipDir, b.TempDir())
	var files []string
	for i, c := range thin([]clip{
		{width: 768, height: 432}, {width: 640, height: 360, pan: true}, {width: 1280, height: 720, pan: true},
		{width: 1280, height: 720}, {width: 540, height: 960, pan: true}, {width: 854, height: 480, ticker: true},
	}) {
		c.file = filepath.Join(dir, fmt.Sprintf("seed%d-every%d-%d.mp4", *seed, *every, i))
		input := []string{"-ss", fmt.Sprint(s.random.IntN(30 - clipSeconds)), "-i", traffic}
		filter := fmt.Sprintf("fps=25,scale=%d:%d", c.width, c.height)
		if c.pan {
			input = []string{"-i", pick(s.random, photographs)}
			filter = fmt.Sprintf("scale=%d:%d,format=yuv444p,loop=-1:1,setpts=N/25/TB,crop=%d:%d:(iw-ow)*(1+sin(t/2))/2:(ih-oh)*(1+cos(t/3))/2",
				c.width*3/2, c.height*3/2, c.width, c.height)
		}
		filter += s.overlay(c)
		if _, err := os.Stat(c.file); err != nil {
			execute(b, "ffmpeg", append(input, "-t", fmt.Sprint(clipSeconds), "-r", "25", "-an", "-vf", filter,
				"-pix_fmt", "yuv420p", "-preset", "veryfast", c.file)...)
		}
		files = append(files, c.file)
	}
	compare(b, files, s.labels, stockVideo)
}

const clipSeconds = 15

type clip struct {
	file          string
	width, height int
	pan, ticker   bool
}

// A studio writes text over clips, and labels it.
type studio struct {
	random           *rand.Rand
	chinese, english []string // clauses
	used             map[string]bool
	labels           map[string][]label
}

// overlay returns ffmpeg's filters for all the text in a clip.
func (s *studio) overlay(c clip) (filters string) {
	draw := func(group string, length int, from, to float64, size int, style string) {
		text, keyword := s.phrase(length)
		s.labels[group] = append(s.labels[group], label{c.file, keyword, &interval{From: from, To: to}})
		filters += fmt.Sprintf(",drawtext=text=%s:fontsize=%d:%s:enable='gte(t,%.2f)*lt(t,%.2f)'", text, size, style, from, to)
	}
	const sans, outline = "font=Noto Sans CJK SC:", "borderw=2:bordercolor=black"
	side := min(c.width, c.height)
	for from := s.random.Float64(); from < clipSeconds-2.5; from += 3 {
		draw("subtitles", 10, from, from+2+s.random.Float64()/2, side/16, sans+"fontcolor=white:x=(w-tw)/2:y=h*0.88:"+outline)
	}
	for second := 1.; second < clipSeconds-1; second += 2.5 {
		from := second + s.random.Float64()
		draw("captions", 4, from, from+0.3, side*(5+s.random.IntN(7))/100, fmt.Sprintf("%s%s:x=(w-tw)*%.2f:y=(h*0.85-th)*%.2f",
			pick(s.random, []string{sans, sans, "font=Noto Serif CJK SC:"}),
			pick(s.random, []string{
				"fontcolor=white:" + outline, "fontcolor=yellow:" + outline, "fontcolor=0x40ff40:" + outline, "fontcolor=red:borderw=2:bordercolor=white",
				"fontcolor=black:box=1:boxcolor=white:boxborderw=6", "fontcolor=white:box=1:boxcolor=black@0.5:boxborderw=6",
				"fontcolor=white:shadowx=2:shadowy=2", "fontcolor=yellow", "fontcolor=red",
			}), s.random.Float64(), s.random.Float64()))
	}
	for from := 0; c.ticker && from < clipSeconds-3; from += 3 {
		draw("scrolling", 6, float64(from), float64(from+3), side/16, fmt.Sprintf("%sfontcolor=white:x=w-(t-%d)*(w+tw)/3:y=h*0.05:%s", sans, from, outline))
	}
	return filters
}

// phrase returns text about as wide as length Chinese characters, and a keyword in it.
func (s *studio) phrase(length int) (text, keyword string) {
	for keyword == "" || s.used[keyword] {
		if s.random.IntN(2) == 0 {
			if clause := []rune(pick(s.random, s.chinese)); len(clause) >= length {
				text, keyword = string(clause[:length]), string(clause[s.random.IntN(length-3):][:3+s.random.IntN(2)])
			}
			continue
		}
		text, keyword = "", ""
		for _, word := range strings.Fields(pick(s.random, s.english)) {
			if len(text)+len(word) > 3*length {
				break
			}
			if text = strings.TrimSpace(text + " " + word); len(word) > max(4, len(keyword)) {
				keyword = strings.ToLower(word)
			}
		}
	}
	s.used[keyword] = true
	return text, keyword
}

func pick[T any](random *rand.Rand, from []T) T { return from[random.IntN(len(from))] }

// reportTiming reports the share of the keywords found that are one finding,
// whose start and end are both within 0.2 s of the truth.
func reportTiming(b *testing.B, group string, labels []label, found map[string]scanned) {
	var timed []bool
	for _, l := range labels {
		if f := l.among(found[l.file].Findings); l.shown != nil && len(f) > 0 && group != "scrolling" {
			ok := len(f) == 1 && math.Abs(f[0].From-l.shown.From) <= 0.2 && math.Abs(f[0].To-l.shown.To) <= 0.2
			if timed = append(timed, ok); !ok {
				note(b, "mistimed", l.file, fmt.Sprintf("%s: %d findings, the first at %.1f; want %.1f", l.keyword, len(f), f[0].interval, *l.shown))
			}
		}
	}
	if len(timed) > 0 {
		b.ReportMetric(percent(timed, func(ok bool) bool { return ok }), "%"+group+"-timed")
	}
}

func stockVideo(b *testing.B, file string) (all string, total time.Duration) {
	dir := b.TempDir()
	_, total = execute(b, "ffmpeg", "-i", file, "-vf", "fps=1", filepath.Join(dir, "%05d.png"))
	frames, err := filepath.Glob(filepath.Join(dir, "*.png"))
	if err != nil {
		b.Fatal(err)
	}
	for _, frame := range frames {
		text, cpu := stockPicture(b, frame)
		all, total = all+text, total+cpu
	}
	return all, total
}
