package dfa

// Nine hits in ten in Chinese text are couples: entries of two characters,
// written just as they are listed. A walk to one waits for half a dozen cache
// misses in turn, so those that are alone under their key have a table.

const coupleBytes = len("两个")

type couple struct {
	spelling uint64 // its bytes
	entry    int
}

// couples has one place for each spelling. An entry that loses its place is left to walk.
type couples []couple

// newCouples takes the patterns that have each key of one or two codes.
func (m *Matcher) newCouples(short map[head][]int) couples {
	table := make(couples, powerOfTwo(4*len(short)))
	for key, patterns := range short {
		p := &m.patterns[patterns[0]]
		folded := m.folded(p)
		if len(patterns) > 1 || short[key&oneCode] != nil || p.traits&halves != 0 || len(folded) != coupleBytes ||
			folded.wideChar(0).kind() != han || folded.wideChar(3).kind() != han {
			continue
		}
		spelling := loadPadded(string(folded))
		*table.place(spelling) = couple{spelling, patterns[0]}
	}
	return table
}

func (c couples) place(spelling uint64) *couple { return &c[spelling*goldenRatio>>32&uint64(len(c)-1)] }

// tryCouple stands in for a walk from start, where no longer key begins, and reports whether it could.
func (s *scan) tryCouple(start cursor) bool {
	rest := string(s.text[start.offset():])
	if len(rest) < 8 {
		return false
	}
	spelling := load64(rest) & (1<<(8*coupleBytes) - 1)
	c := s.couples.place(spelling)
	if c.spelling != spelling {
		return false
	}
	s.report(c.entry, start, start+cursorAt(coupleBytes), 0)
	return true
}
