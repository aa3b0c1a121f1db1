package ppocr

import (
	"image"
	"math"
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
	sure       = 0.8  // the confidence from which a character is believed
	usualPitch = 0.75 // the width of a Chinese character, in heights of its strip
	rowPitch   = 32   // and in pixels, for the proofreader
	mostCells  = 400  // a longer row would be too wide for it
)

func (m mark) isHan() bool         { return unicode.Is(unicode.Han, m.character) }
func (m mark) isTraditional() bool { return m.isHan() && fold(m.character) != string(m.character) }
func (m mark) isWanting() bool     { return m.character == none || m.isHan() && m.confidence < sure }

// proofread returns a second reading, if the first may lack a character and the
// proofreader finds one and largely agrees on the rest. Otherwise it has no marks.
func (r *Reader) proofread(picture *image.RGBA, first reading) (reading, error) {
	if !slices.ContainsFunc(first.marks, mark.isHan) {
		return reading{}, nil
	}
	cells := first.cells()
	if len(cells) > mostCells || !slices.ContainsFunc(cells, func(m mark) bool { return m.isWanting() || m.isTraditional() }) {
		return reading{}, nil
	}
	words, err := r.proofreader(r.paintRow(picture, first, cells))
	if err != nil {
		return reading{}, err
	}
	theirs := make([]guess, len(words))
	for i, word := range words {
		theirs[i] = guess{[]rune(word.Text)[0], word.Confidence}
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
	if mended == 0 || agreed < max(disputed, 1) {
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
	for i, m := range r.marks[1:] {
		if gap := m.at - r.marks[i].at; m.isHan() && r.marks[i].isHan() && gap > usual/2 && gap < 1.6*usual {
			sum, n = sum+gap, n+1
		}
	}
	if n == 0 {
		return usual
	}
	return sum / n
}

// paintRow paints a line for the proofreader. It stands the characters of a column in a row.
func (r *Reader) paintRow(picture *image.RGBA, line reading, cells []mark) *image.Gray {
	s, pitch := line.strip, line.pitch()
	scale := rowPitch / min(pitch*s.width, s.height)
	pieces := []strip{s}
	if s.along.y > math.Abs(s.along.x) {
		pieces = nil
		for _, cell := range cells {
			pieces = append(pieces, s.part(cell.at-pitch/2, cell.at+pitch/2).turned().reversed())
		}
	}
	size := image.Pt(min(int(pieces[0].width*scale)+1, mostCells*rowPitch), int(pieces[0].height*scale)+1)
	c, plane := &r.recogniser.input, size.X*size.Y
	ink := image.NewGray(image.Rect(0, 0, size.X*len(pieces), size.Y))
	for n, piece := range pieces {
		c.draw(size, picture, piece, levels{spread: [3]float32{1, 1, 1}})
		for i := range plane {
			ink.Pix[ink.PixOffset(n*size.X+i%size.X, i/size.X)] = uint8(0.11*c.planes[i] + 0.59*c.planes[plane+i] + 0.3*c.planes[2*plane+i])
		}
	}
	return onPaper(ink, image.Rect(-rowPitch/4, (size.Y-lineHeight)/2, ink.Rect.Dx()+rowPitch/4, (size.Y+lineHeight)/2))
}

// onPaper returns an area in and around a row, dark on light.
func onPaper(row *image.Gray, area image.Rectangle) *image.Gray {
	var sum int
	for _, p := range row.Pix {
		sum += int(p)
	}
	// Most pixels are paper, so ink pulls the mean away from the median.
	paper, invert := slices.Sorted(slices.Values(row.Pix))[len(row.Pix)/2], uint8(0)
	if int(paper)*len(row.Pix) < sum {
		invert = math.MaxUint8
	}
	page := image.NewGray(area.Sub(area.Min))
	for i := range page.Pix {
		page.Pix[i] = paper ^ invert
		if p := area.Min.Add(image.Pt(i%area.Dx(), i/area.Dx())); p.In(row.Rect) {
			page.Pix[i] = row.GrayAt(p.X, p.Y).Y ^ invert
		}
	}
	return page
}
