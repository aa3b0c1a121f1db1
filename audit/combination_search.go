package audit

import (
	"cmp"
	"iter"
	"slices"
	"sort"
	"unicode"

	"github.com/moderation/moderation/dfa"
)

// The matcher finds the words of combinations in the pass that finds all others.
// What is left is to see which combinations have every word somewhere in the
// text, which in ordinary text is none, and to search only those. That search
// takes each occurrence as the first word, and looks up the nearest others, so
// neither the distance nor the number of pairs adds to its cost.

// A hit is an occurrence of a word of some combinations.
type hit struct {
	dfa.Match
	from, to int // Start and End, counted in letters and digits
	doubt    Doubt
}

// A casting gives a role to the occurrences of one word.
type casting struct {
	role
	hits []hit
}

// A combinationSearch is the reusable memory for one text.
type combinationSearch struct {
	seen     []uint8 // by combination, a bit for each group; zero between texts
	hits     []hit
	castings []casting
	groups   [maxGroups + 1][]hit // of the combination in hand, ordered by start
}

// findCombinations adds to list the combinations that the matches make up.
func (t *Text) findCombinations(s *combinationSearch, text string, matches []dfa.Match, list *shortlist) {
	if s.seen == nil {
		s.seen = make([]uint8, len(t.combinations))
	}
	complete := func(r role) bool {
		all := uint8(1)<<t.combinations[r.combination].groups - 1
		return s.seen[r.combination]&all == all
	}
	some := false
	for _, m := range matches {
		for _, r := range t.rolesOf(m) {
			s.seen[r.combination] |= 1 << r.group
			some = some || complete(r)
		}
	}
	if some {
		t.cast(s, text, matches, complete)
		for castings := range runs(s.castings, func(a, b *casting) bool { return a.combination == b.combination }) {
			s.search(&t.combinations[castings[0].combination], castings, text, list)
		}
	}
	for _, m := range matches {
		for _, r := range t.rolesOf(m) {
			s.seen[r.combination] = 0
		}
	}
}

// cast weighs the words of the complete combinations, and orders them by combination.
func (t *Text) cast(s *combinationSearch, text string, matches []dfa.Match, complete func(role) bool) {
	s.hits, s.castings = slices.Grow(s.hits[:0], len(matches)), s.castings[:0]
	counted, from := 0, 0
	for _, m := range matches {
		if !slices.ContainsFunc(t.rolesOf(m), complete) {
			continue
		}
		counted, from = m.Start, from+countLetters(text[counted:m.Start])
		s.hits = append(s.hits, hit{m, from, from + countLetters(text[m.Start:m.End]), t.listings[m.Entry].doubt(text, m)})
	}
	slices.SortFunc(s.hits, func(a, b hit) int { return cmp.Or(a.Entry-b.Entry, a.Start-b.Start) })
	for hits := range runs(s.hits, func(a, b *hit) bool { return a.Entry == b.Entry }) {
		for _, r := range t.rolesOf(hits[0].Match) {
			if complete(r) {
				s.castings = append(s.castings, casting{r, hits})
			}
		}
	}
	slices.SortStableFunc(s.castings, func(a, b casting) int { return int(a.combination - b.combination) })
}

// countLetters measures distance. Spaces, symbols and invisible characters are
// not counted, so padding does not part two words.
func countLetters(s string) (n int) {
	for _, r := range s {
		if '一' <= r && r <= '龥' || unicode.IsLetter(r) || unicode.IsDigit(r) {
			n++
		}
	}
	return n
}

// search reports the occurrences of one combination. Doubtful words are tried
// only if the surer ones make none, so they never take the place of those.
func (s *combinationSearch) search(c *combination, castings []casting, text string, list *shortlist) {
	for _, least := range [...]float64{1, doubtfulScore, accidentalScore} {
		for g := range s.groups {
			s.groups[g] = s.groups[g][:0]
		}
		leftOut := false
		for _, cast := range castings {
			s.groups[cast.group] = slices.Grow(s.groups[cast.group], len(cast.hits))
			for _, h := range cast.hits {
				if h.doubt == "" || cast.group != unlessGroup && h.doubt.ceiling() >= least {
					s.groups[cast.group] = append(s.groups[cast.group], h)
				} else {
					leftOut = true
				}
			}
		}
		for _, hits := range s.groups {
			slices.SortFunc(hits, func(a, b hit) int { return cmp.Or(a.Start-b.Start, a.End-b.End) })
		}
		if s.sweep(c, text, list) || !leftOut {
			return
		}
	}
}

// sweep takes the hits of all groups in order of start, each as the first word.
// The findings of one combination do not overlap.
func (s *combinationSearch) sweep(c *combination, text string, list *shortlist) (found bool) {
	left, unless := s.groups, s.groups[unlessGroup]
	for reported := 0; ; {
		next := -1
		for g, hits := range left[:c.groups] {
			if len(hits) > 0 && (next < 0 || hits[0].Start < left[next][0].Start) {
				next = g
			}
		}
		if next < 0 {
			return found
		}
		first := left[next][0]
		if left[next] = left[next][1:]; first.Start < reported {
			continue
		}
		span, ok := s.extend(first, (1<<c.groups-1)&^(1<<next), first.to+c.within)
		for len(unless) > 0 && unless[0].to < first.from-c.within {
			unless = unless[1:]
		}
		if ok && (len(unless) == 0 || unless[0].from-c.within > span.to) {
			c.addTo(list, KindCombination, text, span.Match, span.doubt)
			found, reported = true, span.End
		}
	}
}

// extend adds to a span one word of each missing group, none starting past
// limit, so that it ends as early as it can.
func (s *combinationSearch) extend(span hit, missing uint8, limit int) (best hit, ok bool) {
	if missing == 0 {
		return span, true
	}
	for g, hits := range s.groups[:maxGroups] {
		if missing&(1<<g) == 0 {
			continue
		}
		next := firstToEnd(hits, span.End, limit)
		if next == nil {
			return hit{}, false
		}
		longer := span
		longer.End, longer.to, longer.Disguise = next.End, next.to, span.Disguise|next.Disguise
		if next.doubt.ceiling() < span.doubt.ceiling() {
			longer.doubt = next.doubt
		}
		if whole, done := s.extend(longer, missing&^(1<<g), limit); done && (!ok || whole.End < best.End) {
			best, ok = whole, true
		}
	}
	return best, ok
}

// firstToEnd chooses among the hits that start from the byte start up to the letter limit.
func firstToEnd(hits []hit, start, limit int) (first *hit) {
	i := sort.Search(len(hits), func(i int) bool { return hits[i].Start >= start })
	for ; i < len(hits) && hits[i].from <= limit && (first == nil || hits[i].Start < first.End); i++ {
		if first == nil || hits[i].End < first.End {
			first = &hits[i]
		}
	}
	return first
}

// runs yields the stretches of s whose elements are alike.
func runs[T any](s []T, alike func(a, b *T) bool) iter.Seq[[]T] {
	return func(yield func([]T) bool) {
		for start, end := 0, 0; start < len(s); start = end {
			for end++; end < len(s) && alike(&s[start], &s[end]); {
				end++
			}
			if !yield(s[start:end]) {
				return
			}
		}
	}
}
