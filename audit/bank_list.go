package audit

import (
	"cmp"
	"encoding/csv"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/moderation/moderation/audit/pdq"
	"github.com/moderation/moderation/internal/textfile"
)

// A hashRow is a line of a list of hashes, by column.
type hashRow struct{ hash, category, label, score, quality string }

// column returns the field of r that a heading names, or nil.
func (r *hashRow) column(heading string) *string {
	switch strings.ToLower(heading) {
	case "hash", "pdq", "pdq_hash", "pdq hash", "pdqhash":
		return &r.hash
	case "category":
		return &r.category
	case "label", "name", "file", "filename", "path":
		return &r.label
	case "score":
		return &r.score
	case "quality":
		return &r.quality
	}
	return nil
}

// ReadHashes reads a list of hashes of up to 1 GiB, as [ReadBankSource] does from a file of that name.
func ReadHashes(r io.Reader, name, encoding string) (BankSource, error) {
	e, err := textfile.Lookup(encoding)
	if err != nil {
		return BankSource{}, err
	}
	const maxBytes = 1 << 30
	text, err := e.ReadAll(r, 0, maxBytes)
	if err != nil {
		return BankSource{}, fmt.Errorf("%s: %w", name, err)
	}
	return parseHashList(text, name)
}

func parseHashList(text, path string) (BankSource, error) {
	s := BankSource{Pictures: make([]BlockedPicture, 0, min(textfile.CountLineEnds(text), len(text)/64)+1)}
	category := strings.TrimSuffix(filepath.Base(path), filepath.Ext(path))
	var headings, fields []string
	var stray error // a line that is wrong, unless it turns out to be a title above the headings
	var row hashRow
	for n, line := range textfile.Lines(text) {
		if line = strings.TrimPrefix(line, "\uFEFF"); trim(line) == "" || trim(line)[0] == '#' {
			continue
		}
		fields = splitHashRow(fields[:0], strings.Trim(line, " "))
		if !slices.ContainsFunc(fields, func(f string) bool { return f != "" }) {
			continue
		}
		if row = (hashRow{}); headings == nil {
			row.guess(fields)
		}
		for i, heading := range headings[:min(len(headings), len(fields))] {
			if column := row.column(heading); column != nil {
				*column = fields[i]
			}
		}
		p, quality, err := row.parse(category)
		first := len(s.Pictures)+len(s.TooPlain) == 0
		switch {
		case err == nil && quality < pdq.MinQuality:
			s.TooPlain = append(s.TooPlain, fmt.Sprintf("%s: line %d", path, n))
		case err == nil:
			s.Pictures = append(s.Pictures, p)
		case namesHashColumn(fields):
			headings, stray = slices.Clone(fields), nil
		case first && headings == nil:
			stray = cmp.Or(stray, fmt.Errorf("%s: line %d: %w", path, n, err))
		default:
			return BankSource{}, fmt.Errorf("%s: line %d: %w", path, n, err)
		}
		if err == nil && stray != nil {
			break
		}
	}
	if stray != nil {
		return BankSource{}, stray
	}
	return s, nil
}

func namesHashColumn(fields []string) bool {
	var r hashRow
	// "pdq" and a mistyped hash are no headings.
	return slices.ContainsFunc(fields, func(f string) bool { return r.column(f) == &r.hash }) &&
		!slices.ContainsFunc(fields, func(f string) bool { return len(f) > 16 && strings.Trim(f[:16], "0123456789abcdefABCDEF") == "" })
}

// splitHashRow appends the fields of a line, which its first separator divides.
func splitHashRow(fields []string, line string) []string {
	separator := ' '
	for _, r := range line {
		if r == '\t' || r == ',' || r == ';' || r == '|' || r == '，' {
			separator = r
			break
		}
	}
	switch {
	case strings.Contains(line, `"`):
		reader := csv.NewReader(strings.NewReader(line))
		reader.Comma, reader.LazyQuotes = separator, true
		if fields, _ = reader.Read(); len(fields) == 0 {
			return []string{line}
		}
	case separator == ' ':
		fields = slices.AppendSeq(fields, strings.FieldsSeq(line))
	default:
		fields = slices.AppendSeq(fields, strings.SplitSeq(line, string(separator)))
	}
	for i := range fields {
		fields[i] = strings.TrimSpace(fields[i])
	}
	if hash, rest, ok := strings.Cut(fields[0], " "); ok && isHash(hash) { // and the separator is part of a label
		fields = slices.Replace(fields, 0, 1, hash, strings.TrimSpace(rest))
	}
	return fields
}

func isHash(s string) bool {
	_, err := pdq.Parse(s)
	return err == nil
}

// guess fills r from a line without headings: hash[,category[,label]], or as
// Meta's tools print it, hash,quality,file or hash=…,quality=…,filename=….
func (r *hashRow) guess(fields []string) {
	if strings.HasPrefix(fields[0], "hash=") {
		for _, field := range fields {
			if heading, value, _ := strings.Cut(field, "="); r.column(heading) != nil {
				*r.column(heading) = value
			}
		}
		return
	}
	at := 0
	if len(fields) > 1 {
		at = max(slices.IndexFunc(fields, isHash), 0)
	}
	before, after := fields[:at], fields[at+1:]
	if r.hash = fields[at]; at > 0 && !strings.EqualFold(before[0], "pdq") {
		r.label = strings.Join(before, " ")
	}
	if len(after) == 0 {
		return
	}
	// A number alone may as well be an ID, and taking it for a quality would drop the entry.
	if n, err := strconv.Atoi(after[0]); err == nil && n <= 100 && isFileName(after[len(after)-1]) {
		r.quality, after = after[0], after[1:]
	} else if err != nil && !isFileName(after[0]) && !strings.HasPrefix(after[0], "#") {
		r.category, after = after[0], after[1:]
	}
	r.label = cmp.Or(strings.Trim(strings.Join(after, " "), "# "), r.label)
}

func isFileName(s string) bool { return strings.ContainsAny(s, `./\`) }

func (r *hashRow) parse(category string) (p BlockedPicture, quality int, err error) {
	if p.Hash, err = pdq.Parse(r.hash); err != nil {
		return p, 0, fmt.Errorf("%.80q is no hash: %w", r.hash, err)
	}
	p.Category, p.Label, quality = cmp.Or(textfile.UnescapeFormula(r.category), category), textfile.UnescapeFormula(r.label), 100
	if r.score != "" {
		score, err := strconv.ParseFloat(strings.Replace(r.score, ",", ".", 1), 64)
		if err != nil || !isShare(score) {
			return p, 0, fmt.Errorf("the score %.80q is not a number from 0 to 1", r.score)
		}
		p.Score = &score
	}
	if r.quality != "" {
		if quality, err = strconv.Atoi(r.quality); err != nil {
			return p, 0, fmt.Errorf("the quality %.80q is not a whole number", r.quality)
		}
	}
	return p, quality, nil
}
