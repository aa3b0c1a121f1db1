package wordform

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

// The skeletons only choose which roots to try: trying every root on every part of a word finds no more.
func TestAgreesWithBruteForce(t *testing.T) {
	texts := strings.Fields("fuck scam ass phish quack bitch")
	pieces := slices.Concat(texts, strings.Fields("f ph u v c k ck q s z a i e m t ch er ing face"))
	rs := NewRoots(&Dictionary{Common: map[string]bool{"face": true}, Text: "\nface\n"})
	for id, text := range texts {
		rs.Add(text, id)
	}
	random, matched := rand.New(rand.NewPCG(1, 1)), 0
	for range 20000 {
		var word []byte
		for range 1 + random.IntN(4) {
			word = append(word, pieces[random.IntN(len(pieces))]...)
		}
		var got, want []int
		for _, form := range rs.AppendForms(nil, word, false) {
			got = append(got, form.Root)
		}
		for _, r := range slices.Concat(rs.byInitial[:]...) {
			for start := range word {
				for end := start + 1; end <= len(word); end++ {
					if l := r.likeness(word[start:end]); l != unlike && rs.accounts(r, l, word, start, end, false) {
						want = append(want, r.id)
					}
				}
			}
		}
		slices.Sort(got)
		slices.Sort(want)
		if matched += len(got); !slices.Equal(got, slices.Compact(want)) {
			t.Fatalf("%s: got roots %v, want %v", word, got, want)
		}
	}
	if matched < 1000 {
		t.Errorf("only %d matches: the words test too little", matched)
	}
}
