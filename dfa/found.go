package dfa

import (
	"cmp"
	"slices"
)

// found collects the matches of one scan, the allow-list's among them. They
// arrive nearly in order, and some more than once.
type found struct {
	matches   []Match
	first     int // those before it were the caller's already
	limit     int
	unordered bool
	full      bool // past the limit, so that no more are taken
}

func compareMatches(a, b Match) int {
	if a.Start != b.Start {
		return a.Start - b.Start
	}
	return cmp.Or(a.End-b.End, a.Entry-b.Entry)
}

// add puts a match in its place if that is near the end, which mostly spares the sort.
func (f *found) add(m Match) {
	const near = 16
	if f.full {
		return
	}
	i := len(f.matches)
	for ; i > f.first && f.matches[i-1].Start >= m.Start; i-- {
		before := &f.matches[i-1]
		order := compareMatches(*before, m)
		if order == 0 {
			before.Disguise = min(before.Disguise, m.Disguise)
			return
		}
		if order < 0 {
			break
		}
		if len(f.matches)-i == near {
			f.unordered = true
			break
		}
	}
	if f.matches = append(f.matches, m); i < len(f.matches)-1 {
		copy(f.matches[i+1:], f.matches[i:])
		f.matches[i] = m
	}
	f.full = len(f.matches)-f.first > f.limit
}

// sort orders the matches, and of repeats keeps the least disguised.
func (f *found) sort() {
	own := f.matches[f.first:]
	slices.SortFunc(own, func(a, b Match) int { return cmp.Or(compareMatches(a, b), int(a.Disguise)-int(b.Disguise)) })
	own = slices.CompactFunc(own, func(a, b Match) bool { return compareMatches(a, b) == 0 })
	f.matches = f.matches[:f.first+len(own)]
}

// dropAllowed drops the allow-list's matches, whose entries come after the listed ones, and what they cover.
func (f *found) dropAllowed(listed int) {
	own := f.matches[f.first:]
	kept, ahead, allowedEnd := f.matches[:f.first], 0, 0
	for _, match := range own {
		for ; ahead < len(own) && own[ahead].Start <= match.Start; ahead++ {
			if own[ahead].Entry >= listed {
				allowedEnd = max(allowedEnd, own[ahead].End)
			}
		}
		if match.End > allowedEnd {
			kept = append(kept, match)
		}
	}
	f.matches = kept
}
