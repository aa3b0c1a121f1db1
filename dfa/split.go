package dfa

import (
	"math"
	"slices"
	"strings"
)

// Split restores the spaces in a run of ASCII letters and digits that has lost
// them, as text read from pictures often has: BUYVIAGRANOW is BUY, VIAGRA and
// NOW. It looks for the fewest pieces that are ordinary words, entries or
// numbers. It returns nil for a run that is a word already, and for one that
// could hold an entry by chance, as Middlesex does.
func (m *Matcher) Split(run string) []string {
	const shortestRun, longestPiece = 6, 24
	lower := []byte(strings.ToLower(run))
	if len(run) < shortestRun || len(lower) != len(run) {
		return nil
	}
	if isWord, _ := findEnglish(lower); isWord {
		return nil
	}

	best := make([]piece, len(run)+1) // by its end, the last piece of the cheapest split
	var matches []Match
	for end := 1; end <= len(run); end++ {
		best[end].total = math.MaxInt
		for start := max(end-longestPiece, 0); start < end; start++ {
			p := piece{start: start, end: end, ordinary: isOrdinaryPiece(lower, start, end)}
			if end-start >= 3 {
				matches = m.Append(matches[:0], run[start:end])
				p.listed = slices.ContainsFunc(matches, func(m Match) bool { return m.End-m.Start == end-start && m.Disguise == 0 })
			}
			if p.total = best[start].total + p.cost(); p.total < best[end].total {
				best[end] = p
			}
		}
	}
	var pieces []piece
	for end := len(run); end > 0; end = best[end].start {
		pieces = append(pieces, best[end])
	}
	slices.Reverse(pieces)
	capitalised := run[0] != lower[0] && run[1:] == string(lower[1:])
	if len(pieces) == 1 || !convincing(pieces, capitalised) {
		return nil
	}
	words := make([]string, len(pieces))
	for i, p := range pieces {
		words[i] = run[p.start:p.end]
	}
	return words
}

// A piece is a stretch of a run that may be a word.
type piece struct {
	start, end       int
	ordinary, listed bool
	total            int // the cost of the split up to its end
}

func (p piece) unknown() bool { return !p.ordinary && !p.listed }

func (p piece) cost() int {
	switch length := p.end - p.start; {
	case p.unknown():
		return 12 + 4*length
	case p.listed && length <= 4: // loses a tie with an ordinary word
		return 11
	default:
		return 10
	}
}

// shortWords are the words of one or two letters that are common enough to split at.
var shortWords = strings.Fields("a i am an as at be by do go he if in is it me my no of on or so to up us we")

func isOrdinaryPiece(run []byte, start, end int) bool {
	text := run[start:end]
	if isNumber(text) { // a number is never cut
		return (start == 0 || isLetter(run[start-1])) && (end == len(run) || isLetter(run[end]))
	}
	if len(text) <= 2 {
		return slices.Contains(shortWords, string(text))
	}
	isWord, _ := findEnglish(text)
	return isWord
}

// convincing weighs the evidence that each entry among the pieces is meant: its
// length and the words around it, against pieces that are no words and the look
// of a name.
func convincing(pieces []piece, capitalised bool) bool {
	const enough = 8
	evidence, shortest := 0, enough
	for i, p := range pieces {
		switch length := p.end - p.start; {
		case p.listed && length <= 4 && slices.ContainsFunc(pieces[max(i-1, 0):min(i+2, len(pieces))], piece.unknown):
			return false // more likely part of a name that we do not know
		case p.unknown():
			evidence -= 2
		case length >= 3:
			evidence += 2
		case length == 2:
			evidence++
		}
		if p.listed {
			shortest = min(shortest, p.end-p.start)
		}
	}
	if capitalised && pieces[len(pieces)-1].end <= 12 {
		evidence -= 2
	}
	return evidence+shortest >= enough
}
