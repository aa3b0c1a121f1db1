package qr

import (
	"iter"
	"slices"
)

// guesses yields candidates for the codes of which only two finders were seen,
// because the third is blurred, in glare or covered.
func (p pyramid) guesses(finders []*finder) iter.Seq[candidate] {
	const maxFlaw = 4
	sound := slices.DeleteFunc(slices.Clone(finders), func(f *finder) bool { return f.taken || f.flaw > maxFlaw })
	return func(yield func(candidate) bool) {
		for _, a := range sound {
			for _, b := range a.neighbours(sound) {
				d := b.centre.minus(a.centre)
				turned := point{-d.y, d.x}
				for _, c := range []candidate{
					{corner: a, right: b, below: p.third(a, b, a.centre.plus(turned), d)},
					{corner: a, below: b, right: p.third(a, b, a.centre.minus(turned), d)},
					{right: a, below: b, corner: p.third(a, b, a.centre.plus(d.plus(turned).times(0.5)), d.plus(turned))},
				} {
					if c.corner != nil && c.right != nil && c.below != nil && !yield(c) {
						return
					}
				}
			}
		}
	}
}

// third returns the finder that a and b imply near a place, or nil unless both
// have their sides in the given direction.
func (p pyramid) third(a, b *finder, near, direction point) *finder {
	module := (a.module + b.module) / 2
	l, u := p.showing(module), direction.times(module/direction.length())
	v := point{-u.y, u.x}
	const minSeen, minGuessed = 0.7, 0.4
	if a.taken || b.taken || l.likeness(a.centre, u, v, a.inverted) < minSeen || l.likeness(b.centre, u, v, a.inverted) < minSeen {
		return nil
	}
	f := &finder{centre: near, module: module, inverted: a.inverted, guessed: true}
	best := minGuessed
	for _, step := range [...]float64{0.7, 0.1} {
		around := f.centre
		for i := range 9 * 9 {
			at := around.plus(u.times(step * float64(i%9-4))).plus(v.times(step * float64(i/9-4)))
			if likeness := l.likeness(at, u, v, f.inverted); likeness > best {
				best, f.centre = likeness, at
			}
		}
	}
	return f
}
