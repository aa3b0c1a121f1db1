package doctor

import (
	"context"
	_ "embed"
	"errors"
	"fmt"
	"os/exec"
	"slices"

	"github.com/moderation/moderation/audit"
	"github.com/moderation/moderation/audit/remote"
	"github.com/moderation/moderation/ocr"
)

var (
	//go:embed sample.png
	samplePicture []byte
	//go:embed sample.mp4
	sampleVideo []byte
)

// sampleWords are shown in both samples.
var sampleWords = []string{"天气", "morning"}

const fixEngine = "install or run what this names; docs/ocr.md lists what each engine needs"

// Pictures has the engine read Chinese and English in a picture.
func Pictures(ctx context.Context, config ocr.Config) Result {
	engine, err := findWords(config, func(m *audit.Moderator) (audit.Result, error) {
		return m.AuditImage(ctx, "", audit.Bytes(samplePicture))
	})
	switch {
	case err != nil:
		return Failed(err, fixEngine)
	case config.Engine == "" && engine == ocr.Tesseract:
		return Result{Warning, "tesseract read a sample, but misses many words in real adverts", "run, as the user who runs the daemon: auditd ocr install"}
	}
	return OK("%s read Chinese and English in a sample", engine)
}

// Video has ffmpeg decode a clip, and the engine read it.
func Video(ctx context.Context, config ocr.Config) Result {
	for _, program := range []string{"ffmpeg", "ffprobe"} {
		if _, err := exec.LookPath(program); err != nil {
			return Failed(err, "apt install ffmpeg")
		}
	}
	_, err := findWords(config, func(m *audit.Moderator) (audit.Result, error) {
		return m.AuditVideo(ctx, "", audit.Bytes(sampleVideo))
	})
	if err != nil {
		return Failed(err, "mend pictures first; then see that ffmpeg can decode H.264, and that TMPDIR can be written")
	}
	return OK("ffmpeg decoded a sample, and its caption was read")
}

func findWords(config ocr.Config, in func(*audit.Moderator) (audit.Result, error)) (ocr.Engine, error) {
	engine, err := ocr.New(config)
	if err != nil {
		return "", err
	}
	defer engine.Close()
	m, err := audit.New(audit.Config{OCR: engine, Lexicon: audit.Lexicon{Words: audit.Words("sample", sampleWords...)}})
	if err != nil {
		return "", err
	}
	result, err := in(m)
	if err != nil {
		return "", err
	}
	for _, word := range sampleWords {
		if !slices.ContainsFunc(result.Findings, func(f audit.Finding) bool { return f.Entry == word }) {
			return "", fmt.Errorf("%s did not find %s in the sample", engine.Name(), word)
		}
	}
	return ocr.Engine(engine.Name()), nil
}

// Remote sends the endpoint a greeting and, if it takes pictures, the sample.
func Remote(ctx context.Context, config remote.Config) Result {
	const fix = "check url, model and images in [remote], and AUDITD_REMOTE_API_KEY"
	var c audit.Config
	if err := remote.Attach(&c, config); err != nil {
		return Failed(err, fix)
	}
	m, err := audit.New(c)
	if err != nil {
		return Failed(err, fix)
	}
	post, sent := audit.Post{Body: "Good morning"}, "a sentence"
	if !config.TextOnly {
		post.Cover, sent = audit.Bytes(samplePicture), "a sentence and a picture"
	}
	_, err = m.Audit(ctx, post)
	if part, ok := errors.AsType[*audit.PartError](err); ok {
		err = part.Unwrap()
	}
	if err != nil {
		return Failed(err, fix)
	}
	return OK("the endpoint judged %s", sent)
}
