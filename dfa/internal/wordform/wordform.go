// Package wordform decides whether an English word is a form of a listed root:
// an inflection, a compound, a masked spelling or a respelling.
//
// What keeps Scunthorpe out is that a word must be accounted for in full, as a
// root with known words and endings around it, and that a word of the
// dictionary is only ever a regular inflection.
package wordform

import (
	"bytes"
	"slices"
	"strings"
	"sync/atomic"
)

// A Dictionary knows innocent words, in lower case.
type Dictionary struct {
	Common map[string]bool // every word; true for the everyday ones
	Text   string          // all of them, a line each
}

// Roots is a set of listed words. Once filled, it is safe for concurrent use.
type Roots struct {
	words      *Dictionary
	bySkeleton map[string][]*root // also has the skeletons' prefixes
	byInitial  [26][]*root
}

type root struct {
	id                    int
	text, sound, skeleton string
	distinctive           atomic.Int32 // 1 or -1 once known
}

// A Form says that a word is a form of a root.
type Form struct {
	Root     int
	BySound  bool // its vowels differ, so it may be another word altogether
	Everyday bool // it is a participle with a life of its own in ordinary prose, such as wounded
}

// NewRoots returns an empty set.
func NewRoots(words *Dictionary) *Roots {
	return &Roots{words: words, bySkeleton: map[string][]*root{}}
}

// Add adds a root of three or more of the letters a to z.
func (rs *Roots) Add(text string, id int) {
	r := &root{id: id, text: text, sound: string(appendSound(nil, []byte(text)))}
	r.skeleton = string(appendSkeleton(nil, []byte(text)))
	rs.bySkeleton[r.skeleton] = append(rs.bySkeleton[r.skeleton], r)
	for n := 1; n < len(r.skeleton); n++ {
		if _, ok := rs.bySkeleton[r.skeleton[:n]]; !ok {
			rs.bySkeleton[r.skeleton[:n]] = nil
		}
	}
	rs.byInitial[text[0]-'a'] = append(rs.byInitial[text[0]-'a'], r)
}

// AppendForms appends the roots that a word is a form of. The word has three
// bytes or more, in lower case; capital says that it was written with one, so that it may be a name.
func (rs *Roots) AppendForms(dst []Form, written []byte, capital bool) []Form {
	if _, known := rs.words.Common[string(written)]; known {
		return rs.appendInflections(dst, written)
	}
	word, disguised := appendLetters(make([]byte, 0, 64), written)
	switch {
	case word == nil:
		return dst
	case bytes.IndexByte(word, mask) >= 0:
		return rs.appendMasked(dst, word)
	}
	if _, known := rs.words.Common[string(word)]; disguised && known { // cl4ss
		return rs.appendInflections(dst, word)
	}

	var buffer [64]byte
	for start := range len(word) - 2 {
		for end := start + 3; end <= len(word); end++ {
			roots, goesOn := rs.bySkeleton[string(appendSkeleton(buffer[:0], word[start:end]))]
			if !goesOn && strings.IndexByte("cpqvx", word[end-1]) < 0 { // the next letter can change what those are
				break
			}
			for _, r := range roots {
				if l := r.likeness(word[start:end]); l != unlike && rs.accounts(r, l, word, start, end, capital && !disguised) {
					dst = appendOnce(dst, Form{Root: r.id, BySound: l >= clipped})
				}
			}
		}
	}
	return dst
}

func appendOnce(dst []Form, f Form) []Form {
	if i := slices.IndexFunc(dst, func(g Form) bool { return g.Root == f.Root }); i >= 0 {
		dst[i].BySound = dst[i].BySound && f.BySound
		return dst
	}
	return append(dst, f)
}

// shortRoot is the length up to which a word tends to have many senses. Gambling is always about gambles.
const shortRoot = 5

