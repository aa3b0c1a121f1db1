package dfa

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"
)

// The oracle states the matching rules a second time, for clarity alone: it
// folds the whole text, and tries every entry at every place. It shares only
// the character tables with the matcher.

// A glyph is a folded character with its span, combining marks included.
type glyph struct {
	char
	start, end int
	joined     bool // a zero-width joiner comes just before it
}

func glyphs(text string) (all []glyph) {
	joined, attached := false, false
	for i, r := range text {
		_, size := utf8.DecodeRuneInString(text[i:])
		c := charOf(r)
		switch {
		case c&expands != 0:
			for _, b := range tables.expansions[c.rune()] {
				all = append(all, glyph{tables.chars[b], i, i + size, false})
			}
		case !c.ignored():
			all = append(all, glyph{c, i, i + size, joined})
		case c.kind() == mark && attached:
			for j := len(all) - 1; j >= 0 && all[j].end == i; j-- {
				all[j].end = i + size
			}
		}
		joined, attached = r == '\u200D', !c.ignored() || attached && c.kind() == mark
	}
	return all
}

type span struct{ Start, End, Entry int }

// hearing is which homophones match.
type hearing int

const (
	deaf hearing = iota
	longOnes
	allOnes
)

func bruteForce(entries, allow []string, homophones hearing, text string) []span {
	var spans, allowed []span
	for _, phrase := range allow {
		allowed = append(allowed, occurrences(phrase, -1, deaf, text)...)
	}
	for i, entry := range entries {
		for _, s := range occurrences(entry, i, homophones, text) {
			if !slices.ContainsFunc(allowed, func(a span) bool { return a.Start <= s.Start && s.End <= a.End }) {
				spans = append(spans, s)
			}
		}
	}
	slices.SortFunc(spans, func(a, b span) int { return cmp.Or(a.Start-b.Start, a.End-b.End, a.Entry-b.Entry) })
	return slices.Compact(spans)
}

// occurrences takes a negative index for an allowed phrase.
func occurrences(entry string, index int, homophones hearing, raw string) (spans []span) {
	text := glyphs(raw)
	want, t := parseEntry(nil, source(entry))
	hans := 0
	for _, c := range want {
		if c.kind() == han {
			hans++
		}
	}
	for _, symbolsAreLetters := range []bool{false, true} {
		if len(want) == 0 || symbolsAreLetters && (t&symbolic != 0 || !slices.ContainsFunc(want, char.solid)) {
			continue
		}
		chinese := hans == len(want) && hans >= 2 && index >= 0
		a := attempt{
			want: want, traits: t, text: text, raw: source(raw), symbolsAreLetters: symbolsAreLetters,
			bySound: homophones >= longOnes && hans >= 3, spelled: homophones == allOnes && chinese, shaped: chinese && hans <= 8,
		}
		nearest := map[int]span{} // of the matches that differ only in their leading symbols
		for start := range text {
			if s, anchor, ok := a.from(start); ok {
				s.Entry = index
				nearest[anchor] = s
			}
		}
		for _, s := range nearest {
			spans = append(spans, s)
		}
	}
	return spans
}

type attempt struct {
	want                                        []char
	traits                                      traits
	text                                        []glyph
	raw                                         source
	symbolsAreLetters, bySound, spelled, shaped bool
}

func (a attempt) isText(g glyph) bool { return g.solid() || a.symbolsAreLetters && g.leetSymbol() }

// A placing is a char of the entry with the glyphs [from, to) that match it.
type placing struct {
	char
	from, to int
	spaced   bool // the entry has a space before it
	filler   bool // a letter or digit is in the gap before it
	more     int  // further chars of the entry that the same stretched letter matches
}

