package dfa

import (
	_ "embed" // for the tables
	"iter"
	"slices"
	"sort"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"
)

//go:generate go run ./internal/gen

var (
	//go:embed tables/folds.txt
	foldTable string
	//go:embed tables/sounds.txt
	soundTable string
	//go:embed tables/readings.txt
	readingTable string
	//go:embed tables/halves.txt
	halvesTable string
	//go:embed tables/english.txt
	englishTable string
)

// tableSize covers every letter and Han character of Unicode 15.
const tableSize = 0x32400

// tables describes each character. It is filled by the first Compile and never changes.
var tables struct {
	once           sync.Once
	chars          [tableSize]char
	codes          [tableSize]code
	wideRows       [1 << 16]uint16 // by the first two bytes of a three-byte character, its rune XOR its third byte
	expansions     []string
	symbolForms    map[string][]string // the other symbols that fold to a symbol
	english        []string
	syllables      []string // by sound, from firstHan on
	soundOf        map[string]code
	readings       readings
	commonReadings readings
	leftHalves     runeSet
	rightHalves    runeSet
	halves         map[rune]string
	wholes         map[[2]rune]rune
	firstMute      code // the codes from here on have no sound
}

// Each letter, with the characters that pass for it.
var twins = [...]string{
	"a4@＠АаΑα", "b8ВвЬьΒβ", "cСс", "dԀԁ", "e3ЕеЁёΕε", "g69", "hНнҺһΗ", "i1!ІіЇїΙι", "jЈјͿϳ", "kКкΚκ",
	"lӀӏ", "rГг", "mМмΜμ", "nПпΝη", "o0ОоΟο", "pРрΡρ", "qԚԛ", "s5$＄Ѕѕ", "t7ТтΤτ", "uυЦц", "vνѴѵ", "wԜԝΩω", "xХхΧχ",
	"yУуҮүΥΓγ", "z2Ζζ",
}

func charOf(r rune) char {
	switch {
	case r < tableSize:
		return tables.chars[r]
	case r>>12 == 0xE0: // tags and variation selectors
		return makeChar(r, mark)
	}
	return makeChar(r, symbol)
}

// code returns the code of a solid char or a leet symbol.
func (c char) code() code {
	if twin := c.twin(); twin != 0 {
		return tables.codes[twin]
	}
	return tables.codes[c.rune()]
}

// findEnglish reports whether letters are an ordinary word, and whether they start one.
func findEnglish(letters []byte) (isWord, isStart bool) {
	words := tables.english
	i := sort.Search(len(words), func(i int) bool { return words[i] >= string(letters) })
	isStart = i < len(words) && len(words[i]) >= len(letters) && words[i][:len(letters)] == string(letters)
	return isStart && len(words[i]) == len(letters), isStart
}

func loadTables() {
	tables.once.Do(func() {
		loadKinds()
		loadFolds()
		loadCodes()
		loadWideRows()
		loadReadings()
		loadHalves()
		_, words, _ := strings.Cut(englishTable, "\n")
		tables.english = strings.Fields(words)
	})
}

// loadKinds goes from the general to the particular, each step overriding the ones before.
func loadKinds() {
	span := func(k kind, first, last rune) {
		for r := first; r <= last; r++ {
			tables.chars[r] = makeChar(r, k)
		}
	}
	each := func(k kind, characters string) {
		for _, r := range characters {
			span(k, r, r)
		}
	}
	span(symbol, 0, tableSize-1)
	for r := range runes(unicode.L, unicode.Nd, unicode.Nl) {
		span(other, r, r)
	}
	for _, script := range []struct {
		kind
		*unicode.RangeTable
	}{{alpha, unicode.Latin}, {alpha, unicode.Greek}, {alpha, unicode.Cyrillic}, {han, unicode.Han}} {
		for r := range runes(script.RangeTable) {
			if tables.chars[r].solid() {
				span(script.kind, r, r)
			}
		}
	}
	span(symbol, 'ʹ', '˿') // modifier letters, which look like punctuation
	each(symbol, "丨丶灬")    // bare strokes, which are in no word and are typed as ornaments
	span(letter, 'a', 'z')
	span(digit, '0', '9')
	for k, class := range map[kind]*unicode.RangeTable{mark: unicode.M, invisible: unicode.Cf, junk: unicode.Cc, space: unicode.Zs} {
		for r := range runes(class) {
			span(k, r, r)
		}
	}
	span(mark, 0x1F3FB, 0x1F3FF)                // skin tones
	each(invisible, "\u115F\u1160\u3164\uFFA0") // Hangul fillers
	each(junk, "\uFFFD")
	each(space, "\t")
	each(lineBreak, "\n\v\f\r\u0085\u2028\u2029")
	each(stop, ",.!?;。、")
}