// appendInflections appends the roots of which a dictionary word is a regular inflection.
func (rs *Roots) appendInflections(dst []Form, word []byte) []Form {
	if end := word[len(word)-1]; end != 's' && end != 'd' && end != 'g' {
		return dst
	}
	var buffer [64]byte
	for _, r := range rs.byInitial[word[0]-'a'] {
		if r.text[1] != word[1] || len(word) <= len(r.text) || string(word[:len(r.text)-1]) != r.text[:len(r.text)-1] {
			continue
		}
		last, rest := r.text[len(r.text)-1], word[len(r.text)-1:]
		_, longerBase := rs.words.Common[string(append(append(buffer[:0], r.text...), 'e'))]
		if isRegular(last, rest, longerBase) {
			dst = append(dst, Form{Root: r.id, Everyday: len(r.text) <= shortRoot && word[len(word)-1] != 's' && rs.words.Common[string(word)]})
		}
	}
	return dst
}

// appendMasked appends the first root that fits a word such as d*mn or f***ing.
func (rs *Roots) appendMasked(dst []Form, word []byte) []Form {
	shown := bytes.TrimRight(word, string(mask))
	if _, known := rs.words.Common[string(shown)]; known && len(shown) > 1 || len(shown) == len(word)-1 && !bytes.Contains(shown, []byte{mask}) {
		return dst // a footnote, or the end of Markdown's emphasis
	}
	for _, r := range rs.byInitial[word[0]-'a'] {
		if len(word) < len(r.text) || !rs.isTail(r.text[len(r.text)-1], word[len(r.text):]) {
			continue
		}
		fits := true
		for i := range len(r.text) {
			fits = fits && (word[i] == r.text[i] || word[i] == mask)
		}
		if fits {
			return append(dst, Form{Root: r.id})
		}
	}
	return dst
}

// accounts reports whether the rest of a word is explained, given a root at [start, end).
func (rs *Roots) accounts(r *root, l likeness, word []byte, start, end int, mayBeName bool) bool {
	head, tail, last := word[:start], word[end:], word[end-1]
	bare := len(head) == 0 && (len(tail) == 0 || isEnding(last, tail))
	switch {
	case mayBeName && (l > respelled || len(r.text) < 4 && !IsInflection(tail)):
		return false
	case bare:
		return true
	case l == revoweled, l != same && len(r.text) < 4:
		return false
	}
	// An s between two words belongs to the second: kick-start holds no tart.
	stolenS := len(head) > 0 && head[len(head)-1] == 's' && rs.words.Common[string(word[start-1:])]
	knownHead, knownTail := len(head) == 0 || rs.isPart(head) && !stolenS, rs.isTail(last, tail)
	if knownHead && knownTail {
		return l == same && (!mayBeName || len(head) != 3) || rs.isDistinctive(r) // Goddamn, but not Roddick
	}
	return (knownHead || knownTail) && !mayBeName && l != clipped && end-start >= 4 && rs.isDistinctive(r)
}

// isPart reports whether s can be the other half of a compound.
func (rs *Roots) isPart(s []byte) bool {
	if len(s) < 3 {
		return string(s) == "up"
	}
	var buffer [64]byte
	return rs.words.Common[string(s)] ||
		slices.ContainsFunc(rs.bySkeleton[string(appendSkeleton(buffer[:0], s))], func(r *root) bool {
			l := r.likeness(s)
			return l == same || l != unlike && l <= clipped && len(r.text) >= 4
		})
}

// isTail reports whether s can follow a root: nothing, an ending, a part, or a part with an ending on either side.
func (rs *Roots) isTail(last byte, s []byte) bool {
	if len(s) == 0 || isEnding(last, s) || rs.isPart(s) {
		return true
	}
	for i := 1; i < len(s); i++ {
		if isEnding(s[i-1], s[i:]) && rs.isPart(s[:i]) || i < len(s)-3 && isEnding(last, s[:i]) && rs.isPart(s[i:]) {
			return true
		}
	}
	return false
}

// isDistinctive reports whether no innocent word holds the root after its start, so that an unknown one that does is suspect.
func (rs *Roots) isDistinctive(r *root) bool {
	if r.distinctive.Load() == 0 {
		if strings.Count(rs.words.Text, r.text) == strings.Count(rs.words.Text, "\n"+r.text) {
			r.distinctive.Store(1)
		} else {
			r.distinctive.Store(-1)
		}
	}
	return r.distinctive.Load() > 0
}
