// Package gate tells which of many regular expressions could match a text, and
// where, in one pass that costs about the same however many there are.
//
// Most expressions cannot match without some literal: (?i)wh?atsapp\D{0,3}\d+
// needs "whatsapp" or "watsapp". An Aho-Corasick automaton looks for the most
// telling literals of all expressions at once, and an expression runs only
// around its own. The gate may only skip: one that needs no literal is let
// through for the whole of every text.
package gate

import (
	"bytes"
	"regexp/syntax"
	"slices"
	"sort"
	"sync"
	"unicode/utf8"

	"github.com/cloudflare/ahocorasick"
)

// The automaton takes 4 KiB for each byte of its keys. So a key is only the end
// of a literal, and all keys are cut shorter until they fit.
const (
	maxKeyLength = 12
	maxKeyBytes  = 12 << 10 // 48 MiB
)

// A Gate stands before a list of expressions. It is safe for concurrent use.
type Gate struct {
	automaton *ahocorasick.Matcher // nil without keys
	opens     [][]int              // by key, the expressions that it may open
	needs     [][]choice           // by expression, the most telling first
	reaches   []reach              // by expression
	always    []int                // the expressions that need nothing
	buffers   sync.Pool            // of *[]byte, for folded text
}

// New makes the gate of some parsed expressions.
func New(expressions []*syntax.Regexp) *Gate {
	g := &Gate{buffers: sync.Pool{New: func() any { return new([]byte) }}}
	for i, re := range expressions {
		re = re.Simplify()
		g.needs, g.reaches = append(g.needs, study(re).needs()), append(g.reaches, reachOf(re))
		if len(g.needs[i]) == 0 {
			g.always = append(g.always, i)
		}
	}
	for length := maxKeyLength; ; length-- { // keys of one byte always fit
		keys, opens, size := g.keys(length)
		if size > maxKeyBytes {
			continue
		}
		if size > 0 {
			g.automaton, g.opens = ahocorasick.NewStringMatcher(keys), opens
		}
		return g
	}
}

// keys lists each key once: of equal ones, the automaton would report only the last.
func (g *Gate) keys(length int) (keys []string, opens [][]int, size int) {
	known := map[string]int{}
	for i, needs := range g.needs {
		if len(needs) == 0 {
			continue
		}
		for _, literal := range needs[0] {
			key := literal[max(len(literal)-length, 0):]
			k, ok := known[key]
			if !ok {
				k, known[key] = len(keys), len(keys)
				keys, opens, size = append(keys, key), append(opens, nil), size+len(key)
			}
			opens[k] = append(opens[k], i)
		}
	}
	return keys, opens, size
}

// An Opening is a stretch of text in which an expression could match. Its
// matches in the whole text are just those in its openings.
type Opening struct{ Expression, Start, End int }

// Open returns the openings in text, those of one expression together and in order.
func (g *Gate) Open(text string) []Opening {
	var open []Opening
	if g.automaton != nil {
		open = g.openByKeys(text)
	}
	for _, i := range g.always {
		open = append(open, Opening{i, 0, len(text)})
	}
	return open
}

// The automaton gives no positions, so it reads a long text in blocks.
const (
	minBlock  = 256
	maxBlocks = 4096
)

func (g *Gate) openByKeys(text string) []Opening {
	buffer := g.buffers.Get().(*[]byte)
	defer g.buffers.Put(buffer)
	folded, aligned := foldInto(*buffer, text)
	if cap(folded) <= 4<<20 { // one huge text must not pin its memory
		*buffer = folded
	}

	var blocks []Opening
	size := max(minBlock, len(text)/maxBlocks)
	for start := 0; start < len(folded); start += size {
		end := min(start+size+maxKeyLength, len(folded))
		for _, key := range g.automaton.MatchThreadSafe(folded[start:end]) {
			from, to := 0, len(text)
			if aligned {
				from, to = runeStart(text, start), runeStart(text, end+utf8.UTFMax-1)
			}
			for _, i := range g.opens[key] {
				blocks = append(blocks, Opening{i, from, to})
			}
		}
	}
	slices.SortStableFunc(blocks, func(a, b Opening) int { return a.Expression - b.Expression })

	open := blocks[:0]
	for len(blocks) > 0 {
		i := blocks[0].Expression
		n := sort.Search(len(blocks), func(n int) bool { return blocks[n].Expression > i })
		for _, o := range g.reaches[i].widen(text, blocks[:n]) {
			stretch := folded
			if aligned {
				stretch = folded[o.Start:o.End]
			}
			if !slices.ContainsFunc(g.needs[i], func(c choice) bool { return !c.occursIn(stretch) }) {
				open = append(open, o)
			}
		}
		blocks = blocks[n:]
	}
	return open
}

// runeStart moves an offset back to the start of a character, or to the end of text.
func runeStart(text string, offset int) int {
	for offset < len(text) && !utf8.RuneStart(text[offset]) {
		offset--
	}
	return min(offset, len(text))
}

func (c choice) occursIn(folded []byte) bool {
	return slices.ContainsFunc(c, func(literal string) bool { return bytes.Contains(folded, []byte(literal)) })
}