func loadFolds() {
	tables.symbolForms = map[string][]string{}
	for r := 'A'; r <= 'Z'; r++ {
		tables.chars[r] = tables.chars[unicode.ToLower(r)]
	}
	for from, to := range rows(foldTable) {
		r, _ := utf8.DecodeRuneInString(from)
		if folded, size := utf8.DecodeRuneInString(to); size == len(to) {
			tables.chars[r] = tables.chars[folded] | refolded
			if tables.chars[r].noise() {
				tables.symbolForms[to] = append(tables.symbolForms[to], from)
			}
		} else {
			tables.chars[r] = makeChar(rune(len(tables.expansions)), letter) | expands
			tables.expansions = append(tables.expansions, to)
		}
	}
	for _, row := range &twins {
		for _, r := range row[1:] {
			tables.chars[r] = tables.chars[r].withTwin(rune(row[0]))
		}
	}
	// The styled forms of a digit or a look-alike pass for the same letter. Those of ! only end a sentence.
	for r, c := range &tables.chars {
		if c&refolded != 0 && c.solid() && c.twin() == 0 {
			if twin := tables.chars[c.rune()].twin(); twin != 0 {
				tables.chars[r] = c.withTwin(twin)
			}
		}
	}
}

func loadCodes() {
	sound := firstHan
	tables.soundOf = map[string]code{}
	for syllable, characters := range rows(soundTable) {
		tables.syllables, tables.soundOf[syllable] = append(tables.syllables, syllable), sound
		n := code(0)
		for _, r := range characters {
			if tables.chars[r]&refolded == 0 {
				tables.codes[r] = sound | n&^soundBits
				n++
			}
		}
		sound += 1 << soundShift
	}
	tables.firstMute = sound

	muteSounds := rune(-sound >> soundShift)
	for r, c := range &tables.chars {
		switch folded := c.rune(); {
		case c&expands != 0 || c.leetSymbol():
			tables.codes[r] = doubtful
		case !c.solid():
			tables.codes[r] = skipped
		case c.kind() == letter:
			tables.codes[r] = latinCode(folded)
		case c.twin() != 0:
			tables.codes[r] = latinCode(c.twin())
		case c.code() != 0:
			tables.codes[r] = c.code()
		default:
			tables.codes[r] = sound + code(folded%muteSounds)<<soundShift | code(folded/muteSounds)&^soundBits
		}
	}
}

const noRow = 0xD800

// loadWideRows sends every pair of bytes that starts no three-byte character
// to the first surrogates, which no text holds, and marks those as needing a closer look.
func loadWideRows() {
	for i := range tables.wideRows {
		tables.wideRows[i] = noRow ^ 0x80
	}
	for r := noRow; r < noRow+64; r++ {
		tables.codes[r], tables.chars[r] = doubtful, expands
	}
	for r := rune(0x800); r <= 0xFFFF; r += 64 {
		if utf8.ValidRune(r) {
			encoded := string(r)
			tables.wideRows[int(encoded[0])|int(encoded[1])<<8] = uint16(r) ^ 0x80
		}
	}
}

// rows yields the two columns of a generated table.
func rows(table string) iter.Seq2[string, string] {
	return func(yield func(string, string) bool) {
		_, body, _ := strings.Cut(table, "\n")
		for line := range strings.Lines(body) {
			if first, second, _ := strings.Cut(strings.TrimRight(line, "\r\n"), " "); !yield(first, second) {
				return
			}
		}
	}
}

// runes yields the members of the classes that are within the tables.
func runes(classes ...*unicode.RangeTable) iter.Seq[rune] {
	return func(yield func(rune) bool) {
		for _, class := range classes {
			ranges := slices.Clone(class.R32)
			for _, r := range class.R16 {
				ranges = append(ranges, unicode.Range32{Lo: uint32(r.Lo), Hi: uint32(r.Hi), Stride: uint32(r.Stride)})
			}
			for _, r := range ranges {
				for n := r.Lo; n <= r.Hi && n < tableSize; n += r.Stride {
					if !yield(rune(n)) {
						return
					}
				}
			}
		}
	}
}
