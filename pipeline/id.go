package pipeline

import "strconv"

// An ID names an item, a media file, a case or a job. IDs are snowflakes: they
// sort by time. In JSON they are strings, as they overflow JavaScript's numbers.
type ID int64

// String returns the ID in decimal.
func (id ID) String() string { return strconv.FormatInt(int64(id), 10) }

// MarshalText returns the ID in decimal.
func (id ID) MarshalText() ([]byte, error) { return []byte(id.String()), nil }

// UnmarshalText reads an ID in decimal.
func (id *ID) UnmarshalText(text []byte) error {
	n, err := strconv.ParseUint(string(text), 10, 63)
	if err != nil {
		return invalid("%.40q is not an ID", text)
	}
	*id = ID(n)
	return nil
}

func (p *Pipeline) newID() ID { return ID(p.ids.Generate()) }
