package dfa

import (
	"encoding/binary"
	"slices"
	"unicode/utf8"
)

// The sieve is the filter for all text but long runs of ASCII. It works on a
// block at a time, in three loops without data-dependent branches, so that
// their cache misses overlap: turn characters into codes; keep the places whose
// next two or three codes may start a key; and check those again, with a
// fourth code. Few places are left for walk.

// A head is the first four codes of a key or of a text, the first in the low bits.
type head uint64

func headOf(key []code) (h head) {
	for i, k := range key[:min(len(key), 4)] {
		h |= head(k) << (16 * i)
	}
	return h
}

func (h head) hash() hash { return hash(h^h>>29) * 0xD6E8FEB86659FD93 }

const (
	oneCode  head = 1<<16 - 1
	twoCodes head = 1<<32 - 1
)

// pair and triple pick a bit in the tables of the first look-up, in as few instructions as will do.
func (h head) pair(table *pairTable) (word *uint64, bit uint) {
	return &table[uint32(h)*(goldenRatio>>32)>>20], uint(h)
}

func (h head) triple(table filter) (word *uint64, bit uint) {
	x := hash(h) * 0x61C88647 // a factor that needs no register
	return table.word(x), uint(x >> 58)
}

func isSet(word *uint64, bit uint) bool { return *word&(1<<(bit%64)) != 0 }
func set(word *uint64, bit uint)        { *word |= 1 << (bit % 64) }

type pairTable [1 << 12]uint64

type sieve struct {
	// Keys of one or two codes match by sound only in exploreAll, so the sieve has their whole codes.
	singles *[1 << 16]bool // nil if there are none
	pairs   *pairTable
	triples filter // the first three codes of all longer keys
	heads   filter // the head of each key of two or more

	three, four head // the bits that count in that many codes of a longer key
}

func newSieve(heads []head, significant code) sieve {
	s := sieve{
		pairs:   new(pairTable),
		triples: newFilter(16 * len(heads)),
		heads:   newFilter(16 * len(heads)),
		three:   headOf([]code{significant, significant, significant}),
		four:    headOf([]code{significant, significant, significant, significant}),
	}
	for _, h := range heads {
		switch {
		case h <= oneCode:
			if s.singles == nil {
				s.singles = new([1 << 16]bool)
			}
			s.singles[h] = true
			continue
		case h <= twoCodes:
			set(h.pair(s.pairs))
		default:
			h &= s.four
			set((h & s.three).triple(s.triples))
		}
		*s.heads.word(h.hash()) |= twoBits(h.hash())
	}
	return s
}

const (
	blockCodes = 255
	blockBytes = 1 << 15
)

// A block holds the codes of a stretch of text, as keys are made: without noise
// and with runs of a Latin code cut to one. Any uint8 is a valid index, which spares bounds checks.
type block struct {
	codes   [2*256 + 8]byte // little-endian, so that a head is one load
	n       int
	offsets [256]uint16 // of each code in the stretch
	places  [256]uint8  // the codes that are still candidates
}

func (b *block) code(i int) code {
	at := 2 * uint(uint8(i))
	return code(binary.LittleEndian.Uint16(b.codes[at : at+2]))
}

func (b *block) head(i uint8) head {
	at := 2 * uint(i)
	return head(binary.LittleEndian.Uint64(b.codes[at : at+8]))
}

// sift reports the matches that start in one block of text from offset, and returns where to go on.
func (s *scan) sift(offset int) int {
	var b block
	size := s.encode(&b, offset)
	b.offsets[b.n] = uint16(size)
	judged, next := b.n, offset+size
	switch {
	case next == len(s.text):
	case b.n == blockCodes: // the last three heads are incomplete: leave them to the next block
		judged -= 3
		next = offset + int(b.offsets[judged])
	default:
		s.tryBack(cursorAt(next))
	}

	for _, i := range s.sieve.candidates(&b, judged) {
		start, end := cursorAt(offset+int(b.offsets[i])), cursorAt(offset+int(b.offsets[i+1]))
		switch {
		case end <= s.tried && start >= s.triedFrom:
		case b.code(int(i)).latin(): // it may stand for a run of characters
			previous, _ := s.text.previous(start)
			s.tryEach(previous, start, end)
		case s.sieve.mayBeLong(b.head(i)) || !s.tryCouple(start):
			s.try(start, false)
		}
	}
	return next
}

