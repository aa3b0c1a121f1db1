// Package qr finds and reads the QR codes in a picture.
//
// gozxing decodes a grid of modules, but its own search for that grid is slow
// on pictures without a code, and gives up on small, bent and inverted ones.
// So the search is done here, in steps that each run only on what the last left:
//
//  1. One pass over some rows, at each halving of the picture, looks for the
//     finder patterns in a code's corners (edges.go, finder.go).
//  2. Three finders that are alike, make a corner and have a timing pattern
//     between them are a candidate (candidate.go). Two that are left over
//     may be one too (guess.go).
//  3. Grids are laid over a candidate until one decodes (grid.go, decode.go).
package qr

import (
	"context"
	"errors"
	"image"
	"slices"
)

// A Code is a QR code in a picture.
type Code struct {
	// Readings are the payload, and then what else a phone may make of its
	// bytes. A code that is plainly there but cannot be decoded has none.
	Readings []string
	Box      image.Rectangle
}

// ErrCrowded is returned for a picture that would take too long to search.
var ErrCrowded = errors.New("the picture has too many patterns like QR codes to check them all")

// Effort is counted in samples of the picture, or what takes as long.
const (
	maxEffort     = 100_000_000 // a few seconds
	guessEffort   = 500_000     // for all codes that lack a finder
	measureEffort = 1000        // for a candidate
	decodeEffort  = 10          // for a module
	warpEffort    = 30          // for a module
)

// Find returns the codes in g, whose corner must be at the origin.
func Find(ctx context.Context, g *image.Gray) ([]Code, error) {
	s := search{levels: newPyramid(g)}
	finders := s.levels.finders()
	if len(finders) > s.levels.maxFinders() {
		return nil, ErrCrowded
	}
	for _, c := range candidates(finders) {
		if s.try(&c); s.effort > maxEffort+10*len(g.Pix) {
			return nil, ErrCrowded
		}
		if err := ctx.Err(); err != nil {
			return nil, err
		}
	}
	limit := s.effort + guessEffort
	for c := range s.levels.guesses(finders) {
		if s.try(&c); s.effort > limit {
			break
		}
	}
	for _, box := range s.undecoded {
		if !slices.ContainsFunc(s.codes, func(c Code) bool { return c.Box.Overlaps(box) }) {
			s.codes = append(s.codes, Code{Box: box})
		}
	}
	return s.codes, nil
}

// A search is the work on one picture.
type search struct {
	levels    pyramid
	codes     []Code
	undecoded []image.Rectangle
	effort    int
}

func (s *search) try(c *candidate) {
	if c.corner.taken || c.right.taken || c.below.taken {
		return
	}
	if s.effort += measureEffort; !c.measure(s.levels) {
		return
	}
	grids := c.grids()
	for _, radius := range [...]int{0, 2, 1} { // flat, bent, creased
		for _, g := range grids {
			if s.effort += decodeEffort * g.size * g.size; radius > 0 {
				s.effort += warpEffort * g.size * g.size
				g.warp = g.fitWarp(radius)
			}
			if readings := decode(g.sample(), g.size); readings != nil {
				s.codes = append(s.codes, Code{readings, g.box().Intersect(s.levels[0].Rect)})
				c.corner.taken, c.right.taken, c.below.taken = true, true, true
				return
			}
		}
	}
	if c.certain && len(grids) > 0 {
		s.undecoded = append(s.undecoded, grids[0].box().Intersect(s.levels[0].Rect))
	}
}
