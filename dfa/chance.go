package dfa

import (
	"cmp"
	_ "embed" // for the word frequencies
	"strconv"
	"strings"
	"sync"
)

// Chinese has no spaces, so an entry can turn up by chance: across two words
// (毒品 in 消毒品类), or in the sound of ordinary ones. Word frequencies tell
// these from the real thing. A word's cost is its surprise in bits, and a text
// costs what its cheapest division into words does.

// A Chance says how well the text around a match explains it.
type Chance uint8

// The chances.
const (
	Deliberate Chance = iota // nothing suggests an accident
	Possible                 // one end of the match is inside another word
	Likely                   // it is two characters of two other words, or is a disguise that reads as ordinary language
)

// ChanceOf judges a match in text. It is dearer than finding one, so it is left to the caller.
func ChanceOf(text string, m Match) Chance {
	start, end := cursorAt(m.Start), cursorAt(m.End)
	switch {
	case m.Disguise&everyday != 0:
		return Likely
	case m.Disguise&(Pinyin|Filler|WordForm) != 0:
	case m.Disguise&(Homophone|Split) != 0:
		if readsAsOrdinary(source(text), start, end, false) {
			return Likely
		}
	default:
		return straddles(source(text), start, end)
	}
	return Deliberate
}

const (
	longestWord = 4
	margin      = longestWord - 1 // of context, in characters on each side

	unknownCharacter = 25 // bits
	unlistedEntry    = 22 // an entry that is not in the dictionary, as one word

	ordinary      = 19 // a spelling that adds fewer bits than this to its context is no disguise
	allRespelled  = 6  // and this many more if it keeps no character of the entry
	perCharacter  = 4  // and this many more for each character past two
	clearlyBetter = 3  // the bits by which a division must win
)

//go:embed tables/chinese.txt
var chineseTable string

// A phrase is up to four characters of the first plane, the last in the low bits.
type phrase uint64

type dictionary struct {
	singles [1 << 16]uint8 // the costs of characters on their own
	words   []uint32       // open addressing: 24 bits of a longer word's hash, then its cost
	pairs   filter         // of characters that are side by side in some word
}

var chineseWords = sync.OnceValue(func() *dictionary {
	d := &dictionary{words: make([]uint32, powerOfTwo(len(chineseTable)/5)), pairs: newFilter(1 << 21)}
	for bits, words := range rows(chineseTable) {
		cost, _ := strconv.Atoi(bits)
		for word := range strings.FieldsSeq(words) {
			var p phrase
			for i, r := range word {
				if p = p<<16 | phrase(charOf(r).rune()); i > 0 {
					h := head(uint32(p)).hash()
					*d.pairs.word(h) |= twoBits(h)
				}
			}
			if p < 1<<16 { // the cheapest spelling comes first
				d.singles[p] = cmp.Or(d.singles[p], uint8(cost))
			} else if slot, tag := d.slot(p); *slot == 0 {
				*slot = tag | uint32(cost)
			}
		}
	}
	return d
})

// slot returns the place of a word, which is zero if it is not there, and its tag.
func (d *dictionary) slot(p phrase) (slot *uint32, tag uint32) {
	h := (uint64(p) ^ uint64(p)>>29) * 0x9E3779B97F4A7C15
	tag = uint32(h>>8) &^ 0xFF
	for i := h >> 40; ; i++ {
		if slot = &d.words[i&uint64(len(d.words)-1)]; *slot == 0 || *slot&^0xFF == tag {
			return slot, tag
		}
	}
}

// costOf returns the cost of a word, or 0 if there is no such word.
func (d *dictionary) costOf(p phrase) uint8 {
	if p < 1<<16 {
		return d.singles[p]
	}
	slot, _ := d.slot(p)
	return uint8(*slot)
}

func (d *dictionary) mayJoin(a, b uint16) bool {
	h := (head(a)<<16 | head(b)).hash()
	return twoBits(h)&^*d.pairs.word(h) == 0
}

// A passage is a short match of Chinese characters, with those that touch it.
type passage struct {
	chars                   [margin + longestWord + margin]uint16
	words                   [margin + longestWord + margin][longestWord]uint8 // costs, by last character and length less one
	first, start, end, last int
	from, to                cursor // of first and last in the text
}

func isCommonHan(c char) bool { return c.kind() == han && c.rune() <= 0xFFFF }

// plainHan returns the common Han character that is written at offset in the usual three bytes, or 0.
func plainHan(text source, offset int) uint16 {
	if offset < 0 || offset+3 > len(text) || text[offset+2]^0x80 >= 64 {
		return 0
	}
	row := tables.wideRows[uint16(text[offset])<<8|uint16(text[offset+1])]
	if c := tables.chars[row|uint16(text[offset+2]^0x80)]; row != noRow && c&expands == 0 && isCommonHan(c) {
		return uint16(c.rune())
	}
	return 0
}

