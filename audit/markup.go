package audit

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/moderation/moderation/internal/markup"
)

// A Format says how a text is written. The zero value is [Plain].
type Format string

// The formats of a text.
const (
	Plain    Format = "text"
	Markdown Format = "markdown"
	HTML     Format = "html"
)

// Limits on the files that one text holds in data: addresses.
const (
	maxEmbedded      = 100
	maxEmbeddedDepth = 3
)

// maxQuoted bounds the source that a finding quotes. Beyond it, it keeps the text as shown.
const maxQuoted = 2048

// AuditMarkup gives the verdict on a text as its reader sees it, with its link
// targets, alt texts and inline pictures. Spans are in the source. Markup past
// the limits on size and nesting is [ErrUnreadable].
func (m *Moderator) AuditMarkup(ctx context.Context, scene string, format Format, source string) (Result, error) {
	if format == "" || format == Plain {
		return m.AuditText(ctx, scene, source)
	}
	return m.Audit(ctx, Post{Scene: scene, Format: format, Body: source})
}

// A markupAudit is that of one body, and of the files inside it.
type markupAudit struct {
	*auditors
	source string
	record func(part string, in medium, report Report, err error)

	reported map[sighting]bool
	embedded map[string]bool
	pictures int
}

// A sighting is a finding that several readings of the same source may share.
type sighting struct {
	findingSubject
	markup.Span
	score float64
}

// auditBody records the parts of a post's body.
func (a *auditors) auditBody(ctx context.Context, post *Post, record func(string, medium, Report, error)) {
	switch post.Format {
	case "", Plain:
		if post.Body != "" {
			report, err := a.text.Audit(ctx, post.Body)
			record("body", inText, report, err)
		}
	case Markdown, HTML:
		m := markupAudit{auditors: a, source: post.Body, record: record, reported: map[sighting]bool{}, embedded: map[string]bool{}}
		if post.reading != nil {
			m.auditReading(ctx, post.reading, nil, 0)
		} else {
			m.audit(ctx, post.Format, post.Body, nil, 0)
		}
	default:
		record("body", inText, Report{}, fmt.Errorf("%w: the format %q is not text, markdown or html", ErrUnreadable, post.Format))
	}
}

// audit reads the body or, if within is not nil, a file embedded there.
func (m *markupAudit) audit(ctx context.Context, format Format, source string, within *markup.Span, depth int) {
	r, err := format.read(source)
	if err != nil {
		m.refuse(err.Error())
		return
	}
	m.auditReading(ctx, r, within, depth)
}

func (f Format) read(source string) (*markup.Reading, error) {
	if f == Markdown {
		return markup.ReadMarkdown(source)
	}
	return markup.ReadHTML(source)
}

func (m *markupAudit) auditReading(ctx context.Context, r *markup.Reading, within *markup.Span, depth int) {
	m.auditText(ctx, "body", &r.Shown, within)
	m.auditText(ctx, "body", &r.Styled, within)
	m.auditText(ctx, "links", &r.Links, within)
	m.auditText(ctx, "alt", &r.Labels, within)
	m.auditText(ctx, codePart, &r.Code, within)
	for _, file := range r.Embedded {
		if m.embedded[string(file.Data)] {
			continue
		}
		m.embedded[string(file.Data)] = true
		switch at := cmp.Or(within, &file.Span); {
		case len(m.embedded) > maxEmbedded || depth == maxEmbeddedDepth:
			m.refuse(fmt.Sprintf("the markup embeds more than %d files, or nests them more than %d deep", maxEmbedded, maxEmbeddedDepth))
			return
		case file.Data == nil:
			m.refuse(fmt.Sprintf("the data: address at byte %d is not valid base64", at.Start))
		case file.Markup:
			m.audit(ctx, HTML, string(file.Data), at, depth+1)
		default:
			m.auditPicture(ctx, file.Data, *at)
		}
	}
}

func (m *markupAudit) refuse(cause string) {
	m.record("body", inText, Report{}, fmt.Errorf("%w: %s", ErrUnreadable, cause))
}

// codePart is full of addresses that no reader is asked to visit.
const codePart = "markup"

func (m *markupAudit) auditText(ctx context.Context, part string, t *markup.Text, within *markup.Span) {
	text := t.String()
	if text == "" {
		return
	}
	report, err := m.text.Audit(ctx, text)
	var findings []Finding
	for _, f := range report.Findings {
		if part == codePart && f.Kind == KindContact && f.Category == contactCategory {
			continue
		}
		at := t.Locate(f.Start, f.End)
		if within != nil {
			at = *within
		} else if f.Text != "" && f.End > f.Start && at.End-at.Start <= maxQuoted {
			f.Text = m.source[at.Start:at.End]
		}
		f.Start, f.End = at.Start, at.End
		if s := (sighting{subjectOf(f), at, f.Score}); !m.reported[s] {
			m.reported[s] = true
			findings = append(findings, f)
		}
	}
	report.Findings = findings
	m.record(part, inText, report, err)
}

func (m *markupAudit) auditPicture(ctx context.Context, data []byte, at markup.Span) {
	report, err := m.image.Audit(ctx, Bytes(data))
	report.Findings = slices.Clone(report.Findings)
	for i := range report.Findings {
		report.Findings[i].Start, report.Findings[i].End = at.Start, at.End
	}
	// No pass ratio applies: blank pictures, which cost nothing to embed, would outvote any other.
	m.record(fmt.Sprintf("inline[%d]", m.pictures), inText, report, err)
	m.pictures++
}