// from returns the match that starts at a glyph, and the glyph of its first solid char.
func (a attempt) from(start int) (s span, anchor int, ok bool) {
	placed, ok := a.place(start)
	if !ok || !a.gapsAreAllowed(placed) || a.isChance(placed) {
		return s, 0, false
	}
	var words [][]placing
	for i, p := range placed {
		switch {
		case !p.wordy():
		case i > 0 && placed[i-1].wordy() && !p.spaced:
			words[len(words)-1] = append(words[len(words)-1], p)
		default:
			words = append(words, []placing{p})
		}
	}
	if slices.ContainsFunc(words, a.isInnocent) {
		return s, 0, false
	}

	first, last := placed[0], placed[len(placed)-1]
	from, to := first.from, last.to
	for first.wordy() && from > 0 && a.text[from-1].wordy() {
		if from--; a.traits&openStart == 0 || hasGaps(words[0]) {
			return s, 0, false
		}
	}
	for last.wordy() && to < len(a.text) && a.text[to].wordy() {
		if to++; a.traits&openEnd == 0 || hasGaps(words[len(words)-1]) {
			return s, 0, false
		}
	}
	anchor = start
	if i := slices.IndexFunc(placed, func(p placing) bool { return p.solid() }); i >= 0 {
		anchor = placed[i].from
	}
	return span{Start: a.text[from].start, End: a.text[to-1].end}, anchor, true
}

// place gives each char of the entry the first glyph that it could have.
func (a attempt) place(at int) (placed []placing, ok bool) {
	for i := 0; i < len(a.want); i++ {
		p := placing{spaced: a.want[i].blank()}
		if p.spaced {
			i++
		}
		p.char = a.want[i]
		for gapStart := at; len(placed) > 0 && at < len(a.text); at++ {
			g, lone := a.text[at], at+1 == len(a.text) || !a.text[at+1].wordy()
			if a.shaped && g.kind() >= digit && lone && !p.filler && a.pinyinAt(at, p.char, placed) == 0 && !slices.ContainsFunc(placed, a.isPinyin) {
				p.filler = true
			} else if a.isText(g) || g.rune() == p.rune() && (at > gapStart || !p.spaced) {
				break
			}
		}
		if at == len(a.text) {
			return nil, false
		}
		written, listed := 0, 0
		for at+written < len(a.text) && a.text[at+written].rune() == p.rune() {
			written++
		}
		for i+listed < len(a.want) && a.want[i+listed].rune() == p.rune() {
			listed++
		}
		switch g := a.text[at]; {
		case p.kind() == letter && written >= 3 && written > listed:
			p.from, p.to, p.more = at, at+written, listed-1
		case written == 0 && a.shaped && at+1 < len(a.text) && tables.halves[p.rune()] == string(g.rune())+string(a.text[at+1].rune()):
			p.from, p.to = at, at+2
		case written > 0, a.soundsAlike(g.char, p.char), p.kind() == letter && a.isText(g) && g.standsFor(p.rune()):
			p.from, p.to = at, at+1
		case !p.filler && a.pinyinAt(at, p.char, placed) > 0:
			p.from, p.to = at, at+a.pinyinAt(at, p.char, placed)
		default:
			return nil, false
		}
		placed, at, i = append(placed, p), p.to, i+p.more
	}
	return placed, true
}

func (a attempt) soundsAlike(c, want char) bool {
	sounds, wanted := c.appendSounds(nil, &tables.commonReadings), want.appendSounds(nil, &tables.readings)
	if a.spelled {
		return slices.ContainsFunc(sounds, func(k code) bool { return slices.Contains(wanted, k) })
	}
	return a.bySound && len(sounds) > 0 && len(wanted) > 0 && sounds[0] == wanted[0]
}

func (a attempt) spelling(from, to int) (s string) {
	for _, g := range a.text[from:min(to, len(a.text))] {
		s += string(g.rune())
	}
	return s
}

func hasFiller(p placing) bool            { return p.filler }
func (a attempt) isPinyin(p placing) bool { return p.kind() == han && a.text[p.from].kind() == letter }

// pinyinAt returns how many glyphs spell want.
func (a attempt) pinyinAt(at int, want char, placed []placing) (longest int) {
	for _, sound := range want.appendSounds(nil, &tables.readings) {
		syllable := tables.syllables[(sound-firstHan)>>soundShift]
		if typed := a.spelling(at, at+len(syllable)); typed == syllable || typed == strings.ReplaceAll(syllable, "v", "u") {
			longest = max(longest, len(syllable))
		}
	}
	if !a.spelled || slices.ContainsFunc(placed, hasFiller) {
		return 0
	}
	return longest
}

