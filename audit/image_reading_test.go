package audit_test

import (
	"bytes"
	"context"
	"errors"
	"image"
	"image/png"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/moderation/moderation/audit"
)

// printed sets pieces of text 20 pixels square, from a point and a step apart.
func printed(text string, x, y int, step image.Point, confidence float64) (line audit.Line) {
	for i, piece := range strings.Fields(text) {
		box := image.Rect(x, y, x+20, y+20).Add(step.Mul(i))
		line.Words = append(line.Words, audit.Word{Text: piece, Box: box, Confidence: confidence})
	}
	return line
}

func TestWordsAreFoundAsAReaderSeesThem(t *testing.T) {
	row := func(text string, x, y int) audit.Line { return printed(text, x, y, image.Pt(20, 0), 0.9) }
	column := func(text string, x int) audit.Line { return printed(text, x, 0, image.Pt(0, 20), 0.9) }
	slanted := func(text string, x, y int) audit.Line { return printed(text, x, y, image.Pt(14, 8), 0.9) }
	doubtful := func(text string, confidence float64) []audit.Line {
		return []audit.Line{printed(text, 0, 0, image.Pt(20, 0), confidence)}
	}
	type lines = []audit.Line
	for name, c := range map[string]struct {
		lines lines
		entry string // found once; "" for nothing
		score float64
	}{
		"wrapped":                {lines{row("欢 迎 来 网 上 赌", 0, 0), row("博 赢 钱", 0, 30)}, "赌博", 1},
		"wrapped, out of order":  {lines{row("博 赢 钱", 0, 30), row("别 的", 500, 0), row("欢 迎 来 网 上 赌", 0, 0)}, "赌博", 1},
		"wrapped and centred":    {lines{row("代 开", 60, 0), row("发 票 欢 迎 咨 询 我 们", 0, 30)}, "代开发票", 1},
		"wrapped column":         {lines{column("博 赢 钱", 70), column("欢 迎 来 网 上 赌", 100)}, "赌博", 1},
		"wrapped on a slant":     {lines{slanted("本 公 司 长 期 代 开", 100, 0), slanted("发 票 欢 迎", 88, 21)}, "代开发票", 1},
		"wrapped phrase":         {lines{row("you can all win easy", 0, 0), row("money now", 0, 30)}, "easy money", 1},
		"hyphenated":             {lines{row("come to our new ca-", 0, 0), row("sino now", 0, 30)}, "casino", 1},
		"hyphenated, innocent":   {lines{row("we will have to ass-", 0, 0), row("ign it", 0, 30)}, "", 0},
		"a row in two parts":     {lines{row("代 开", 0, 0), row("发 票", 55, 0)}, "代开发票", 1},
		"far below":              {lines{row("本 公 司 长 期 代 开", 0, 0), row("发 票", 0, 200)}, "", 0},
		"far beside":             {lines{row("easy", 0, 0), row("money", 300, 0)}, "", 0},
		"items of a list":        {lines{row("禁 赌", 0, 0), row("博 物 馆", 0, 30)}, "", 0},
		"scattered":              {lines{row("代", 0, 0), row("开", 200, 90), row("发", 30, 300), row("票", 400, 9)}, "", 0},
		"read twice":             {lines{row("赌 博", 0, 0), row("赌 博", 1, 1)}, "赌博", 1},
		"spaces dropped":         {lines{row("BESTCASINOHERE", 0, 0)}, "casino", 1},
		"spaces dropped, phrase": {lines{row("wineasymoneynow", 0, 0)}, "easy money", 1},
		"inside a word":          {lines{row("firstclassticket classic", 0, 0)}, "", 0},
		"just clear":             {doubtful("代 开 发 票", 0.8), "代开发票", 1},
		"doubtful":               {doubtful("代 开 发 票", 0.6), "代开发票", 0.73},
		"short guess":            {doubtful("ass", 0.3), "", 0},
		"clear disguise":         {doubtful("赌 * 博", 0.9), "赌博", 1},
		"junk as noise":          {doubtful("赌 ~ 博", 0.6), "", 0},
		"clear homophone":        {doubtful("带 开 发 票", 0.9), "代开发票", 0.6},
		"junk as homophone":      {doubtful("带 开 发 票", 0.6), "", 0},
	} {
		t.Run(name, func(t *testing.T) {
			engine := fakeEngine(func(context.Context, image.Image) ([]audit.Line, error) { return c.lines, nil })
			auditor := imageAuditor(t, engine, listing("赌博", "代开发票", "easy money", "casino", "ass").Lexicon)
			report, err := auditor.Audit(t.Context(), blank(t, 1))
			found := report.Findings
			if err != nil || c.entry == "" && len(found) > 0 ||
				c.entry != "" && (len(found) != 1 || found[0].Entry != c.entry || found[0].Score != c.score || found[0].Box == nil) {
				t.Errorf("findings = %+v, %v; want %q with score %v", found, err, c.entry, c.score)
			}
		})
	}
}

