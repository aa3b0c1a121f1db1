package audit

import (
	"context"
	"errors"
	"fmt"
	"image"

	"github.com/moderation/moderation/audit/internal/qr"
	"github.com/moderation/moderation/internal/grey"
)

// newGlancer returns the auditor of what a view shows beyond words: QR codes,
// and the pictures of the bank. It costs little beside OCR.
func newGlancer(text Auditor[string, Report], contacts bool, bank Bank) Auditor[image.Image, Report] {
	glancers := panel[*image.Gray]{codeReader{text, contacts}}
	if bank.Len() > 0 {
		glancers = append(glancers, Func[*image.Gray, Report](bank.glance))
	}
	return Func[image.Image, Report](func(ctx context.Context, view image.Image) (Report, error) {
		return glancers.Audit(ctx, grey.Of(view))
	})
}

// A way to get in touch means review under the default thresholds: it may be innocent.
const (
	contactCategory = "contact"
	contactScore    = 0.6
)

// A codeReader audits the payloads of the QR codes in a view.
type codeReader struct {
	text     Auditor[string, Report]
	contacts bool // a code is itself a finding
}

var codeChecks = []string{"qr"}

func (a codeReader) Audit(ctx context.Context, view *image.Gray) (Report, error) {
	codes, err := qr.Find(ctx, view)
	if errors.Is(err, qr.ErrCrowded) {
		err = fmt.Errorf("%w: %w", ErrUnreadable, err)
	}
	if err != nil {
		return Report{}, err
	}
	report := Report{Checks: codeChecks}
	for _, code := range codes {
		var findings []Finding
		if a.contacts {
			f := Finding{Kind: KindQR, Category: contactCategory, Score: contactScore}
			if len(code.Readings) > 0 {
				f.Text, f.End = code.Readings[0], len(code.Readings[0])
			}
			findings = append(findings, f)
		}
		for _, payload := range code.Readings {
			read, err := a.text.Audit(ctx, payload)
			if err != nil {
				return Report{}, err
			}
			findings = append(findings, read.Findings...)
			report.Omitted += read.Omitted
			report.Checks = union(report.Checks, read.Checks)
		}
		for i := range findings {
			if err := findings[i].validate(); err != nil { // before merging can hide it
				return Report{}, err
			}
			findings[i].Box = boxAround(code.Box)
		}
		report.Findings = append(report.Findings, addSightings(nil, findings)...)
	}
	return report, nil
}

func boxAround(r image.Rectangle) *Box { return &Box{r.Min.X, r.Min.Y, r.Dx(), r.Dy()} }