// isChance rejects a match by sound that is inside a Latin word, or is ordinary English or Chinese.
func (a attempt) isChance(placed []placing) bool {
	from, to := placed[0].from, placed[len(placed)-1].to
	pinyin, homophones := 0, 0
	for _, p := range placed {
		if a.isPinyin(p) {
			pinyin++
		} else if p.kind() == han && p.to == p.from+1 && a.text[p.from].rune() != p.rune() {
			homophones++
		}
	}
	if pinyin == 0 {
		return homophones > 0 && len(placed) == 2 && readsAsOrdinary(a.raw, cursorAt(a.text[from].start), cursorAt(a.text[to-1].end), homophones == 2)
	}
	inWord := func(i int) bool { return i > 0 && i < len(a.text) && a.text[i-1].wordy() && a.text[i].wordy() }
	words := strings.FieldsFunc(a.spelling(from, to), func(r rune) bool { return !charOf(r).solid() })
	return inWord(from) || inWord(to) ||
		pinyin == len(placed) && !slices.ContainsFunc(words, func(w string) bool { return !slices.Contains(tables.english, w) })
}

func (a attempt) gapsAreAllowed(placed []placing) bool {
	if slices.ContainsFunc(placed, hasFiller) && (len(placed) < 3 || slices.ContainsFunc(placed[1:], func(p placing) bool { return !p.filler })) {
		return false
	}
	chars, allFilled, crossed := 0, true, false
	for i, p := range placed {
		chars, allFilled = chars+1+p.more, allFilled && p.more == 0
		if i == 0 {
			continue
		}
		gap, noise, tied := a.text[placed[i-1].to:p.from], 0, 0
		for _, g := range gap {
			if p.spaced && g.blank() || g.solid() {
				continue
			}
			if g.joined && g.kind() == symbol && noise > 0 {
				tied++
			} else if g.kind() != junk {
				noise++
			}
			crossed = crossed || g.kind() == stop || g.kind() == lineBreak || g.blank() && placed[i-1].kind() == stop
		}
		if noise > 8 || tied > 24 || p.spaced && len(gap) == 0 {
			return false
		}
		allFilled = allFilled && len(gap) > 0
	}
	return !crossed || chars >= 3 && allFilled
}

func hasGaps(word []placing) bool {
	for i := 1; i < len(word); i++ {
		if word[i].from > word[i-1].to {
			return true
		}
	}
	return false
}

var (
	notLeet     = regexp.MustCompile(`^([^a-z]*|[a-z]\$?\d+|\$?\d+(.|` + strings.Join(units, "|") + `)|!.*|.*!)$`)
	hasLetter   = regexp.MustCompile(`[a-z]`)
	contraction = regexp.MustCompile(`^'(s|t|d|m|ll|re|ve)$`)
	number      = regexp.MustCompile(`^\d+$`)
)

func (a attempt) isInnocent(word []placing) bool {
	var spelling, pieces string
	from, natural := word[0].from, true
	if from > 0 && (isApostrophe(a.text[from-1].char) || a.text[from-1].rune() == '&') {
		pieces = "'"
	}
	for _, g := range a.text[from:word[len(word)-1].to] {
		switch {
		case a.isText(g):
			spelling, pieces = spelling+string(g.rune()), pieces+string(g.rune())
		case isApostrophe(g.char):
			pieces += " '"
		default:
			pieces += " "
			natural = natural && (g.blank() || strings.ContainsRune(proseMarks, g.rune()))
		}
	}
	for _, p := range word {
		switch g := a.text[p.from]; {
		case g.rune() == p.rune():
		case !hasLetter.MatchString(spelling), g.kind() != alpha && notLeet.MatchString(spelling):
			return true
		}
	}
	length, count := utf8.RuneCountInString(spelling), 0
	for piece := range strings.FieldsSeq(pieces) {
		bare := strings.TrimPrefix(piece, "'")
		if bare == "" {
			continue
		}
		if count++; !slices.Contains(tables.english, bare) && !contraction.MatchString(piece) && (!number.MatchString(bare) || length >= 6) {
			return false
		}
	}
	return hasGaps(word) && natural && (count < length || length < 3)
}
