package ppocr

import (
	"image"
	"slices"
	"unicode"

	"github.com/moderation/moderation/audit"
)

// A Proofreader reads one level row of traditional Chinese, dark on light, and
// returns its characters one by one.
//
// The recogniser's alphabet lacks many traditional characters, such as 賭, 貸
// and 騙. It leaves a hole for one, or names another that looks like it.
type Proofreader func(row *image.Gray) ([]audit.Word, error)

const (
	usualPitch = 0.65 // the width of a Chinese character, in heights of its strip
	mostCells  = 400  // a longer row would be too wide for the proofreader
)

func (m mark) isHan() bool         { return unicode.Is(unicode.Han, m.character) }
func (m mark) isTraditional() bool { return m.isHan() && fold(m.character) != string(m.character) }
func (m mark) isWanting() bool     { return m.character == none || m.isHan() && m.confidence < sure }

// proofread returns a second reading, if the first may lack a character and the
// proofreader finds one and largely agrees on the rest. Otherwise it has no marks.
func (r *Reader) proofread(picture *image.RGBA, first reading) (reading, error) {
	if len(first.marks) > 0 && !slices.ContainsFunc(first.marks, mark.isHan) {
		return reading{}, nil
	}
	cells := first.cells()
	if len(cells) < 2 || len(cells) > mostCells || !slices.ContainsFunc(cells, func(m mark) bool { return m.isWanting() || m.isTraditional() }) {
		return reading{}, nil
	}
	row := r.paintRow(picture, first, cells)
	if first.confidence() < legible && strokes(row) < 3*len(cells) {
		return reading{}, nil
	}
	words, err := r.proofreader(row)
	if err != nil {
		return reading{}, err
	}
	theirs := make([]guess, len(words))
	for i, word := range words {
		theirs[i] = guess{character: []rune(word.Text)[0], confidence: word.Confidence}
	}
	var agreed, disputed, mended int
	for i, g := range align(cells, theirs) {
		cell := &cells[i]
		same := g.character != none && fold(g.character) == fold(cell.character)
		if same {
			agreed++
		} else if cell.isHan() && !cell.isWanting() {
			disputed++
		}
		// The recogniser is the better reader of what is in its alphabet.
		foreign := !slices.Contains(r.recogniser.alphabet.characters, g.character)
		if g.confidence >= sure && (mark{guess: g}).isHan() && (cell.isWanting() || foreign && !same && cell.isHan()) {
			cell.guess = g
			mended++
		}
	}
	if wholly := mended == len(words) && mended > 1; !wholly && (mended == 0 || agreed < max(disputed, 1)) {
		return reading{}, nil
	}
	return reading{first.strip, slices.DeleteFunc(cells, func(m mark) bool { return m.character == none })}, nil
}

// align returns for each cell the guess that answers to it, or none, with the fewest edits.
func align(cells []mark, guesses []guess) []guess {
	differ := func(i, j int) int {
		if fold(cells[i].character) == fold(guesses[j].character) {
			return 0
		}
		return 1
	}
	edits := make([][]int, len(cells)+1)
	for i := range edits {
		edits[i] = make([]int, len(guesses)+1)
		for j := range edits[i] {
			if edits[i][j] = i + j; i > 0 && j > 0 {
				edits[i][j] = min(edits[i-1][j-1]+differ(i-1, j-1), edits[i-1][j]+1, edits[i][j-1]+1)
			}
		}
	}
	aligned := make([]guess, len(cells))
	for i, j := len(cells), len(guesses); i > 0 && j > 0; {
		switch edits[i][j] {
		case edits[i-1][j-1] + differ(i-1, j-1):
			i, j = i-1, j-1
			aligned[i] = guesses[j]
		case edits[i-1][j] + 1:
			i--
		default:
			j--
		}
	}
	return aligned
}

// cells returns the marks, and an empty one for each hole beside a Chinese character.
func (r reading) cells() (cells []mark) {
	pitch := r.pitch()
	holes := func(from, step float64, n int) {
		for i := range n {
			cells = append(cells, mark{at: from + step*float64(i)})
		}
	}

	if len(r.marks) == 0 {
		n := max(int(1/pitch-0.2), 1)
		holes(0.5-pitch*float64(n-1)/2, pitch, n)
		return cells
	}
	if first := r.marks[0]; first.isHan() {
		n := int(first.at/pitch - 0.3)
		holes(first.at-pitch*float64(n), pitch, n)
	}
	for i, m := range r.marks {
		cells = append(cells, m)
		switch {
		case !m.isHan():
		case i+1 == len(r.marks):
			holes(m.at+pitch, pitch, int((1-m.at)/pitch-0.3))
		case r.marks[i+1].isHan():
			gap := r.marks[i+1].at - m.at
			n := max(int(gap/pitch+0.4), 1)
			holes(m.at+gap/float64(n), gap/float64(n), n-1)
		}
	}
	return cells
}

// pitch is the distance between neighbouring Chinese characters, as a fraction of the strip's width.
func (r reading) pitch() float64 {
	usual := usualPitch * r.strip.height / r.strip.width
	var sum, n float64
	for i := 1; i < len(r.marks); i++ {
		a, b := r.marks[i-1], r.marks[i]
		if gap := b.at - a.at; a.isHan() && b.isHan() && gap > usual/2 && gap < 1.6*usual {
			sum, n = sum+gap, n+1
		}
	}
	if n == 0 {
		return usual
	}
	return sum / n
}
