// Package textline finds what look like lines of text in a picture, and redraws
// each as level black print on white, which is all that Tesseract reads well.
//
// At each size of a pyramid, pixels that stand out from their surroundings are
// joined into blobs, dark and light apart. Blobs of like height that follow one
// another make a row, and the same search along other axes finds columns and steep lines.
// The search is generous: it ranks its candidates, and recognition decides.
package textline

import (
	"cmp"
	"image"
	"math"
	"slices"
)

// A Line is a band of a picture that may hold text.
type Line struct {
	Light bool    // its ink is lighter than its background
	Stark bool    // it has the contrast of an outlined caption
	Score float64 // how much it looks like print, from 0 to 1

	band
	axis    axis
	spacing float64 // the share of its length that lies between blobs
	sizes   pyramid
}

// Column reports whether the line runs down the picture.
func (l Line) Column() bool { return l.axis == down }

// Ems returns the line's length in units of its height, which is about what it costs to read.
func (l Line) Ems() float64 { return l.length / l.height }

// leastScore is the score of the least likely candidate that is returned.
const leastScore = 0.08

// Find returns the candidates in a picture, the likeliest first. Several may
// cover the same text. They refer to the picture's pixels.
func Find(picture *image.Gray) []Line {
	sizes := newPyramid(picture)
	var lines []Line
	for level, plane := range sizes {
		around := newSurroundings(plane)
		for _, test := range inkTests {
			blobs := findBlobs(plane, around, test)
			for _, axis := range []axis{across, down, falling, rising} {
				for _, r := range axis.findRows(blobs, plane, level) {
					l := Line{Light: test.light, band: r.band, axis: axis, spacing: r.spacing, sizes: sizes}
					l.Score, l.Stark = l.likeness()
					if l.Score *= r.regularity * ramp(l.Ems(), 0, 3.5); l.Score >= leastScore {
						lines = append(lines, l)
					}
				}
			}
		}
	}
	slices.SortStableFunc(lines, func(a, b Line) int { return cmp.Compare(b.rank(), a.rank()) })
	return withoutCrossings(withoutRepeats(lines))
}

// rank puts a whole line before its fragments.
func (l Line) rank() float64 { return l.Score * min(math.Sqrt(l.Ems()), 4) }

// withoutRepeats drops lines that differ from an earlier one by only a few pixels.
func withoutRepeats(lines []Line) []Line {
	var kept Set
	return slices.DeleteFunc(lines, func(l Line) bool {
		for o := range kept.near(l) {
			if o.Light == l.Light && math.Abs(o.height-l.height) < 0.1*l.height &&
				o.start.near(l.start, 0.2*l.height) && o.at(o.length, 0).near(l.at(l.length, 0), 0.2*l.height) {
				return true
			}
		}
		kept.Add(l)
		return false
	})
}

// withoutCrossings drops lines that run across a paragraph. Chinese characters
// line up in every direction, and reading them the wrong way makes words that
// are not there. They stand closer along a line than between lines.
func withoutCrossings(lines []Line) []Line {
	var all Set
	for _, l := range lines {
		all.Add(l)
	}
	return slices.DeleteFunc(lines, func(l Line) bool {
		return all.share(l, func(o *Line) bool {
			tighter := o.spacing < l.spacing || l.Ems() < 3.5 && o.Ems() > 1.4*l.Ems()
			if l.axis == across { // most text does, so it has the benefit of the doubt
				tighter = tighter && o.axis == down && o.Ems() > max(0.8*min(l.Ems(), 6), 3)
			}
			return o.crosses(l.band) && o.Light == l.Light && tighter && o.Score > 0.7*l.Score && o.Ems() > 0.7*min(l.Ems(), 4)
		}) >= 0.4
	})
}
