package pdq

// Cut two hashes into 8 pairs of 16-bit keys. If they differ in at most 31 bits,
// then some pair differs in at most 3, and one key of that pair in at most 1. So
// a table for each key, probed at the query's key and its 16 neighbours, leads to
// every match. The tables also hold the other key of each pair, which rules out
// nearly all that is found there without a fetch of the whole hash.

import (
	"cmp"
	"math/bits"
	"slices"
)

const (
	keys    = 16
	keyBits = 16

	// minTabled is the number of hashes from which tables are worth their 4 MB.
	minTabled = 8192
)

// An Index is a list of hashes that can be searched. It never changes, so it is
// safe for concurrent use. The zero value is empty.
type Index struct {
	segments []segment // each more than twice as long as the next
}

type segment struct {
	first  int // the position of hashes[0] in the index
	hashes []Hash
	tables []table // by key; none in a short segment
}

// A table has the positions of the hashes with key k at positions[starts[k]:starts[k+1]].
type table struct {
	starts    *[1<<keyBits + 1]uint32
	positions []uint32
	partners  []uint16 // beside each position, the other key of the pair
}

// With returns an index of x's hashes followed by these. The two share memory,
// and on average the cost depends on the hashes added rather than those in x.
func (x Index) With(hashes ...Hash) Index {
	kept, length, first := len(x.segments), len(hashes), 0
	for kept > 0 && len(x.segments[kept-1].hashes) <= 2*length {
		kept--
		length += len(x.segments[kept].hashes)
	}
	if kept > 0 {
		first = x.segments[kept-1].first + len(x.segments[kept-1].hashes)
	}
	merged := segment{first: first, hashes: make([]Hash, 0, length)}
	for _, s := range x.segments[kept:] {
		merged.hashes = append(merged.hashes, s.hashes...)
	}
	merged.hashes = append(merged.hashes, hashes...)
	if length >= minTabled {
		merged.tabulate()
	}
	return Index{append(x.segments[:kept:kept], merged)}
}

func (s *segment) tabulate() {
	own, partners := make([]uint16, len(s.hashes)), make([]uint16, len(s.hashes))
	for k := 0; k < keys; k += 2 {
		for i := range s.hashes {
			own[i], partners[i] = s.hashes[i].key(k), s.hashes[i].key(k+1)
		}
		s.tables = append(s.tables, newTable(own, partners), newTable(partners, own))
	}
}

func newTable(own, partners []uint16) table {
	t := table{new([1<<keyBits + 1]uint32), make([]uint32, len(own)), make([]uint16, len(own))}
	for _, key := range own {
		t.starts[key]++
	}
	for key := range 1 << keyBits {
		t.starts[key+1] += t.starts[key]
	}
	for i, key := range own {
		t.starts[key]--
		t.positions[t.starts[key]], t.partners[t.starts[key]] = uint32(i), partners[i]
	}
	return t
}

// diagonals are the bits of each key. The bits in a row or a column of a real
// picture's spectrum go together, and would crowd a few places in the tables.
var diagonals = func() (d [keys]Hash) {
	for k := range d {
		for u := range frequencies {
			bit := (k+5*u)%frequencies*frequencies + u
			d[k][bit/64] |= 1 << (bit % 64)
		}
	}
	return d
}()

func (h *Hash) key(k int) uint16 {
	d := &diagonals[k]
	x := h[0]&d[0] | h[1]&d[1] | h[2]&d[2] | h[3]&d[3]
	x |= x >> 32
	return uint16(x | x>>16)
}

// A Match is a hash of an [Index] that is near a query.
type Match struct {
	Position int // in the order of adding
	Hash     Hash
	Distance int // from the nearest query
}

// Search returns the hashes within [MaxDistance] of any query, in order of position.
func (x Index) Search(queries ...Hash) []Match {
	var matches []Match
	var candidates []uint32
	for _, s := range x.segments {
		for q := range queries {
			query := &queries[q]
			if s.tables == nil {
				for i := range s.hashes {
					if d := distance(query, &s.hashes[i]); d <= MaxDistance {
						matches = append(matches, Match{s.first + i, s.hashes[i], d})
					}
				}
				continue
			}
			candidates = s.appendCandidates(candidates[:0], query)
			for _, i := range candidates {
				if d := distance(query, &s.hashes[i]); d <= MaxDistance {
					matches = append(matches, Match{s.first + int(i), s.hashes[i], d})
				}
			}
		}
	}
	slices.SortFunc(matches, func(a, b Match) int { return cmp.Or(a.Position-b.Position, a.Distance-b.Distance) })
	return slices.CompactFunc(matches, func(a, b Match) bool { return a.Position == b.Position })
}

func (s *segment) appendCandidates(candidates []uint32, query *Hash) []uint32 {
	const maxInPair = MaxDistance / (keys / 2)
	// The time goes on cache misses. In loops without a branch to mispredict,
	// the processor waits for many of them at once.
	var probes [keys][keyBits + 1]struct {
		first, end uint32
		head       uint16 // loaded only to bring the partners into the cache
	}
	for k, t := range s.tables {
		key := query.key(k)
		for bit := range probes[k] {
			near := int(key ^ 1<<bit) // the last shift overflows, and leaves the key as it is
			probes[k][bit].first, probes[k][bit].end = t.starts[near], t.starts[near+1]
		}
	}
	for k, t := range s.tables {
		for bit, p := range probes[k] {
			probes[k][bit].head = t.partners[min(int(p.first), len(t.partners)-1)]
		}
	}
	for k, t := range s.tables {
		partner := query.key(k ^ 1)
		for bit, p := range probes[k] {
			spare := maxInPair - bits.OnesCount16(1<<bit)
			for i, other := range t.partners[p.first:p.end] {
				if bits.OnesCount16(other^partner) <= spare {
					candidates = append(candidates, t.positions[int(p.first)+i])
				}
			}
		}
	}
	return candidates
}
