package audit

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/moderation/moderation/audit/pdq"
	"github.com/moderation/moderation/internal/table"
	"github.com/moderation/moderation/internal/textfile"
)

// A hashRow is a line of a list of hashes, by column.
type hashRow struct{ hash, category, label, score, quality string }

// column returns the field of r that a heading names, or nil.
func (r *hashRow) column(heading string) *string {
	switch heading {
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

// ReadHashes reads a list of hashes, as [ReadBankSource] does from a file of
// that name. It may have up to 512 MiB and 5 million hashes.
func ReadHashes(r io.Reader, name, encoding string) (BankSource, error) {
	const maxBytes = 512 << 20
	text, err := readList(r, name, encoding, maxBytes)
	if err != nil {
		return BankSource{}, err
	}
	s, err := parseHashList(text, name)
	if err != nil {
		return BankSource{}, fmt.Errorf("%s: %w", name, err)
	}
	return s, nil
}

// parseHashList goes line by line, not through a [table.Reader]: most lists have no headings.
func parseHashList(text, path string) (BankSource, error) {
	s := BankSource{Pictures: make([]BlockedPicture, 0, min(likelyEntries(text), len(text)/64+1))}
	category := categoryOf(path)
	var headings, room []string
	var separator string // of the headings
	var stray error      // a line that is wrong, unless it turns out to be a title above the headings
	for n, line := range textfile.Lines(text) {
		if trim(line) == "" || trim(line)[0] == '#' {
			continue
		}
		fields, err := splitHashRow(room[:0], line, cmp.Or(separator, firstSeparator(line)))
		if room = fields; err == nil && len(fields) == 0 {
			continue
		}
		var p BlockedPicture
		var quality int
		if err == nil {
			p, quality, err = newHashRow(headings, fields).parse(category)
		}
		read := len(s.Pictures) + len(s.TooPlain)
		switch {
		case err == nil && stray != nil:
			return BankSource{}, stray
		case err == nil && read == table.MaxEntries:
			return BankSource{}, table.ErrTooMany
		case err == nil && quality < pdq.MinQuality:
			s.TooPlain = append(s.TooPlain, fmt.Sprintf("%s: line %d", path, n))
		case err == nil:
			s.Pictures = append(s.Pictures, p)
		case hashHeadings(line) != nil:
			headings, separator, stray = hashHeadings(line), firstSeparator(line), nil
		case read == 0 && headings == nil && n < table.MaxTitleLines:
			stray = cmp.Or(stray, fmt.Errorf("line %d: %w", n, err))
		default:
			return BankSource{}, cmp.Or(stray, fmt.Errorf("line %d: %w", n, err))
		}
	}
	return s, stray
}

// hashHeadings returns the columns that a line names, or nil if the hash is not among them.
func hashHeadings(line string) []string {
	names, _ := splitHashRow(nil, line, firstSeparator(line))
	for i := range names {
		names[i] = table.Keyword(names[i])
	}
	var r hashRow
	// "pdq" and a mistyped hash are no headings.
	if !slices.ContainsFunc(names, func(f string) bool { return r.column(f) == &r.hash }) ||
		slices.ContainsFunc(names, func(f string) bool { return len(f) > 16 && strings.Trim(f[:16], "0123456789abcdef") == "" }) {
		return nil
	}
	return names
}

// firstSeparator returns what divides a line, outside a first field in quotes.
func firstSeparator(line string) string {
	if isHash(line) { // as most lines are, and quicker to tell
		return " "
	}
	if quoted, ok := strings.CutPrefix(trim(line), `"`); ok {
		_, line, _ = strings.Cut(quoted, `"`)
	}
	if at := strings.IndexAny(line, table.Separators); at >= 0 {
		_, size := utf8.DecodeRuneInString(line[at:])
		return line[at : at+size]
	}
	return " "
}

// splitHashRow appends the fields of a line, up to the last that is not empty.
func splitHashRow(fields []string, line, separator string) ([]string, error) {
	fields, err := table.Split(fields, line, separator)
	if err != nil {
		return nil, err
	}
	for i := range fields {
		fields[i] = strings.TrimSpace(fields[i])
	}
	if hash, rest, ok := strings.Cut(fields[0], " "); ok && isHash(hash) { // and the separator is part of a label
		fields = slices.Replace(fields, 0, 1, hash, strings.TrimSpace(rest))
	}
	if separator == " " {
		fields = slices.DeleteFunc(fields, func(f string) bool { return f == "" })
	}
	for len(fields) > 0 && fields[len(fields)-1] == "" {
		fields = fields[:len(fields)-1]
	}
	return fields, nil
}

func newHashRow(headings, fields []string) (r hashRow) {
	if headings == nil {
		r.guess(fields)
	}
	for i, heading := range headings[:min(len(headings), len(fields))] {
		if column := r.column(heading); column != nil {
			*column = fields[i]
		}
	}
	return r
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
	if n, isNumber := table.Whole(after[0]); isNumber && n <= 100 && isFileName(after[len(after)-1]) {
		r.quality, after = after[0], after[1:]
	} else if !isNumber && !isFileName(after[0]) && !strings.HasPrefix(after[0], "#") {
		r.category, after = after[0], after[1:]
	}
	r.label = cmp.Or(strings.Trim(strings.Join(after, " "), "# "), r.label)
}

func isFileName(s string) bool { return strings.ContainsAny(s, `./\`) }

func (r hashRow) parse(category string) (p BlockedPicture, quality int, err error) {
	if p.Hash, err = pdq.Parse(r.hash); err != nil {
		return p, 0, fmt.Errorf("%.80q is no hash: %w", r.hash, err)
	}
	p.Category, p.Label, quality = cmp.Or(table.Text(r.category), category), table.Text(r.label), 100
	if r.score != "" {
		if p.Score, err = table.Score(r.score); err != nil {
			return p, 0, err
		}
	}
	if r.quality != "" {
		var ok bool
		if quality, ok = table.Whole(r.quality); !ok {
			return p, 0, fmt.Errorf("quality %.80q is not a whole number", r.quality)
		}
	}
	return p, quality, nil
}