// encode fills b from the text at offset, and returns how many bytes it took.
// It stops early at a run of ASCII that is worth skimming.
func (s *scan) encode(b *block, offset int) int {
	text := string(s.text[offset:])
	i, limit := 0, min(len(text), blockBytes)
	symbolAt := -1 // how many codes there were at the last leet symbol
	for i < limit && b.n < blockCodes {
		if text[i] >= 0xE0 {
			if i = b.encodeWide(text[:limit], i, &tables.wideRows, &tables.codes); i == limit || b.n == blockCodes {
				break
			}
		}
		if end := i + worthSkimming; end <= len(text) && allASCII(text[i:end]) {
			return i
		}
		last := skipped
		if b.n > 0 {
			last = b.code(b.n - 1)
		}
		// One character of another kind, and the ASCII after it.
		for more := true; more; more = i < limit && text[i] < utf8.RuneSelf && b.n < blockCodes {
			r, size := utf8.DecodeRuneInString(text[i:])
			k := skipped
			if r < tableSize {
				k = tables.codes[r]
			}
			// A leet symbol is left out as noise, but next to a letter it could be one.
			switch {
			case k == doubtful && (last.latin() || charOf(r)&expands != 0), symbolAt == b.n && k.latin():
				s.tryBack(cursorAt(offset + i + size))
			case k == doubtful:
				symbolAt = b.n
			}
			if last >= firstHan && k.latin() && b.n >= 3 && b.code(b.n-2).latin() { // perhaps filler
				s.exploreFiller(cursorAt(offset+int(b.offsets[b.n-3])), b.code(b.n-3), last)
			}
			if k > doubtful && (k != last || k >= firstHan) {
				b.add(k, i)
				last = k
			}
			i += size
		}
	}
	return i
}

func (b *block) add(k code, offset int) {
	n := uint(uint8(b.n))
	binary.LittleEndian.PutUint16(b.codes[2*n:2*n+2], uint16(k))
	b.offsets[n] = uint16(offset)
	b.n++
}

// encodeWide takes three-byte characters from text at i for as long as they need no care.
func (b *block) encodeWide(text string, i int, rows *[1 << 16]uint16, codes *[tableSize]code) int {
	n := uint(b.n)
	_, _ = rows[0], codes[0] // as arguments, they stay in registers
	for i = max(i, 0); i < len(text)-2 && n < blockCodes; i += 3 {
		third := text[i+2]
		if !continues(third) {
			break
		}
		k := codes[rows[uint16(text[i])|uint16(text[i+1])<<8]^uint16(third)]
		if k-1 < firstHan-1 {
			break
		}
		binary.LittleEndian.PutUint16(b.codes[2*n:2*n+2], uint16(k))
		b.offsets[n] = uint16(i)
		n += (uint(k) + 0xFFFF) >> 16 // one, unless it is skipped
	}
	b.n = int(n)
	return i
}

// candidates returns the places among the first n of b where a key may start.
func (s *sieve) candidates(b *block, n int) []uint8 {
	kept := s.keepHeads(b, s.keepStarts(b, n))
	if s.singles != nil {
		kept = s.addSingles(b, n, kept)
	}
	return b.places[:kept]
}

// addSingles lists the places of keys of one code too.
func (s *sieve) addSingles(b *block, n int, kept uint8) uint8 {
	singles := s.singles
	for i := range n {
		if singles[b.code(i)] {
			if at, listed := slices.BinarySearch(b.places[:kept], uint8(i)); !listed {
				kept = uint8(len(slices.Insert(b.places[:kept], at, uint8(i))))
			}
		}
	}
	return kept
}

// keepStarts lists the places whose pair or triple may start a key.
func (s *sieve) keepStarts(b *block, n int) (kept uint8) {
	pairs, triples, three := s.pairs, s.triples, s.three
	_, _, _ = pairs[0], triples[0], b.n // checked once, not in the loop
	for i := range min(n, blockCodes) {
		b.places[kept] = uint8(i)
		h := head(binary.LittleEndian.Uint64(b.codes[2*i:]))
		kept += bit(isSet(h.pair(pairs))) | bit(isSet((h & three).triple(triples)))
	}
	return kept
}

// bit compiles to no branch.
func bit(b bool) uint8 {
	if b {
		return 1
	}
	return 0
}

// keepHeads drops the listed places whose head is no key's head.
func (s *sieve) keepHeads(b *block, n uint8) (kept uint8) {
	for _, i := range b.places[:n] {
		h := b.head(i)
		b.places[kept] = i
		kept += s.has(h&twoCodes) | s.has(h&s.three) | s.has(h&s.four)
	}
	return kept
}

// mayBeLong reports whether h may be the head of a key of three or more codes.
func (s *sieve) mayBeLong(h head) bool { return s.has(h&s.three)|s.has(h&s.four) != 0 }

func (s *sieve) has(h head) uint8 {
	k := h.hash()
	return bit(twoBits(k)&^*s.heads.word(k) == 0)
}
