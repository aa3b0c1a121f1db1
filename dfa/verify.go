package dfa

import (
	"strings"
	"unicode/utf8"
)

// This file, word.go and chinese.go define the matching rules. Everything else only decides where to apply them.

// In one gap.
const (
	maxNoise  = 8
	maxJoined = 3 * maxNoise // emoji that a joiner ties to the one before; a family of four has three
)

// verify reports pattern i if it matches with its first solid char at start.
func (s *scan) verify(i int, start cursor, symbolsAreLetters bool) {
	p := &s.patterns[i]
	if p.traits&(literal|halves) != 0 || symbolsAreLetters && p.traits&symbolic != 0 {
		return
	}
	if p.traits&symbolLed == 0 {
		s.compare(i, start, symbolsAreLetters)
		return
	}
	// The match starts in the noise before: take the nearest place that works.
	folded := s.folded(p)
	first, _ := folded.at(0)
	for tries := len(folded); tries > 0 && start > 0; {
		var c char
		if c, start = s.text.before(start); c.solid() || symbolsAreLetters && c.leetSymbol() {
			return
		}
		if c.rune() == first.rune() {
			if tries--; s.compare(i, start, symbolsAreLetters) {
				return
			}
		}
	}
}

// compare reports pattern i if it matches from start.
func (s *scan) compare(i int, start cursor, symbolsAreLetters bool) bool {
	p := &s.patterns[i]
	midWord := p.traits&wordyStart != 0 && s.text.wordyBefore(start)
	if midWord && p.traits&openStart == 0 {
		return false
	}
	folded := s.folded(p)
	a := alignment{text: s.text, pos: start, traits: p.traits, symbolsAreLetters: symbolsAreLetters}
	if !a.verbatim(folded) && !a.follow(folded) {
		return false
	}

	if a.disguise&(Homophone|Pinyin) != 0 && !a.believable(start) {
		return false
	}

	end := a.pos
	if midWord {
		if a.firstWordGapped {
			return false
		}
		start, _ = s.wordAround(start)
	}
	if p.traits&wordyEnd != 0 && s.text.wordyAt(end) {
		var inflected bool
		switch {
		case a.word.gapped:
			return false
		case p.traits&openEnd != 0:
			_, end = s.wordAround(end)
		case p.traits&formed != 0 && strings.ContainsAny(string(folded), " -"): // findForms sees only single words
			if end, inflected = s.text.inflectedEnd(end); !inflected {
				return false
			}
			a.disguise |= WordForm
		default:
			return false
		}
	}
	s.report(i, start, end, a.disguise)
	return true
}

func (s *scan) report(i int, start, end cursor, disguise Disguise) {
	s.found.add(Match{start.offset(), s.text.pastMarks(end).offset(), i, disguise})
}

// wordAround returns the bounds of the run of wordy chars that p is next to. It
// remembers them, because a long word can hold a match at every place.
func (s *scan) wordAround(p cursor) (start, end cursor) {
	if p <= s.wordStart || p >= s.wordEnd {
		s.wordStart, s.wordEnd = p, p
		for c, q := s.text.previous(p); c.wordy(); c, q = s.text.previous(q) {
			s.wordStart = q
		}
		for c, q := s.text.following(p); c.wordy(); c, q = s.text.following(q) {
			s.wordEnd = q
		}
	}
	return s.wordStart, s.wordEnd
}

// An alignment lays the chars of one pattern over the text.
type alignment struct {
	text              source
	pos               cursor // after the last matched char
	traits            traits
	symbolsAreLetters bool

	last            char // of the pattern, so far
	word            word // the Latin word of the pattern that is being matched, or was last
	firstWordGapped bool
	disguise        Disguise

	gaps, filled        int  // between the pattern's chars, and how many of those hold noise
	crossed             bool // some noise is a sentence mark or a line break
	fillers             int  // gaps that hold a letter or a digit
	respelled, inPinyin int  // Chinese characters matched by sound, and those among them in Latin letters
}

// verbatim is a short cut for a pattern that is written just as it is listed, as most are.
func (a *alignment) verbatim(folded source) bool {
	end := a.pos + folded.end()
	if !strings.HasPrefix(string(a.text[a.pos.offset():]), string(folded)) ||
		a.traits&(wordyEnd|openEnd) == wordyEnd && a.text.wordyAt(end) { // perhaps stretched
		return false
	}
	a.pos = end
	return true
}

