package annotate

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/aymanbagabas/go-udiff/lcs"
)

// A Change is a stretch that two texts share, and what differs after it.
type Change struct {
	// Same is the shared text. Of a long stretch it is the start, and Resumed is the end.
	Same, Resumed  string
	Cut            bool // whether something is left out between those two
	Removed, Added string
}

const (
	sharedContext = 160  // bytes kept on each side of a difference
	longestJoined = 2000 // bytes of differences that only spaces part
)

// Difference compares two texts by line, and changed lines by word or Chinese
// character. It returns nil for equal texts. Very many differences merge into larger ones.
func Difference(old, now string) []Change {
	if old == now {
		return nil
	}
	var changes []Change
	var same strings.Builder
	share := func(s string) { same.WriteString(s) }
	differ := func(removed, added string) {
		if n := len(changes); n > 0 && same.String() == " " && removed+added != "" && len(changes[n-1].Removed)+len(changes[n-1].Added) < longestJoined {
			changes[n-1].Removed += " " + removed // a rewritten sentence reads better in one piece
			changes[n-1].Added += " " + added
		} else {
			changes = append(changes, shorten(Change{Same: same.String(), Removed: removed, Added: added}, n == 0))
		}
		same.Reset()
	}
	compare(slices.Collect(strings.Lines(old)), slices.Collect(strings.Lines(now)), share, func(removed, added string) {
		compare(words(removed), words(added), share, differ)
	})
	if same.Len() > 0 {
		differ("", "")
	}
	return changes
}

func compare(a, b []string, share func(string), differ func(removed, added string)) {
	at := 0
	for _, d := range lcs.DiffLines(a, b) {
		share(strings.Join(a[at:d.Start], ""))
		differ(strings.Join(a[d.Start:d.End], ""), strings.Join(b[d.ReplStart:d.ReplEnd], ""))
		at = d.End
	}
	share(strings.Join(a[at:], ""))
}

// words splits text into runs of letters and digits, and single other characters.
func words(text string) (all []string) {
	for text != "" {
		n := strings.IndexFunc(text, func(r rune) bool {
			return unicode.Is(unicode.Han, r) || !unicode.In(r, unicode.Letter, unicode.Digit, unicode.Mark)
		})
		if n < 0 {
			n = len(text)
		} else if n == 0 {
			_, n = utf8.DecodeRuneInString(text)
		}
		all, text = append(all, text[:n]), text[n:]
	}
	return all
}

// shorten keeps only the shared text that is next to a difference.
func shorten(c Change, first bool) Change {
	if len(c.Same) <= 3*sharedContext {
		return c
	}
	c.Cut = true
	if c.Removed != "" || c.Added != "" {
		c.Resumed = strings.ToValidUTF8(c.Same[len(c.Same)-sharedContext:], "")
	}
	if c.Same = strings.ToValidUTF8(c.Same[:sharedContext], ""); first {
		c.Same = ""
	}
	return c
}
