package audit

import (
	"context"
	"errors"
	"fmt"
	"image"
	"io"
	"slices"

	"golang.org/x/sync/semaphore"

	"github.com/moderation/moderation/audit/internal/picture"
)

const maxPictureBytes = 100 << 20

// pixelBudget bounds the pixels being worked on. It belongs to the process, as
// memory does, however many auditors there are.
var pixelBudget = semaphore.NewWeighted(picture.MaxPixels + maxPictureBytes/4)

var errNoEngine = errors.New("pictures and video cannot be read without an OCR engine; pass one from ocr.New")

// Image audits the text in JPEG, PNG, GIF, WebP and BMP pictures, and in every
// frame of an animation. It is safe for concurrent use; callers wait their turn
// when large pictures would otherwise exhaust memory.
type Image struct {
	viewers  panel[image.Image]
	glancers panel[image.Image] // look for what is not text
}

// NewImage returns an auditor that gives text what engine reads in a picture.
// It remembers recent readings, so a copy of a picture is not read again.
// With a nil engine, every picture is an error.
func NewImage(engine Engine, text Auditor[string, Report]) *Image {
	words, _ := text.(*Text)
	return newImage(engine, text, words, new(readingMemory))
}

// newImage uses words, if not nil, to restore the spaces that engine drops.
func newImage(engine Engine, text Auditor[string, Report], words *Text, memory *readingMemory) *Image {
	if engine == nil {
		return &Image{}
	}
	reader := textReader{engine: memory.around(engine), text: text}
	if words != nil {
		reader.split = words.matcher.Split
	}
	return &Image{viewers: panel[image.Image]{reader}}
}

func (a *Image) blind() bool { return a == nil || len(a.viewers) == 0 }

// Audit reports the findings in a picture, each with its box. A picture that is
// broken, unsupported or too large is an [ErrUnreadable].
func (a *Image) Audit(ctx context.Context, media Media) (Report, error) {
	if a.blind() {
		return Report{}, errNoEngine
	}
	file, err := media.open()
	if err != nil {
		return Report{}, err
	}
	defer file.Close()
	if file.Size() > maxPictureBytes {
		return Report{}, fmt.Errorf("%w: the picture is larger than %d MiB", ErrUnreadable, maxPictureBytes>>20)
	}
	header, err := picture.ReadHeader(file, file.MIME)
	if err != nil {
		return Report{}, fmt.Errorf("%w: %w", ErrUnreadable, err)
	}
	weight := header.Pixels() + file.Size()/4 // four bytes of file weigh as much as a pixel
	if err := pixelBudget.Acquire(ctx, weight); err != nil {
		return Report{}, err
	}
	defer pixelBudget.Release(weight)
	data := make([]byte, file.Size())
	if _, err := io.ReadFull(io.NewSectionReader(file, 0, file.Size()), data); err != nil {
		return Report{}, err
	}

	var report Report
	auditors := slices.Concat(a.viewers, a.glancers)
	for view, err := range header.Views(data) {
		if err != nil {
			return Report{}, fmt.Errorf("%w: %w", ErrUnreadable, err)
		}
		seen, err := auditors.Audit(ctx, view)
		if err != nil {
			return Report{}, err
		}
		report.Checks = union(report.Checks, seen.Checks)
		report.Omitted = max(report.Omitted, seen.Omitted) // views repeat one another
		report.Findings = addSightings(report.Findings, seen.Findings)
	}
	return report, nil
}

// A textReader audits the text in one upright, opaque picture or frame.
type textReader struct {
	engine Engine
	text   Auditor[string, Report]
	split  func(run string) []string
}

func (a textReader) Audit(ctx context.Context, view image.Image) (Report, error) {
	lines, err := a.engine.Read(ctx, view)
	if err != nil {
		return Report{}, err
	}
	read := transcribe(lines, a.split)
	report, err := a.text.Audit(ctx, string(read.text))
	if err != nil {
		return Report{}, err
	}
	var findings []Finding
	for _, f := range report.Findings {
		if err := f.validate(); err != nil { // before merging can hide it
			return Report{}, err
		}
		if f, ok := read.place(f); ok {
			findings = append(findings, f)
		}
	}
	checks := append([]string{"ocr:" + a.engine.Name()}, report.Checks...)
	return Report{Findings: addSightings(nil, findings), Omitted: report.Omitted, Checks: checks}, nil
}

// addSightings adds findings from the same picture. What was already seen in
// the same place, in another view or reading, counts once, at its higher score.
func addSightings(known, seen []Finding) []Finding {
	for _, f := range seen {
		i := slices.IndexFunc(known, func(k Finding) bool {
			return subjectOf(k) == subjectOf(f) && (k.Box == nil || k.Box.rectangle().Overlaps(f.Box.rectangle()))
		})
		if i < 0 {
			known = append(known, f)
		} else if f.Score > known[i].Score {
			known[i] = f
		}
	}
	return known
}

// A findingSubject is what stays the same when one thing is seen again.
type findingSubject struct {
	kind           Kind
	category, what string
}

func subjectOf(f Finding) findingSubject {
	if f.Entry == "" {
		return findingSubject{f.Kind, f.Category, f.Text}
	}
	return findingSubject{f.Kind, f.Category, f.Entry}
}