func blank(t *testing.T, width int) audit.Media {
	t.Helper()
	var file bytes.Buffer
	if err := png.Encode(&file, image.NewGray(image.Rect(0, 0, width, 1))); err != nil {
		t.Fatal(err)
	}
	return audit.Bytes(file.Bytes())
}

// A slowEngine takes a second to read its text, and counts how often it begins.
type slowEngine struct {
	text  string
	reads atomic.Int32
}

func (*slowEngine) Name() string { return "slow" }

func (e *slowEngine) Read(ctx context.Context, _ image.Image) ([]audit.Line, error) {
	e.reads.Add(1)
	select {
	case <-time.After(time.Second):
		return typeset(e.text), nil
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

func TestAPictureIsReadOnce(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		engine, other := &slowEngine{text: "casino"}, &slowEngine{text: "nothing"}
		var m audit.Moderator
		use := func(engine audit.Engine, word string) {
			config := listing(word)
			config.OCR = engine
			if err := m.Replace(config); err != nil {
				t.Fatal(err)
			}
		}
		check := func(picture audit.Media, verdict audit.Verdict, reads int32) {
			if r, err := m.AuditImage(t.Context(), "", picture); err != nil || r.Verdict != verdict || engine.reads.Load() != reads {
				t.Errorf("%v, %v after %d readings; want %v after %d", r.Verdict, err, engine.reads.Load(), verdict, reads)
			}
		}
		picture := blank(t, 1)
		use(engine, "poker")
		var copies sync.WaitGroup
		for range 4 {
			copies.Go(func() { check(picture, audit.Pass, 1) })
		}
		copies.Wait()
		use(engine, "casino")
		check(picture, audit.Block, 1)
		check(blank(t, 2), audit.Block, 2)
		use(other, "casino")
		check(picture, audit.Pass, 2)
	})
}

func TestACopyOutlivesTheCallerThatWasReadingIt(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		auditor, picture := imageAuditor(t, &slowEngine{text: "casino"}, listing("casino").Lexicon), blank(t, 1)
		hurried, cancel := context.WithTimeout(t.Context(), time.Millisecond)
		defer cancel()
		go func() {
			if _, err := auditor.Audit(hurried, picture); !errors.Is(err, context.DeadlineExceeded) {
				t.Errorf("error = %v; want the deadline", err)
			}
		}()
		synctest.Wait()
		if report, err := auditor.Audit(t.Context(), picture); err != nil || len(report.Findings) != 1 {
			t.Errorf("report = %+v, %v; want casino", report, err)
		}
	})
}

func TestOldReadingsAreForgotten(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		engine := &slowEngine{text: strings.Repeat(".", 12<<20)}
		auditor := audit.NewImage(engine, reporting[string](audit.Report{}, nil)[0])
		for _, width := range []int{1, 2, 1, 3, 1, 2} { // two fit, and 1 is kept in use
			if _, err := auditor.Audit(t.Context(), blank(t, width)); err != nil {
				t.Fatal(err)
			}
		}
		if reads := engine.reads.Load(); reads != 4 {
			t.Errorf("%d readings; want 4", reads)
		}
	})
}

func TestPhoneFormatsAreRefusedByName(t *testing.T) {
	auditor := imageAuditor(t, alwaysReading(""), audit.Lexicon{})
	for brand, name := range map[string]string{
		"heic": "HEIC", "heix": "HEIC", "hevc": "HEIC", "mif1": "HEIF", "msf1": "HEIF", "avif": "AVIF", "avis": "AVIF",
	} {
		file := []byte("\x00\x00\x00\x18ftyp" + brand + "\x00\x00\x00\x00mif1miaf")
		if _, err := auditor.Audit(t.Context(), audit.Bytes(file)); !errors.Is(err, audit.ErrUnreadable) || !strings.Contains(err.Error(), name) {
			t.Errorf("%s: error = %v; want ErrUnreadable with %s", brand, err, name)
		}
	}
}
