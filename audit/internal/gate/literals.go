package gate

import (
	"cmp"
	"regexp/syntax"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// A choice is a set of folded literals, of which a match holds at least one.
type choice []string

const (
	maxClass   = 64 // characters of a class that is spelled out
	maxProduct = 16 // literals made by joining two choices
	telling    = 6  // bytes from which a literal is not worth multiplying
	maxNeeds   = 4  // choices checked for one expression
)

// facts are what is known of every match of an expression.
type facts struct {
	whole choice   // it is one of these; nil if unknown
	parts []choice // it holds one of each of these
}

// study works on a simplified expression, which has no counted repetition.
func study(re *syntax.Regexp) facts {
	switch re.Op {
	case syntax.OpEmptyMatch, syntax.OpBeginLine, syntax.OpEndLine, syntax.OpBeginText, syntax.OpEndText,
		syntax.OpWordBoundary, syntax.OpNoWordBoundary:
		return facts{whole: choice{""}}
	case syntax.OpLiteral:
		return facts{whole: choice{strings.Map(fold, string(re.Rune))}}
	case syntax.OpCharClass:
		return facts{whole: spell(re.Rune)}
	case syntax.OpCapture:
		return study(re.Sub[0])
	case syntax.OpPlus:
		return facts{parts: study(re.Sub[0]).needs()}
	case syntax.OpQuest:
		if whole := study(re.Sub[0]).whole; whole != nil {
			return facts{whole: append(whole, "")}
		}
	case syntax.OpConcat:
		return studySequence(re.Sub)
	case syntax.OpAlternate:
		return studyAlternatives(re.Sub)
	default:
	}
	return facts{}
}

// spell lists the characters of a small class, given as ranges.
func spell(ranges []rune) (c choice) {
	for span := range slices.Chunk(ranges, 2) {
		if len(c)+int(span[1]-span[0]) >= maxClass {
			return nil
		}
		for r := span[0]; r <= span[1]; r++ {
			c = append(c, string(fold(r)))
		}
	}
	return c.distinct()
}

// studySequence joins neighbours into longer literals while those stay few.
func studySequence(sequence []*syntax.Regexp) facts {
	var parts []choice
	run, unbroken := choice{""}, true
	for _, re := range sequence {
		f := study(re)
		switch n := len(f.whole); {
		case n == 0:
			parts, run, unbroken = append(append(parts, run), f.parts...), choice{""}, false
		case n == 1 || len(run)*n <= maxProduct && run.shortest() < telling:
			run = run.then(f.whole)
		default:
			parts, run, unbroken = append(parts, run), f.whole, false
		}
	}
	if unbroken {
		return facts{whole: run}
	}
	return facts{parts: append(parts, run)}
}

func studyAlternatives(alternatives []*syntax.Regexp) facts {
	var all choice
	whole := true
	for _, re := range alternatives {
		f := study(re)
		if f.whole != nil {
			all = append(all, f.whole...)
			continue
		}
		needs := f.needs()
		if len(needs) == 0 {
			return facts{}
		}
		all, whole = append(all, needs[0]...), false
	}
	if whole {
		return facts{whole: all.distinct()}
	}
	return facts{parts: []choice{all.distinct()}}
}

// needs returns the choices that are worth checking, the most telling first.
func (f facts) needs() []choice {
	needs := f.parts
	if f.whole != nil {
		needs = []choice{f.whole}
	}
	needs = slices.DeleteFunc(needs, func(c choice) bool { return c.shortest() == 0 })
	slices.SortFunc(needs, func(a, b choice) int {
		return cmp.Or(b.shortest()-a.shortest(), len(a)-len(b), slices.Compare(a, b))
	})
	needs = slices.CompactFunc(needs, slices.Equal)
	return needs[:min(len(needs), maxNeeds)]
}

func (c choice) then(next choice) (joined choice) {
	for _, a := range c {
		for _, b := range next {
			joined = append(joined, a+b)
		}
	}
	return joined.distinct()
}

func (c choice) distinct() choice {
	slices.Sort(c)
	return slices.Compact(c)
}

func (c choice) shortest() int {
	return len(slices.MinFunc(c, func(a, b string) int { return len(a) - len(b) }))
}

// foldInto takes letter case out of a text, as it is out of the literals, so that one
// automaton serves expressions with and without (?i). A byte that is not UTF-8
// becomes U+FFFD, which is how package regexp reads it. Aligned says that every
// character has kept its offset, as all but a few rare ones do.
func foldInto(buffer []byte, s string) (folded []byte, aligned bool) {
	folded, aligned = slices.Grow(buffer[:0], len(s)), true
	for i, r := range s {
		aligned = aligned && i == len(folded)
		folded = utf8.AppendRune(folded, fold(r))
	}
	return folded, aligned && len(folded) == len(s)
}

// fold returns the lowest character that (?i) takes for r.
func fold(r rune) rune {
	switch {
	case 'a' <= r && r <= 'z':
		return r - 'a' + 'A'
	case r < utf8.RuneSelf, 0x3000 <= r && r < 0xA000, 0xFF00 <= r && r < 'ａ': // Chinese has no case
		return r
	}
	lowest := r
	for other := unicode.SimpleFold(r); other != r; other = unicode.SimpleFold(other) {
		lowest = min(lowest, other)
	}
	return lowest
}
