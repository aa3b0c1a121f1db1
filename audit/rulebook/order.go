package rulebook

import (
	"cmp"
	"encoding/binary"
	"slices"
	"strings"
)

// sortEntries puts entries in order, and the highest score first among the same.
// They are large and their texts lie far apart, so it sorts small keys, and
// then moves each entry once.
func sortEntries(entries []Entry) {
	type key struct {
		prefix uint64
		from   int
	}
	keys := make([]key, len(entries))
	for i := range entries {
		var prefix [8]byte
		copy(prefix[:], entries[i].Text)
		keys[i] = key{binary.BigEndian.Uint64(prefix[:]), i}
	}
	slices.SortFunc(keys, func(x, y key) int {
		if x.prefix != y.prefix {
			return cmp.Compare(x.prefix, y.prefix)
		}
		a, b := &entries[x.from], &entries[y.from]
		if order := compareEntries(*a, *b); order != 0 {
			return order
		}
		return cmp.Or(cmp.Compare(b.Weight(), a.Weight()), strings.Compare(a.Label, b.Label))
	})
	for start := range keys { // one cycle of the permutation at a time
		first, to := entries[start], start
		for from := keys[to].from; from != start && from != to; from = keys[to].from {
			entries[to], keys[to].from, to = entries[from], to, from
		}
		entries[to], keys[to].from = first, to
	}
}

// packTexts lays the texts out side by side, so that each later pass over the
// list reads memory in order, and the file that they came from can be freed.
func packTexts(entries []Entry) {
	var size int
	for i := range entries {
		size += len(entries[i].Text)
	}
	var packed strings.Builder
	packed.Grow(size)
	for i := range entries {
		start := packed.Len()
		packed.WriteString(entries[i].Text)
		entries[i].Text = packed.String()[start:]
	}
}
