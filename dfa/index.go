package dfa

import "math/bits"

// A hash stands for a key, or for the start of one.
type hash uint64

const goldenRatio = 0x9E3779B97F4A7C15

func (h hash) then(k code) hash {
	return (hash(bits.RotateLeft64(uint64(h), 27)) + hash(k) + 1) * goldenRatio
}

// withRun stands for a key whose last code is there n times in the entry.
func (h hash) withRun(n int) hash { return (h + hash(n)).then(skipped) }

// A filter is a set of hashes that may hold more than was put in. A hash picks
// one word, so a look-up costs at most one cache miss. Its length is a power of two.
type filter []uint64

func newFilter(wantBits int) filter { return make(filter, powerOfTwo(wantBits/64)) }

func powerOfTwo(atLeast int) int { return 1 << bits.Len(uint(max(atLeast, 1)-1)) }

func (f filter) word(h hash) *uint64 { return &f[uint(h>>32)&uint(len(f)-1)] }

// bit is for the filters that are asked at every place, and so can afford only one bit for a value.
func (f filter) bit(value uint64) (word *uint64, bit uint) {
	h := hash(value) * goldenRatio
	return f.word(h), uint(h >> 58)
}

// twoBits are the bits that stand for a hash in its word.
func twoBits(h hash) uint64 { return 1<<(h>>58) | 1<<(h>>52&63) }

// An index leads from a key to its patterns. It serves as a trie would, at a
// fraction of the size: a walk along the text hashes one code after another,
// and the filter says whether that is a key and whether any key goes on from it.
type index struct {
	filter filter
	slots  []slot // open addressing
}

type slot struct {
	tag   uint32
	first uint32 // a pattern, plus one
}

func newIndex(keys, codes int) index {
	return index{filter: newFilter(max(8*codes, 1<<12)), slots: make([]slot, powerOfTwo(keys+keys/2+1))}
}

func keyBits(h hash) uint64 { return bits.RotateLeft64(twoBits(h), 32) }

func (x *index) addPrefix(h hash) { *x.filter.word(h) |= twoBits(h) }

// add returns the head of the chain of patterns for a key.
func (x *index) add(key hash) *uint32 {
	*x.filter.word(key) |= keyBits(key)
	s := x.slot(key)
	s.tag = uint32(key >> 20)
	return &s.first
}

// probe may say yes wrongly, but never no.
func (x *index) probe(h hash) (isKey, isPrefix bool) {
	word := *x.filter.word(h)
	return keyBits(h)&^word == 0, twoBits(h)&^word == 0
}

func (x *index) slot(key hash) *slot {
	for i := uint(key >> 38); ; i++ {
		if s := &x.slots[i&uint(len(x.slots)-1)]; s.first == 0 || s.tag == uint32(key>>20) {
			return s
		}
	}
}
