package dfa

import (
	"slices"
	"unicode/utf8"
)

// The rules by which a Chinese character of an entry matches something other than itself.

// matchChinese matches want by its halves, its sound or its pinyin.
func (a *alignment) matchChinese(want char) bool {
	c, next := a.text.at(a.pos)
	if whole, end := a.text.joined(c, next); a.traits&shaped != 0 && whole == want.rune() {
		a.pos, a.disguise = end, a.disguise|Split
		return true
	}
	if a.traits&bySound != 0 && c.soundsLike(want, a.traits&spelled != 0) {
		if a.pos, a.disguise = next, a.disguise|Homophone; c&refolded != 0 {
			a.disguise |= Folded
		}
		a.respelled++
		return true
	}
	end, ok := a.pinyin(want)
	if ok {
		a.pos, a.disguise = end, a.disguise|Pinyin
		a.respelled, a.inPinyin = a.respelled+1, a.inPinyin+1
	}
	return ok
}

// joined returns the character whose halves are c and the char at p, or 0, and the place after them.
func (s source) joined(c char, p cursor) (rune, cursor) {
	if c.kind() != han || !tables.leftHalves.mayHave(c.rune()) {
		return 0, p
	}
	second, end := s.following(p)
	return wholeOf(c, second), end
}

// wholeOf returns the character that has these halves, or 0.
func wholeOf(left, right char) rune {
	if !tables.leftHalves.mayHave(left.rune()) || !tables.rightHalves.mayHave(right.rune()) {
		return 0
	}
	return tables.wholes[[2]rune{left.rune(), right.rune()}]
}

// isFiller reports whether the letter or digit before next is a lone one in the gap before want.
func (a *alignment) isFiller(next cursor, want char) bool {
	if a.traits&shaped == 0 || a.inPinyin > 0 || a.text.wordyAt(next) {
		return false
	}
	_, isPinyin := a.pinyin(want)
	return !isPinyin
}

// appendSounds appends the usual sound of a Chinese character, then its others
// in a table. A listed character may have any reading, since its word decides
// which, but a written one passes only for those that a reader would think of.
func (c char) appendSounds(dst []code, others *readings) []code {
	if sound := c.code() & soundBits; c.kind() == han && sound < tables.firstMute {
		return append(append(dst, sound), others.of(c)...)
	}
	return dst
}

const mostSounds = 8 // of one character

func (c char) soundsLike(want char, inAnyReading bool) bool {
	if c.kind() != han || c.code() >= tables.firstMute {
		return false
	}
	if usual := (c.code()^want.code())&soundBits == 0; usual || !inAnyReading {
		return usual
	}
	wanted := want.appendSounds(make([]code, 0, mostSounds), &tables.readings)
	written := c.appendSounds(make([]code, 0, mostSounds), &tables.commonReadings)
	return slices.ContainsFunc(written, func(k code) bool { return slices.Contains(wanted, k) })
}

// pinyin returns the end of the longest spelling of want that the text has here.
func (a *alignment) pinyin(want char) (end cursor, ok bool) {
	if c, _ := a.text.at(a.pos); a.traits&spelled == 0 || c.kind() != letter || a.fillers > 0 {
		return 0, false
	}
	for _, sound := range want.appendSounds(make([]code, 0, mostSounds), &tables.readings) {
		p, spells := a.pos, true
		for _, listed := range tables.syllables[(sound-firstHan)>>soundShift] {
			var c char
			c, p = a.text.following(p)
			spells = spells && (c.rune() == listed || c.rune() == 'u' && listed == 'v') // ü is typed as either
		}
		if spells {
			end, ok = max(end, p), true
		}
	}
	return end, ok
}

// believable reports whether a match by sound, from start, is more likely a disguise than chance.
func (a *alignment) believable(start cursor) bool {
	length := a.gaps + 1
	if a.inPinyin == 0 {
		return length >= longEntry || !readsAsOrdinary(a.text, start, a.pos, a.respelled == length)
	}
	first, _ := a.text.at(start)
	last, _ := a.text.previous(a.pos)
	if first.wordy() && a.text.wordyBefore(start) || last.wordy() && a.text.wordyAt(a.pos) {
		return false
	}
	return a.inPinyin < length || !isEnglishText(a.text, start, a.pos)
}

// isEnglishText reports whether a stretch of letters and noise is all ordinary words, as "women" and "long ma" are.
func isEnglishText(text source, start, end cursor) bool {
	word := make([]byte, 0, 64)
	for p := start; p < end; {
		var c char
		if c, p = text.following(p); c.solid() && len(word) < cap(word) {
			word = utf8.AppendRune(word, c.rune())
		}
		if len(word) > 0 && (!c.solid() || p >= end) {
			if isWord, _ := findEnglish(word); !isWord {
				return false
			}
			word = word[:0]
		}
	}
	return true
}