// read reports whether the match is of a kind that the dictionary can judge.
func (p *passage) read(text source, start, end cursor) bool {
	p.first, p.start, p.end = margin, margin, margin
	p.from, p.to = start, end
	for q := start; q < end; {
		r := plainHan(text, q.offset())
		if r != 0 {
			q += cursorAt(3)
		} else {
			var c char
			if c, q = text.at(q); !c.solid() {
				continue
			}
			if r = uint16(c.rune()); !isCommonHan(c) {
				return false
			}
		}
		if p.end == margin+longestWord {
			return false
		}
		p.chars[p.end] = r
		p.end++
	}
	p.last = p.end
	return p.end-p.start >= 2
}

// widen reads the characters that touch the match, up to n on each side.
func (p *passage) widen(text source, n int) {
	for p.first > p.start-n {
		r, q := plainHan(text, p.from.offset()-3), p.from-cursorAt(3)
		if r == 0 {
			var c char
			if c, q = text.previous(p.from); !isCommonHan(c) {
				break
			}
			r = uint16(c.rune())
		}
		p.first, p.from = p.first-1, q
		p.chars[p.first] = r
	}
	for p.last < p.end+n {
		r, q := plainHan(text, p.to.offset()), p.to+cursorAt(3)
		if r == 0 {
			var c char
			if c, q = text.following(p.to); !isCommonHan(c) {
				break
			}
			r = uint16(c.rune())
		}
		p.chars[p.last] = r
		p.last, p.to = p.last+1, q
	}
}

// lookUp finds every word of the passage, once for all the divisions that are tried.
func (p *passage) lookUp(d *dictionary) {
	joined := 0 // how many characters before this one may be in a word with it
	for i := p.first; i < p.last; i++ {
		if joined = min(joined+1, longestWord-1); i == p.first || !d.mayJoin(p.chars[i-1], p.chars[i]) {
			joined = 0
		}
		word := phrase(p.chars[i])
		p.words[i][0] = d.singles[word]
		for n := 1; n <= joined; n++ {
			word |= phrase(p.chars[i-n]) << (16 * n)
			p.words[i][n] = d.costOf(word)
		}
	}
}

// cost is that of the cheapest division of some of the characters.
func (p *passage) cost(from, to int) int {
	var best [len(p.chars) + 1]uint16
	for i := from; i < to; i++ {
		least := best[i] + unknownCharacter
		for n, bits := range p.words[i][:min(i-from+1, longestWord)] {
			if bits != 0 {
				least = min(least, best[i-n]+uint16(bits))
			}
		}
		best[i+1] = least
	}
	return int(best[to])
}

// readsAsOrdinary reports whether a respelled match fits its place as well as ordinary words do.
func readsAsOrdinary(text source, start, end cursor, keepsNoCharacter bool) bool {
	var p passage
	if !p.read(text, start, end) {
		return false
	}
	d := chineseWords()
	if p.end-p.start == 2 && d.costOf(phrase(p.chars[p.start])<<16|phrase(p.chars[p.start+1])) != 0 {
		return true
	}
	p.widen(text, margin)
	p.lookUp(d)
	added := p.cost(p.first, p.last) - p.cost(p.first, p.start) - p.cost(p.end, p.last)
	if keepsNoCharacter {
		added -= allRespelled
	}
	return added < ordinary+perCharacter*(p.end-p.start-2)
}

// straddles looks for a division that cuts the match apart, and is clearly better than keeping it as a word.
func straddles(text source, start, end cursor) Chance {
	var p passage
	if !p.read(text, start, end) {
		return Deliberate
	}
	d := chineseWords()
	p.widen(text, 1)
	if (p.first == p.start || !d.mayJoin(p.chars[p.start-1], p.chars[p.start])) &&
		(p.last == p.end || !d.mayJoin(p.chars[p.end-1], p.chars[p.end])) {
		return Deliberate
	}
	p.widen(text, margin)
	p.lookUp(d)
	cost := p.cost
	left, right := cost(p.first, p.start), cost(p.end, p.last)
	best, chance := left+min(cost(p.start, p.end), unlistedEntry)+right-clearlyBetter, Deliberate
	for cut := p.start + 1; cut < p.end; cut++ {
		before, after := cost(p.first, cut), cost(cut, p.last)
		if before+after > best {
			continue
		}
		best, chance = before+after, Deliberate
		if before < left+cost(p.start, cut) {
			chance++
		}
		if after < cost(cut, p.end)+right {
			chance++
		}
	}
	if p.end-p.start >= longEntry {
		return min(chance, Possible) // or one character on each side would hide it
	}
	return chance
}