// follow matches all of a folded pattern.
func (a *alignment) follow(folded source) bool {
	words := 0
	for p := cursor(0); p < folded.end(); {
		want, next := folded.at(p)
		spaced := want.blank()
		if spaced {
			want, next = folded.at(next)
		}
		newWord := want.wordy() && (spaced || !a.last.wordy())
		if a.last.wordy() && (spaced || !want.wordy()) && !a.endWord() {
			return false
		}

		filled := a.filled
		if p > 0 && !a.skipGap(want, spaced) {
			return false
		}
		if newWord {
			a.word = word{start: a.pos}
			words++
		} else if want.wordy() && a.filled > filled {
			a.word.gapped = true
			a.firstWordGapped = a.firstWordGapped || words == 1
		}

		if p = next; want.kind() == letter {
			if after, ok := a.stretch(want, folded, next); ok {
				p, a.last = after, want
				continue
			}
		}
		if !a.match(want) {
			return false
		}
		a.last = want
	}
	if a.last.wordy() && !a.endWord() {
		return false
	}
	everyGap := func(n int) bool { return a.gaps >= 2 && n == a.gaps }
	return (!a.crossed || everyGap(a.filled)) && (a.fillers == 0 || everyGap(a.fillers))
}

func (a *alignment) endWord() bool { return a.word.plausible(a.text, a.pos, a.symbolsAreLetters) }

// skipGap moves to the char that must match want. If the pattern has a space
// before want, the gap must hold something, and white space is free.
func (a *alignment) skipGap(want char, spaced bool) bool {
	const joiner, firstFlag, lastFlag = '\u200D', '🇦', '🇿'
	var (
		filled, joined, halfFlag bool
		noise, tied              int
	)
	for a.pos < a.text.end() {
		c, next := a.text.at(a.pos)
		switch {
		case c.kind() >= digit && a.fillers == a.gaps && a.isFiller(next, want):
			filled, joined, halfFlag = true, false, false
			a.fillers++
			a.disguise |= Filler
		case c.solid() || a.symbolsAreLetters && c.leetSymbol() || c.rune() == want.rune() && (filled || !spaced):
			if a.gaps++; filled {
				a.filled++
			}
			return filled || !spaced
		case c.ignored():
			a.disguise |= Folded
			joined = c.rune() == joiner && noise > 0
		case spaced && c.blank():
			filled = true
		default:
			flag := firstFlag <= c.rune() && c.rune() <= lastFlag
			switch {
			case joined && c.kind() == symbol:
				tied++
			case (!flag || !halfFlag) && c.kind() != junk:
				noise++
			}
			if noise > maxNoise || tied > maxJoined {
				return false
			}
			filled, joined, halfFlag = true, false, flag && !halfFlag
			a.disguise |= Noise
			// A sentence mark that the pattern requires still ends a sentence when a space follows.
			a.crossed = a.crossed || c.kind() == stop || c.kind() == lineBreak || c.blank() && a.last.kind() == stop
		}
		a.pos = next
	}
	return false
}

// stretch matches a run of three or more of the letter want against the
// pattern's shorter run of it, which goes on at p. It returns the end of that run.
func (a *alignment) stretch(want char, folded source, p cursor) (cursor, bool) {
	if t := a.text[a.pos.offset():]; len(t) > 1 && t[0]|t[1] < utf8.RuneSelf && t[0]|' ' != t[1]|' ' {
		return 0, false // the usual case, told from the bytes
	}
	written, end, forms := 0, a.pos, char(0)
	for c, q := a.text.following(end); c.rune() == want.rune(); c, q = a.text.following(q) {
		written, end, forms = written+1, q, forms|c
	}
	if written < 3 {
		return 0, false
	}
	listed := 1
	for ; p < folded.end() && rune(folded[p.offset()]) == want.rune(); p += cursorAt(1) {
		listed++
	}
	if written <= listed {
		return 0, false
	}
	if a.disguise |= Stretched; forms&refolded != 0 {
		a.disguise |= Folded
	}
	a.pos, a.gaps = end, a.gaps+listed-1
	return p, true
}

// match matches one char.
func (a *alignment) match(want char) bool {
	c, next := a.text.at(a.pos)
	switch {
	case c.rune() == want.rune():
	case want.kind() == han:
		return a.matchChinese(want)
	case want.kind() != letter || !c.standsFor(want.rune()) || c.noise() && !a.symbolsAreLetters:
		return false
	case c.kind() == alpha:
		a.disguise |= Folded
		a.word.lookAlike = true
	default:
		a.disguise |= Leet
		a.word.leet = true
	}
	if c&refolded != 0 {
		a.disguise |= Folded
	}
	a.pos = next
	return true
}
