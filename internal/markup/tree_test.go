package markup

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

func TestATidyTreeIsTheParsersTree(t *testing.T) {
	names := strings.Fields(`p p div span br hr img h1 h2 h6 ul ol li li pre textarea blockquote figure figcaption
		section article header footer aside sub sup del ins mark kbd cite abbr time b table dd x-y`)
	random, tidy := rand.New(rand.NewPCG(1, 2)), 0
	pick := func(from ...string) string { return from[random.IntN(len(from))] }
	for range 10_000 {
		var source string
		var open []string
		for range random.IntN(10) {
			switch n := random.IntN(20); {
			case n < 9:
				open = append(open, pick(names...))
				source += "<" + open[len(open)-1] + pick("", "", "", "", " hidden", ` style="display:inline"`, "/") + ">"
			case n < 14 && len(open) > 0:
				source, open = source+"</"+open[len(open)-1]+">", open[:len(open)-1]
			case n == 14:
				source += "</" + pick(names...) + ">"
			default:
				source += pick("a", "\n")
			}
		}
		s := newSkeleton(source, maxElements, func(attribute) {})
		if s.tidy.gaveUp {
			continue
		}
		tidy++
		got, _ := s.tree()
		s.tidy = tidyTree{gaveUp: true}
		if want, err := s.tree(); err != nil || !slices.Equal(got, want) {
			t.Fatalf("%s:\n got %v\nwant %v, %v", source, got, want, err)
		}
	}
	if tidy < 3000 {
		t.Errorf("only %d were tidy", tidy)
	}
}
