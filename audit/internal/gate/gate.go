// Package gate tells which of many regular expressions could match a text, in
// one pass that costs about the same however many there are.
//
// Most expressions cannot match without some literal: (?i)wh?atsapp\D{0,3}\d+
// needs "whatsapp" or "watsapp". An Aho-Corasick automaton looks for the most
// telling literals of all expressions at once. The gate may only skip: an
// expression that needs no literal is let through for every text.
package gate

import (
	"bytes"
	"regexp/syntax"
	"slices"
	"sync"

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
	always    []int                // the expressions that need nothing
	buffers   sync.Pool            // of *[]byte, for folded text
}

// New makes the gate of some parsed expressions.
func New(expressions []*syntax.Regexp) *Gate {
	g := &Gate{buffers: sync.Pool{New: func() any { return new([]byte) }}}
	for i, re := range expressions {
		g.needs = append(g.needs, study(re.Simplify()).needs())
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

// Open returns the indexes of the expressions that could match text, in order.
// The caller must not modify them.
func (g *Gate) Open(text string) []int {
	if g.automaton == nil {
		return g.always
	}
	buffer := g.buffers.Get().(*[]byte)
	defer g.buffers.Put(buffer)
	folded := appendFolded((*buffer)[:0], text)
	if cap(folded) <= 4<<20 { // one huge text must not pin its memory
		*buffer = folded
	}

	var open []int
	for _, key := range g.automaton.MatchThreadSafe(folded) {
		open = append(open, g.opens[key]...)
	}
	if open == nil {
		return g.always
	}
	slices.Sort(open)
	open = slices.DeleteFunc(slices.Compact(open), func(i int) bool {
		return slices.ContainsFunc(g.needs[i], func(c choice) bool { return !c.occursIn(folded) })
	})
	open = append(open, g.always...)
	slices.Sort(open)
	return open
}

func (c choice) occursIn(folded []byte) bool {
	return slices.ContainsFunc(c, func(literal string) bool { return bytes.Contains(folded, []byte(literal)) })
}
