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

// A passage is a short match of Chinese characters, with those around it that may be in a word with it.
type passage struct {
	chars                   [margin + longestWord + margin]uint16
	words                   [margin + longestWord + margin][longestWord]uint8 // costs, by last character and length less one
	first, start, end, last int
}

func isCommonHan(c char) bool { return c.kind() == han && c.rune() <= 0xFFFF }

// read reports whether the match is of a kind that the dictionary can judge.
func (p *passage) read(text source, start, end cursor) bool {
	n := margin
	for q := start; q < end; {
		c := text.wideChar(q.offset())
		if isCommonHan(c) {
			q += cursorAt(3)
		} else if c, q = text.at(q); !c.solid() {
			continue
		}
		if !isCommonHan(c) || n == margin+longestWord {
			return false
		}
		p.chars[n] = uint16(c.rune())
		n++
	}
	p.first, p.start, p.end, p.last = margin, margin, n, n
	return p.end-p.start >= 2
}

// widen reads outwards from the match, up to the first two characters that no word
// joins. Every division cuts there, so what lies beyond adds the same to them all.
func (p *passage) widen(d *dictionary, text source, start, end cursor) {
	for p.first > 0 {
		c, q := text.wideChar(start.offset()-3), start-cursorAt(3)
		if !isCommonHan(c) {
			c, q = text.previous(start)
		}
		if !isCommonHan(c) || !d.mayJoin(uint16(c.rune()), p.chars[p.first]) {
			break
		}
		p.first, start = p.first-1, q
		p.chars[p.first] = uint16(c.rune())
	}
	for p.last < p.end+margin {
		c, q := text.wideChar(end.offset()), end+cursorAt(3)
		if !isCommonHan(c) {
			c, q = text.following(end)
		}
		if !isCommonHan(c) || !d.mayJoin(p.chars[p.last-1], uint16(c.rune())) {
			break
		}
		p.chars[p.last] = uint16(c.rune())
		p.last, end = p.last+1, q
	}
}

// lookUp finds every word of the passage, once for all the divisions that are tried.
func (p *passage) lookUp(d *dictionary) {
	for i := p.first; i < p.last; i++ {
		word := phrase(p.chars[i])
		p.words[i][0] = d.singles[word]
		for n := 1; n <= min(i-p.first, longestWord-1); n++ {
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
	p.widen(d, text, start, end)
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
	if p.widen(d, text, start, end); p.first == p.start && p.last == p.end {
		return Deliberate
	}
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
