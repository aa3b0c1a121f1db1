package dfa

import (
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
	Likely                   // it lies across two other words, or is a disguise that reads as ordinary language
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
	costs map[phrase]uint8
	pairs filter // of characters that are side by side in some word
}

var chineseWords = sync.OnceValue(func() *dictionary {
	d := &dictionary{costs: make(map[phrase]uint8, len(chineseTable)/8), pairs: newFilter(1 << 21)}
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
			if d.costs[p] == 0 { // the cheapest spelling comes first
				d.costs[p] = uint8(cost)
			}
		}
	}
	return d
})

func (d *dictionary) mayJoin(a, b uint16) bool {
	h := (head(a)<<16 | head(b)).hash()
	return twoBits(h)&^*d.pairs.word(h) == 0
}

// cost is that of the cheapest division of text.
func (d *dictionary) cost(text []uint16) int {
	var best [len(passage{}.chars) + 1]int
	for end := 1; end <= len(text); end++ {
		best[end] = best[end-1] + unknownCharacter
		var p phrase
		for n := 1; n <= min(end, longestWord) && (n == 1 || d.mayJoin(text[end-n], text[end-n+1])); n++ {
			if p |= phrase(text[end-n]) << (16 * (n - 1)); d.costs[p] != 0 {
				best[end] = min(best[end], best[end-n]+int(d.costs[p]))
			}
		}
	}
	return best[len(text)]
}

// A passage is a short match of Chinese characters, with those that touch it.
type passage struct {
	chars                   [margin + longestWord + margin]uint16
	first, start, end, last int
}

func isCommonHan(c char) bool { return c.kind() == han && c.rune() <= 0xFFFF }

// read reports whether the match is of a kind that the dictionary can judge.
func (p *passage) read(text source, start, end cursor) bool {
	p.first, p.start, p.end = margin, margin, margin
	for q := start; q < end; {
		var c char
		switch c, q = text.at(q); {
		case !c.solid():
		case !isCommonHan(c) || p.end == margin+longestWord:
			return false
		default:
			p.chars[p.end] = uint16(c.rune())
			p.end++
		}
	}
	for c, q := text.previous(start); p.first > 0 && isCommonHan(c); c, q = text.previous(q) {
		p.first--
		p.chars[p.first] = uint16(c.rune())
	}
	p.last = p.end
	for c, q := text.following(end); p.last < p.end+margin && isCommonHan(c); c, q = text.following(q) {
		p.chars[p.last] = uint16(c.rune())
		p.last++
	}
	return p.end-p.start >= 2
}

// readsAsOrdinary reports whether a respelled match fits its place as well as ordinary words do.
func readsAsOrdinary(text source, start, end cursor, keepsNoCharacter bool) bool {
	var p passage
	if !p.read(text, start, end) {
		return false
	}
	d := chineseWords()
	if p.end-p.start == 2 && d.costs[phrase(p.chars[p.start])<<16|phrase(p.chars[p.start+1])] != 0 {
		return true
	}
	added := d.cost(p.chars[p.first:p.last]) - d.cost(p.chars[p.first:p.start]) - d.cost(p.chars[p.end:p.last])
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
	if (p.first == p.start || !d.mayJoin(p.chars[p.start-1], p.chars[p.start])) &&
		(p.last == p.end || !d.mayJoin(p.chars[p.end-1], p.chars[p.end])) {
		return Deliberate
	}
	cost := func(from, to int) int { return d.cost(p.chars[from:to]) }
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
	return chance
}
