package dfa

import (
	"strings"
	"unicode/utf8"
)

// A runeSet spares most look-ups in a map. It is exact in the first plane.
type runeSet [1 << 10]uint64

func (s *runeSet) add(r rune)          { set(&s[uint16(r)/64], uint(r)) }
func (s *runeSet) mayHave(r rune) bool { return isSet(&s[uint16(r)/64], uint(r)) }

// readings are the sounds that characters have beside their usual one.
type readings struct {
	have   runeSet
	sounds map[rune][]code
}

func (t *readings) add(r rune, sound code) {
	if t.sounds == nil {
		t.sounds = map[rune][]code{}
	}
	t.have.add(r)
	t.sounds[r] = append(t.sounds[r], sound)
}

func (t *readings) of(c char) []code {
	if !t.have.mayHave(c.rune()) {
		return nil
	}
	return t.sounds[c.rune()]
}

func loadReadings() {
	for character, syllables := range rows(readingTable) {
		r, _ := utf8.DecodeRuneInString(character)
		for syllable := range strings.FieldsSeq(syllables) {
			if sound, ok := tables.soundOf[strings.Trim(syllable, "()")]; ok {
				if tables.readings.add(r, sound); syllable[0] != '(' {
					tables.commonReadings.add(r, sound)
				}
			}
		}
	}
}

func loadHalves() {
	tables.halves, tables.wholes = map[rune]string{}, map[[2]rune]rune{}
	_, splits, _ := strings.Cut(halvesTable, "\n")
	for split := range strings.FieldsSeq(splits) {
		r := []rune(split)
		whole, left, right := charOf(r[0]).rune(), charOf(r[1]).rune(), charOf(r[2]).rune()
		tables.halves[whole], tables.wholes[[2]rune{left, right}] = string(left)+string(right), whole
		tables.leftHalves.add(left)
		tables.rightHalves.add(right)
	}
}
