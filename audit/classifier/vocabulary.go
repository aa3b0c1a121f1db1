package classifier

import "math/bits"

// A vocabulary numbers the features that a model knows. It is an open-addressed
// table, since features are hashes already and looking them up is most of the work.
type vocabulary struct {
	slots []slot // a power of two, at most half of them in use
	shift int
}

type slot struct {
	feature feature
	row     uint32
}

func newVocabulary(features []feature) vocabulary {
	size := bits.Len(uint(len(features))) + 1
	v := vocabulary{slots: make([]slot, 1<<size), shift: 32 - size}
	for row, f := range features {
		*v.find(f) = slot{f, uint32(row)}
	}
	return v
}

// find returns the slot of f, which is empty if f is unknown.
func (v vocabulary) find(f feature) *slot {
	for i := int(f >> v.shift); ; i = (i + 1) & (len(v.slots) - 1) {
		if s := &v.slots[i]; s.feature == f || s.feature == 0 {
			return s
		}
	}
}

// A reader turns texts into rows of a vocabulary. It is reused for its buffers.
type reader struct {
	extractor
	rows []uint32
	seen []uint64 // a bit for each row; all clear between calls
}

// read returns the row of each known feature of text, once. They are valid until the next call.
func (r *reader) read(v vocabulary, text string) []uint32 {
	if words := len(v.slots)/128 + 1; len(r.seen) < words {
		r.seen = make([]uint64, words)
	}
	r.rows = r.rows[:0]
	for _, f := range r.extract(text) {
		if s := v.find(f); s.feature != 0 && r.seen[s.row/64]&(1<<(s.row%64)) == 0 {
			r.seen[s.row/64] |= 1 << (s.row % 64)
			r.rows = append(r.rows, s.row)
		}
	}
	for _, row := range r.rows {
		r.seen[row/64] = 0
	}
	return r.rows
}
