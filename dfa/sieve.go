package dfa

import (
	"encoding/binary"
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

func (h head) hash() hash { return hash(h) * goldenRatio }

// rehash is independent of hash.
func (h head) rehash() hash { return hash(h^h>>29) * 0xD6E8FEB86659FD93 }

const (
	oneCode    head = 1<<16 - 1
	twoCodes   head = 1<<32 - 1
	threeCodes head = 1<<48 - 1
)

type sieve struct {
	// Keys of one or two codes never match by sound, so the sieve has their whole codes.
	singles filter // nil if there are none
	pairs   filter
	triples filter // the first three codes of all longer keys
	heads   filter // every key's head

	significant head
}

func newSieve(heads []head, significant code) sieve {
	pairs := 0
	for _, h := range heads {
		if h <= twoCodes {
			pairs++
		}
	}
	s := sieve{
		pairs:       newFilter(64 * pairs),
		triples:     newFilter(16 * (len(heads) - pairs)),
		heads:       newFilter(16 * len(heads)),
		significant: headOf([]code{significant, significant, significant, significant}),
	}
	for _, h := range heads {
		first, start := s.pairs, h
		switch {
		case h <= oneCode:
			if s.singles == nil {
				s.singles = newFilter(1 << 16)
			}
			s.singles[h/64] |= 1 << (h % 64)
			continue
		case h > twoCodes:
			h &= s.significant
			first, start = s.triples, h&threeCodes
		}
		*first.word(start.hash()) |= oneBit(start.hash())
		*s.heads.word(h.rehash()) |= twoBits(h.rehash())
	}
	return s
}

const (
	blockCodes = 128
	blockBytes = 1 << 15
)

// A block holds the codes of a stretch of text, as keys are made: without noise
// and with runs of a Latin code cut to one.
type block struct {
	n       int
	codes   [2*blockCodes + 8]byte // little-endian, so that a head is one load
	offsets [blockCodes + 1]uint16 // of each code in the stretch
	places  [blockCodes]uint8      // the codes that are still candidates
}

func (b *block) head(i uint8) head {
	return head(binary.LittleEndian.Uint64(b.codes[2*uint(i%blockCodes):]))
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
		start := cursorAt(offset + int(b.offsets[i]))
		if code(b.head(i)).latin() || s.text[start.offset()] < 0xE0 {
			s.tryEach(start, cursorAt(offset+int(b.offsets[i+1])))
		} else {
			s.try(start, false)
		}
	}
	return next
}

// threeByteCode looks up a character of three bytes, such as a Han character, from its encoding.
func threeByteCode(b0, b1, b2 byte) code {
	return tables.codes[uint(b0&0x0F)<<12|uint(b1&0x3F)<<6|uint(b2&0x3F)]
}

// hanCode is a short cut to the code of a Han character or the like.
func (s source) hanCode(offset int) (code, bool) {
	if s = s[offset:]; len(s) < 3 || s[0]-0xE1 > 0xEF-0xE1 || s[1]&0xC0 != 0x80 || s[2]&0xC0 != 0x80 {
		return 0, false
	}
	k := threeByteCode(s[0], s[1], s[2])
	return k, k >= firstHan
}

// encode fills b from the text at offset, and returns how many bytes it took.
// It stops early at a run of ASCII that is worth skimming.
func (s *scan) encode(b *block, offset int) int {
	text := string(s.text[offset:])
	i, limit := 0, min(len(text), blockBytes)
	symbolAt := -1 // how many codes there were at the last leet symbol
	asciiEnd := 0
	for {
		if i = b.encodeWide(text[:limit], i); i >= limit || b.n == blockCodes {
			return i
		}
		r, size := rune(text[i]), 1
		if r >= utf8.RuneSelf {
			r, size = utf8.DecodeRuneInString(text[i:])
		} else if i >= asciiEnd {
			if asciiEnd = i + asciiPrefix(text[i:min(i+worthSkimming, len(text))]); asciiEnd-i == worthSkimming {
				return i
			}
		}
		k, last := skipped, skipped
		if r < tableSize {
			k = tables.codes[r]
		}
		if b.n > 0 {
			last = code(b.head(uint8(b.n - 1)))
		}

		// A leet symbol is left out as noise, but next to a letter it could be one.
		switch {
		case k == doubtful && (last.latin() || charOf(r)&expands != 0), k.latin() && symbolAt == b.n:
			s.tryBack(cursorAt(offset + i + size))
		case k == doubtful:
			symbolAt = b.n
		}
		if k > doubtful && (k != last || !k.latin()) {
			binary.LittleEndian.PutUint16(b.codes[2*b.n:], uint16(k))
			b.offsets[b.n] = uint16(i)
			b.n++
		}
		i += size
	}
}

// encodeWide takes three-byte characters from text at i for as long as they need no care.
func (b *block) encodeWide(text string, i int) int {
	n := uint(b.n)
	for ; i+4 <= len(text) && n < blockCodes; i += 3 {
		t := text[i : i+4]
		x := uint32(t[0]) | uint32(t[1])<<8 | uint32(t[2])<<16 | uint32(t[3])<<24
		r := x&0x0F<<12 | x>>2&0xFC0 | x>>16&0x3F
		k := tables.codes[r]
		if x&0xC0C0F0 != 0x8080E0 || r < 0x800 || k-1 < firstHan-1 {
			break
		}
		binary.LittleEndian.PutUint16(b.codes[2*n:], uint16(k))
		b.offsets[n] = uint16(i)
		n += (uint(k) + 0xFFFF) >> 16 // one, unless it is skipped
	}
	b.n = int(n)
	return i
}

// candidates returns the places among the first n of b where a key may start.
func (s *sieve) candidates(b *block, n int) []uint8 {
	kept := s.keepHeads(b, s.keepStarts(b, n))
	if s.singles == nil {
		return b.places[:kept]
	}
	var isKept [blockCodes]uint64
	for _, i := range b.places[:kept] {
		isKept[i%blockCodes] = 1
	}
	kept = 0
	for i := range uint8(n) {
		k := code(b.head(i))
		b.places[kept%blockCodes] = i
		kept += uint((s.singles[k/64]>>(k%64) | isKept[i%blockCodes]) & 1)
	}
	return b.places[:kept]
}

func (s *sieve) keepStarts(b *block, n int) (kept uint) {
	pairs, triples, significant := s.pairs, s.triples, s.significant&threeCodes
	if len(pairs) == 0 || len(triples) == 0 {
		return 0 // never, but it rids the loop of bounds checks
	}
	for i := range uint8(n) {
		h := b.head(i)
		two, three := (h & twoCodes).hash(), (h & significant).hash()
		b.places[kept%blockCodes] = i
		kept += uint((*pairs.word(two)>>(two>>58) | *triples.word(three)>>(three>>58)) & 1)
	}
	return kept
}

func (s *sieve) keepHeads(b *block, n uint) (kept uint) {
	has := func(h head) uint64 {
		k := h.rehash()
		word := *s.heads.word(k)
		return word >> (k >> 58) & (word >> (k >> 52 & 63))
	}
	for _, i := range b.places[:n] {
		h := b.head(i)
		b.places[kept%blockCodes] = i
		kept += uint((has(h&twoCodes) | has(h&s.significant&threeCodes) | has(h&s.significant)) & 1)
	}
	return kept
}
