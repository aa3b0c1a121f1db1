package audit

import (
	"image"
	"sort"
	"strings"
	"unicode"
	"unicode/utf8"
)

// A transcript is the text of a picture, with the place of each word.
type transcript struct {
	text  string
	words []placedWord
}

type placedWord struct {
	start, end int // in the text
	box        image.Rectangle
}

// transcribe joins words as a person would type them. Engines cut Chinese into
// arbitrary pieces, and spaces between those would look like a disguise.
func transcribe(lines []Line) transcript {
	var text strings.Builder
	var words []placedWord
	for i, line := range lines {
		if i > 0 {
			text.WriteByte('\n')
		}
		for j, word := range line.Words {
			before, _ := utf8.DecodeLastRuneInString(text.String())
			after, _ := utf8.DecodeRuneInString(word.Text)
			if j > 0 && !unicode.Is(unicode.Han, before) && !unicode.Is(unicode.Han, after) {
				text.WriteByte(' ')
			}
			words = append(words, placedWord{text.Len(), text.Len() + len(word.Text), word.Box})
			text.WriteString(word.Text)
		}
	}
	return transcript{text.String(), words}
}

// box returns the box around the words that a span touches, or nil if none.
func (t transcript) box(start, end int) *Box {
	var r image.Rectangle
	first := sort.Search(len(t.words), func(i int) bool { return t.words[i].end > start })
	for _, word := range t.words[first:] {
		if word.start >= end {
			break
		}
		r = r.Union(word.box)
	}
	if r.Empty() {
		return nil
	}
	return &Box{X: r.Min.X, Y: r.Min.Y, Width: r.Dx(), Height: r.Dy()}
}

func (b *Box) rectangle() image.Rectangle {
	if b == nil {
		return image.Rectangle{}
	}
	return image.Rect(b.X, b.Y, b.X+b.Width, b.Y+b.Height)
}
