package dfa

import (
	"slices"
	"strings"
	"unicode/utf8"
)

// The skimmer's automaton is the subset construction over a trie of the first
// few characters of each pattern, with case, leetspeak, stretching and noise in
// its edges. It may raise an alarm too often, never too seldom. An alarm hands
// every match under way to tryBack, so the automaton then starts afresh. That
// makes its size easy to bound: a state past the budget is simply an alarm.

// A skimmer holds, for each byte, the next state by the present one. A step
// thus waits for a single load, and needs no bounds check.
type skimmer [256]*column

// A column is as long as a state can count. Those of a skimmer overlap, and only their beginnings are read.
type column [1 << 16]state

// A state is the number of a subset, plus alarm if reaching it raises one.
type state uint16

const (
	betweenWords state = 0
	insideWord   state = 1
	alarm        state = 1 << 15

	maxStates = 1 << 14
)

// classBytes has one byte of each class; # stands for all other symbols.
const classBytes = "abcdefghijklmnopqrstuvwxyz #@$!0123456789"

// A row has the next states of one state, by class.
type row [len(classBytes)]state

var byteClasses = func() (classes [256]uint8) {
	for b := range byte(utf8.RuneSelf) {
		class := strings.Index(classBytes, strings.ToLower(string(b)))
		if class < 0 {
			class = strings.IndexByte(classBytes, '#')
		}
		classes[b] = uint8(class)
	}
	return classes
}()

// An asciiHead is a pattern as the skimmer gets it.
type asciiHead struct {
	folded source
	traits traits
}

type trieNode struct {
	children [len(classBytes)]uint16
	class    uint8 // of the edge that leads here
	certain  bool  // reaching it is an alarm
	complete bool  // a word boundary after it is an alarm
}

// The roots of the trie.
const (
	atWordStart = iota
	anywhere
)

// newTrie holds up to depth characters of each pattern, from its first solid
// one. It returns nil if that takes more nodes than there can be states.
func newTrie(heads []asciiHead, depth int) []trieNode {
	trie := make([]trieNode, 2)
	for _, h := range heads {
		text := strings.TrimLeftFunc(string(h.folded), func(r rune) bool { return !charOf(r).solid() })
		text = strings.ReplaceAll(text[:min(len(text), 2*depth+1)], " ", "")
		n := telling(text, depth)
		cut := n < len(text)
		if text = text[:n]; asciiPrefix(text) < n {
			continue // the end of a run of ASCII is an alarm anyway
		}
		node := uint16(atWordStart)
		if h.traits&openStart != 0 {
			node = anywhere
		}
		for _, b := range []byte(text) {
			class := byteClasses[b]
			if trie[node].children[class] == 0 {
				trie[node].children[class] = uint16(len(trie))
				trie = append(trie, trieNode{class: class})
			}
			node = trie[node].children[class]
		}
		if len(trie) > maxStates/2 && depth > 1 {
			return nil
		}
		if cut || h.traits&openEnd != 0 || h.traits&formed != 0 && strings.ContainsAny(string(h.folded), " -") || !tables.chars[text[len(text)-1]].solid() {
			trie[node].certain = true
		} else {
			trie[node].complete = true
		}
	}
	return trie
}

// telling returns how much of a pattern, up to limit, ordinary text seldom spells by chance.
func telling(text string, limit int) int {
	const enough = 5
	n := min(len(text), limit, enough)
	for ; n < min(len(text), limit); n++ {
		if _, startsWord := findEnglish([]byte(text[:n])); !startsWord {
			break
		}
	}
	return n
}

// A subset is what the automaton knows at a place in the text.
type subset struct {
	nodes  [6]uint16 // reached in the trie, in descending order; then zeros
	inWord bool
}

func newSkimmer(heads []asciiHead) *skimmer {
	var trie []trieNode
	for depth := lookBack; trie == nil; depth-- {
		trie = newTrie(heads, depth)
	}
	var readings [len(classBytes)][]uint8 // the classes of pattern characters that a class can match
	for class, b := range []byte(classBytes) {
		for listed, want := range classBytes {
			if listed == class || tables.chars[b].standsFor(want) {
				readings[class] = append(readings[class], uint8(listed))
			}
		}
	}

	subsets := []subset{betweenWords: {}, insideWord: {inWord: true}}
	states := map[subset]state{}
	rows := make([]row, 0, min(8*len(trie), maxStates))
	for i := 0; i < len(subsets); i++ {
		var r row
		for class := range uint8(len(classBytes)) {
			next, quiet := subsets[i].step(trie, class, readings[class])
			s, known := betweenWords, true
			if next.inWord {
				s = insideWord
			}
			afresh := s
			if quiet && next.nodes[0] != 0 {
				s, known = states[next]
			}
			switch {
			case !quiet || !known && len(subsets) == maxStates:
				s = afresh | alarm
			case !known:
				s = state(len(subsets))
				states[next], subsets = s, append(subsets, next)
			}
			r[class] = s
		}
		rows = append(rows, r)
	}
	return transpose(rows)
}

func transpose(rows []row) *skimmer {
	stride := len(rows) | 32 // no multiple of a page, or the columns would compete for the same sets of the cache
	all := make([]state, (len(classBytes)-1)*stride+len(column{}))
	for s := range rows {
		for class, next := range &rows[s] {
			all[class*stride+s] = next
		}
	}
	var k skimmer
	for b, class := range &byteClasses {
		k[b] = (*column)(all[int(class)*stride:])
	}
	return &k
}

// step returns the subset after a byte of the class, and false if that is an alarm.
func (s subset) step(trie []trieNode, class uint8, readings []uint8) (next subset, quiet bool) {
	noise := !tables.chars[classBytes[class]].solid()
	next.inWord = !noise
	if s.nodes[0] != 0 && tables.chars[classBytes[class]].leetSymbol() {
		return next, false // rare in text, and following both readings would multiply the states
	}
	reached := make([]uint16, 0, 32)
	advance := func(node uint16) {
		for _, listed := range readings {
			if child := trie[node].children[listed]; child != 0 {
				reached = append(reached, child)
			}
		}
	}
	for _, node := range s.nodes {
		if node == 0 {
			break
		}
		if noise && trie[node].complete {
			return next, false
		}
		if noise || trie[node].class == class && isLetter(classBytes[class]) {
			reached = append(reached, node)
		}
		advance(node)
	}
	if advance(anywhere); !s.inWord {
		advance(atWordStart)
	}

	if len(reached) == 0 {
		return next, true
	}
	slices.Sort(reached)
	reached = slices.Compact(reached)
	slices.Reverse(reached)
	copy(next.nodes[:], reached)
	return next, len(reached) <= len(next.nodes) && !slices.ContainsFunc(reached, func(node uint16) bool { return trie[node].certain })
}
