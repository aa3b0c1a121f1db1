package gate

import (
	"regexp/syntax"
	"slices"
	"unicode"
	"unicode/utf8"
)

// A reach bounds how far a match can extend from a literal in it. It may hold
// any number of the characters that stand under a * or a +, and only a few others.
type reach struct {
	repeated []syntax.Inst // each matches a set of characters
	others   int
}

// reachOf works on a simplified expression, which has no counted repetition.
func reachOf(re *syntax.Regexp) (r reach) {
	r.others = r.count(re, false)
	return r
}

// count notes the repeated characters of re, and returns the most others that a match has.
func (r *reach) count(re *syntax.Regexp, repeated bool) (others int) {
	add := func(set ...rune) {
		inst := syntax.Inst{Op: syntax.InstRune, Rune: set, Arg: uint32(re.Flags & syntax.FoldCase)}
		if !repeated {
			others++
		} else if !slices.ContainsFunc(r.repeated, func(i syntax.Inst) bool { return i.Arg == inst.Arg && slices.Equal(i.Rune, set) }) {
			r.repeated = append(r.repeated, inst)
		}
	}
	switch re.Op {
	case syntax.OpLiteral:
		for _, c := range re.Rune {
			add(c)
		}
	case syntax.OpCharClass:
		add(re.Rune...)
	case syntax.OpAnyCharNotNL:
		add(0, '\n'-1, '\n'+1, unicode.MaxRune)
	case syntax.OpAnyChar:
		add(0, unicode.MaxRune)
	case syntax.OpAlternate:
		for _, sub := range re.Sub {
			others = max(others, r.count(sub, repeated))
		}
	default:
		for _, sub := range re.Sub {
			others += r.count(sub, repeated || re.Op == syntax.OpStar || re.Op == syntax.OpPlus)
		}
	}
	return others
}

// beyond returns how many bytes, read from one end of text with decode, take in
// a character that no match can reach. So ^, $ and \b see what they would in the whole.
func (r *reach) beyond(text string, decode func(text string, read int) (rune, int)) (read int) {
	for others := 0; read < len(text) && others <= r.others; {
		c, size := decode(text, read)
		if !slices.ContainsFunc(r.repeated, func(set syntax.Inst) bool { return set.MatchRune(c) }) {
			others++
		}
		read += size
	}
	return read
}

func forwards(text string, read int) (rune, int) { return utf8.DecodeRuneInString(text[read:]) }

func backwards(text string, read int) (rune, int) {
	return utf8.DecodeLastRuneInString(text[:len(text)-read])
}

// Stride returns, to within a factor of two, the most bytes that a search for
// an expression can read past the start of a match in text. It is at least 1.
func (g *Gate) Stride(expression int, text string) int {
	longest := 1
	for text != "" {
		n := g.reaches[expression].beyond(text, forwards)
		longest, text = max(longest, n), text[n:]
	}
	return longest
}

// widen extends the blocks of one expression by its reach, in place, and joins those that meet.
func (r *reach) widen(text string, blocks []Opening) []Opening {
	wide := blocks[:0]
	for i, b := range blocks {
		previous, next := 0, len(text)
		if len(wide) > 0 {
			previous = wide[len(wide)-1].End
		}
		if i+1 < len(blocks) {
			next = max(blocks[i+1].Start, b.End)
		}
		b.End += r.beyond(text[b.End:next], forwards)
		b.Start -= r.beyond(text[min(previous, b.Start):b.Start], backwards)
		if len(wide) > 0 && b.Start <= previous {
			wide[len(wide)-1].End = b.End
		} else {
			wide = append(wide, b)
		}
	}
	return wide
}
