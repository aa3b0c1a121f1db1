package scan

import (
	"fmt"
	"strconv"
	"unicode/utf8"

	"github.com/moderation/moderation/audit"
	"github.com/moderation/moderation/internal/terminal"
)

// JSON prints one object a line for every item.
//
// It appends the bytes itself because encoding/json takes several times as long
// as auditing a line does. A test holds the two to the same findings.
type JSON struct{}

func (JSON) label(path string) string { return string(appendString([]byte(`{"path":`), path)) }

func (JSON) appendItem(b []byte, label string, it *item) []byte {
	b = append(b, label...)
	if it.line > 0 {
		b = appendInt(b, `,"line":`, it.line)
	}
	if it.err != nil {
		return append(appendString(append(b, `,"error":`...), it.err.Error()), "}\n"...)
	}
	b = append(append(b, `,"verdict":"`...), it.Verdict.String()...)
	if it.Action != it.Verdict {
		b = append(append(b, `","action":"`...), it.Action.String()...)
	}
	b = append(b, `","findings":[`...)
	for i := range it.Findings {
		if i > 0 {
			b = append(b, ',')
		}
		b = appendFinding(b, &it.Findings[i])
	}
	b = append(b, ']')
	if it.Omitted > 0 {
		b = appendInt(b, `,"omitted":`, it.Omitted)
	}
	if it.Unaudited {
		b = append(b, `,"unaudited":true`...)
	}
	b = appendStrings(b, `,"checks":`, it.Checks)
	return append(append(append(b, `,"policy_version":"`...), it.PolicyVersion...), "\"}\n"...)
}

func appendFinding(b []byte, f *audit.Finding) []byte {
	b = appendString(append(b, `{"kind":`...), string(f.Kind))
	b = appendString(append(b, `,"category":`...), f.Category)
	b = appendOptional(b, `,"entry":`, f.Entry)
	b = appendOptional(b, `,"text":`, f.Text)
	b = appendInt(b, `,"start":`, f.Start)
	b = appendInt(b, `,"end":`, f.End)
	b = appendFloat(b, `,"score":`, f.Score)
	b = appendStrings(b, `,"disguises":`, f.Disguises)
	b = appendOptional(b, `,"doubt":`, string(f.Doubt))
	b = appendOptional(b, `,"part":`, f.Part)
	if box := f.Box; box != nil {
		b = fmt.Appendf(b, `,"box":{"x":%d,"y":%d,"width":%d,"height":%d}`, box.X, box.Y, box.Width, box.Height)
	}
	if f.Interval != nil {
		b = appendFloat(appendFloat(b, `,"from":`, f.From), `,"to":`, f.To)
	}
	if f.Evidence != nil {
		b = append(appendFloat(b, `,"evidence":{"at":`, f.Evidence.At), '}')
	}
	return append(b, '}')
}

func appendInt(b []byte, key string, n int) []byte {
	return strconv.AppendInt(append(b, key...), int64(n), 10)
}

func appendFloat(b []byte, key string, x float64) []byte {
	if x == 1 { // nearly every score
		return append(append(b, key...), '1')
	}
	return strconv.AppendFloat(append(b, key...), x, 'f', -1, 64)
}

func appendOptional(b []byte, key, s string) []byte {
	if s == "" {
		return b
	}
	return appendString(append(b, key...), s)
}

func appendStrings(b []byte, key string, list []string) []byte {
	if len(list) == 0 {
		return b
	}
	b = append(append(b, key...), '[')
	for _, s := range list {
		b = append(appendString(b, s), ',')
	}
	b[len(b)-1] = ']'
	return b
}

// appendString quotes s. Beyond what JSON demands, it escapes what could steer a terminal.
func appendString(b []byte, s string) []byte {
	b = append(b, '"')
	copied := 0
	for i, r := range s {
		if r >= '#' && r < 0x7F && r != '\\' || r >= 0x3000 && r < 0xFFFD {
			continue
		}
		switch {
		case r == '"' || r == '\\':
			b = append(append(b, s[copied:i]...), '\\')
			copied = i
		case terminal.Steers(r):
			_, size := utf8.DecodeRuneInString(s[i:])
			b = fmt.Appendf(append(b, s[copied:i]...), `\u%04x`, r)
			copied = i + size
		}
	}
	return append(append(b, s[copied:]...), '"')
}
