package audit

import (
	"bytes"
	"image"
	"regexp"
	"slices"
	"sort"
	"unicode"
	"unicode/utf8"
)

// A transcript is the text of a picture, a passage to a line, with the place of
// each word. Passages that had lost spaces come again at the end, with them.
type transcript struct {
	text     []byte
	words    []placedWord
	respaced int // where the repeated passages start
}

type placedWord struct {
	start, end int // in the text
	box        image.Rectangle
	confidence float64
	loose      bool // it starts a line that may have nothing to do with the one before
}

// transcribe joins words as a person would type them. split, if not nil, is [dfa.Matcher.Split].
func transcribe(lines []Line, split func(run string) []string) *transcript {
	t := new(transcript)
	all := passages(lines)
	for _, passage := range all {
		t.write(passage)
	}
	t.respaced = len(t.text)
	for _, passage := range all {
		if split != nil && respace(passage, split) {
			t.write(passage)
		}
	}
	return t
}

func (t *transcript) write(passage []passageLine) {
	if len(t.text) > 0 {
		t.text = append(t.text, '\n')
	}
	for i, line := range passage {
		for j, word := range line.Words {
			before, size := utf8.DecodeLastRune(t.text)
			after, _ := utf8.DecodeRuneInString(word.Text)
			newRow := i > 0 && j == 0 && line.joint != spaced
			switch {
			case i == 0 && j == 0:
			case newRow && before == '-' && unicode.IsLower(after): // hyphenation
				t.text = t.text[:len(t.text)-size]
				t.words[len(t.words)-1].end -= size
			case unicode.Is(unicode.Han, before) || unicode.Is(unicode.Han, after):
				// Engines cut Chinese into arbitrary pieces, and spaces would look like a disguise.
			default:
				t.text = append(t.text, ' ')
			}
			t.words = append(t.words, placedWord{
				len(t.text), len(t.text) + len(word.Text), word.Box, word.Confidence, newRow && line.joint == stacked,
			})
			t.text = append(t.text, word.Text...)
		}
	}
}

var latinRun = regexp.MustCompile(`[A-Za-z0-9]{6,}`)

// respace cuts up the words of a passage that are several, and reports whether any was.
func respace(passage []passageLine, split func(string) []string) (changed bool) {
	for i, line := range passage {
		var words []Word
		for _, word := range line.Words {
			from := 0
			for _, run := range latinRun.FindAllStringIndex(word.Text, -1) {
				pieces := split(word.Text[run[0]:run[1]])
				for _, piece := range pieces[:max(len(pieces)-1, 0)] {
					run[0] += len(piece)
					words, from, changed = append(words, word.part(from, run[0])), run[0], true
				}
			}
			words = append(words, word.part(from, len(word.Text)))
		}
		passage[i].Words = words
	}
	return changed
}

// part returns some bytes of a word, with their share of its box if it is level.
func (w Word) part(from, to int) Word {
	if left, width := w.Box.Min.X, w.Box.Dx(); width > w.Box.Dy() && to > from {
		w.Box.Min.X, w.Box.Max.X = left+width*from/len(w.Text), left+width*to/len(w.Text)
	}
	w.Text = w.Text[from:to]
	return w
}

// clearConfidence is the confidence from which a reading is not doubted.
const clearConfidence = 0.8

// place gives a finding in the text its box, and a lower score if the reading
// is doubtful. It reports false for one that is likelier made by the reading
// than shown in the picture.
func (t *transcript) place(f Finding) (Finding, bool) {
	var box image.Rectangle
	var sum, length float64
	lowest, loose := 1.0, false
	first := sort.Search(len(t.words), func(i int) bool { return t.words[i].end > f.Start })
	for i, word := range t.words[first:] {
		if word.start >= f.End {
			break
		}
		shared := float64(min(word.end, f.End) - max(word.start, f.Start))
		sum, length = sum+shared*word.confidence, length+shared
		box, lowest, loose = box.Union(word.box), min(lowest, word.confidence), loose || i > 0 && word.loose
	}
	if length == 0 { // about the text as a whole
		return f, true
	}
	if !box.Empty() {
		f.Box = &Box{X: box.Min.X, Y: box.Min.Y, Width: box.Dx(), Height: box.Dy()}
	}
	const rounding = 1e-9
	confidence := sum/length + rounding
	if confidence < clearConfidence {
		f.Score = float64(int(f.Score*(40+55*confidence))) / 100 // review down to a confidence of 0.2, never block
	}
	if f.Kind != KindWord && f.Kind != KindCombination {
		return f, f.Start < t.respaced
	}

	span := t.text[max(f.Start, 0):min(f.End, len(t.text))]
	size := letters(span)
	short := size < 6 // enough to turn up by chance
	disguised := slices.ContainsFunc(f.Disguises, func(d string) bool { return d != "folded" })
	respelled := slices.ContainsFunc(f.Disguises, func(d string) bool {
		return d == "homophone" || d == "pinyin" || d == "filler" || d == "form"
	})
	switch {
	case f.Kind == KindCombination: // its words may be anywhere in the picture, and vouch for each other
		return f, true
	case bytes.ContainsRune(span, '\n'), short && loose:
		return f, false
	case disguised && short, respelled:
		return f, lowest >= 0.6 && confidence >= clearConfidence // misreadings look like disguises
	default:
		return f, size >= 4 || confidence >= 0.6
	}
}

// letters counts the letters and digits of a word, and a Chinese character as two.
func letters(word []byte) int {
	weight := 0
	for _, r := range string(word) {
		if unicode.Is(unicode.Han, r) {
			weight += 2
		} else if unicode.IsLetter(r) || unicode.IsDigit(r) {
			weight++
		}
	}
	return weight
}

func (b *Box) rectangle() image.Rectangle {
	if b == nil {
		return image.Rectangle{}
	}
	return image.Rect(b.X, b.Y, b.X+b.Width, b.Y+b.Height)
}
