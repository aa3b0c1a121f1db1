package scan

import (
	"fmt"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/moderation/moderation/audit"
	"github.com/moderation/moderation/internal/terminal"
	"github.com/moderation/moderation/internal/textfile"
)

// Text prints a row for each finding of a flagged item, with the hit in its context:
//
//	path:line: verdict [category: entry] context
type Text struct{ Color bool }

// The colours are ripgrep's, where it has one for the purpose.
const (
	colorPath   = "\x1b[35m"
	colorPlace  = "\x1b[32m"
	colorHit    = "\x1b[1;31m"
	colorBlock  = "\x1b[31m"
	colorReview = "\x1b[33m"
	colorReset  = "\x1b[0m"
)

// Of a long line, this many bytes are shown on each side of a hit, and of the hit.
const (
	contextBytes = 48
	hitBytes     = 400
)

func (f Text) label(path string) string { return string(f.paint(nil, colorPath, path)) }

func (f Text) paint(b []byte, color, s string) []byte {
	if !f.Color {
		return terminal.AppendPrintable(b, s)
	}
	return append(terminal.AppendPrintable(append(b, color...), s), colorReset...)
}

func (f Text) appendItem(b []byte, label string, it *item) []byte {
	if it.err != nil || it.Verdict == audit.Pass {
		return b
	}
	var seen bookmark
	var head []byte // of a row, up to its verdict; the same for all those of a line
	for i := range it.Findings {
		if start := len(b); i == 0 || it.line == 0 {
			b = f.appendPlace(append(b, label...), it, &it.Findings[i], &seen)
			b = f.paint(b, colorOf(it.Verdict), it.Verdict.String())
			head = b[start:]
		} else {
			b = append(b, head...)
		}
		b = f.appendHit(b, it, &it.Findings[i], &seen)
	}
	if it.Omitted > 0 {
		if b = append(b, label...); it.line > 0 {
			b = f.appendLine(append(b, ':'), it.line)
		}
		b = fmt.Appendf(b, ": and %d more findings\n", it.Omitted)
	}
	return b
}

func colorOf(v audit.Verdict) string {
	return [...]string{audit.Pass: colorPlace, audit.Review: colorReview, audit.Block: colorBlock}[v]
}

func (f Text) appendPlace(b []byte, it *item, finding *audit.Finding, seen *bookmark) []byte {
	switch b = append(b, ':'); {
	case it.line > 0:
		b = f.appendLine(b, it.line)
	case it.text != "":
		b = f.appendLine(b, seen.lineAt(it.text, finding.Start))
	default:
		b = f.paint(b, colorPlace, placeInMedia(finding))
	}
	return append(b, ": "...)
}

// appendHit ends a row.
func (f Text) appendHit(b []byte, it *item, finding *audit.Finding, seen *bookmark) []byte {
	b = appendReason(b, finding)
	if it.text != "" && finding.Box == nil { // an inline picture's source tells a reader nothing
		b = f.appendContext(b, it.text, finding.Start, finding.End, seen)
	} else {
		b = f.paint(b, colorHit, finding.Text)
	}
	return append(b, '\n')
}

func (f Text) appendLine(b []byte, line int) []byte {
	if !f.Color {
		return strconv.AppendInt(b, int64(line), 10)
	}
	return f.paint(b, colorPlace, strconv.Itoa(line))
}

func appendReason(b []byte, finding *audit.Finding) []byte {
	b = terminal.AppendPrintable(append(b, " ["...), finding.Category)
	if finding.Entry != "" {
		b = terminal.AppendPrintable(append(b, ": "...), finding.Entry)
	} else if finding.Kind == audit.KindQR {
		b = append(b, ": QR code"...)
	}
	if finding.Score != 1 {
		b = strconv.AppendFloat(append(b, ", "...), finding.Score, 'g', 3, 64)
	}
	if finding.Doubt != "" {
		b = terminal.AppendPrintable(append(b, ", doubt: "...), string(finding.Doubt))
	}
	return append(b, "] "...)
}

// placeInMedia gives a finding's seconds, and its box as WIDTHxHEIGHT+X+Y.
func placeInMedia(finding *audit.Finding) string {
	var places []string
	if finding.Interval != nil {
		places = append(places, fmt.Sprintf("%.1fs-%.1fs", finding.From, finding.To))
	}
	if box := finding.Box; box != nil {
		places = append(places, fmt.Sprintf("%dx%d+%d+%d", box.Width, box.Height, box.X, box.Y))
	}
	return strings.Join(places, ":")
}

// appendContext appends text[start:end] with what is near it on its line.
func (f Text) appendContext(b []byte, text string, start, end int, seen *bookmark) []byte {
	from := startOfRune(text, max(start-contextBytes, 0))
	to := max(end, startOfRune(text, min(end+contextBytes, len(text))))
	asItIs := !f.Color && end-start <= hitBytes &&
		startOfRune(text, start) == start && startOfRune(text, end) == end && seen.isPlain(text, from, to)
	if !asItIs {
		for i := lineEnd(text, from, start); i < start; i = lineEnd(text, from, start) {
			from = i + 1
		}
		to = lineEnd(text, end, to)
	}

	if from > 0 && !endsLine(text[from-1]) {
		b = append(b, "…"...)
	}
	switch {
	case asItIs:
		b = append(b, text[from:to]...)
	case end-start > hitBytes:
		b = terminal.AppendPrintable(b, text[from:start])
		return append(f.paint(b, colorHit, text[start:startOfRune(text, start+hitBytes)]), "…"...)
	default:
		b = f.paint(terminal.AppendPrintable(b, text[from:start]), colorHit, text[start:end])
		b = terminal.AppendPrintable(b, text[end:to])
	}
	if to < len(text) && !endsLine(text[to]) {
		b = append(b, "…"...)
	}
	return b
}

func endsLine(c byte) bool { return c == '\n' || c == '\r' }

// lineEnd returns the place of the first line end in text[from:to], or else to.
func lineEnd(text string, from, to int) int {
	for _, c := range [...]byte{'\n', '\r'} {
		if i := strings.IndexByte(text[from:to], c); i >= 0 {
			to = from + i
		}
	}
	return to
}

// startOfRune moves i back to the start of the character that it is in.
func startOfRune(s string, i int) int {
	for i > 0 && i < len(s) && !utf8.RuneStart(s[i]) {
		i--
	}
	return i
}

// A bookmark keeps what is known of one text, so that it is read only once if its findings are in order.
type bookmark struct {
	offset, ends       int // how many line ends there are before offset
	plainFrom, plainTo int // a stretch that needs no escapes
}

func (m *bookmark) lineAt(text string, offset int) int {
	if offset < m.offset {
		m.offset, m.ends = 0, 0
	}
	m.ends += textfile.CountLineEnds(text[m.offset:offset])
	m.offset = offset
	return m.ends + 1
}

// isPlain is [terminal.IsPlain] of the characters in text[from:to].
func (m *bookmark) isPlain(text string, from, to int) bool {
	if from < m.plainFrom || from > m.plainTo {
		m.plainFrom, m.plainTo = from, from
	}
	if to > m.plainTo && terminal.IsPlain(text[m.plainTo:to]) {
		m.plainTo = to
	}
	return to <= m.plainTo
}
