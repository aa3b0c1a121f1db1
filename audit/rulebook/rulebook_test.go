package rulebook_test

import (
	"bytes"
	"encoding/csv"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/moderation/moderation/audit"
	"github.com/moderation/moderation/audit/rulebook"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func Example() {
	before := rulebook.Starter()
	list, _ := before.List(rulebook.Words, "scams")
	after := before.With(must(list.Add(rulebook.Entry{Text: "easy money"})))
	for _, change := range rulebook.Compare(before, after, 10).Lists {
		fmt.Println(change.Name, change.Added, change.Entries[0].After.Text)
	}
	// Output: scams 1 easy money
}

func TestAListSurvivesItsTableAndRunsNoFormula(t *testing.T) {
	awkward := []rulebook.Entry{{Text: "=1+1"}, {Text: "'@x"}, {Text: `a,"b";c`}, {Text: "#tag"}, {Text: "word"}, {Text: "a|b、c"}}
	hash := strings.Repeat("5A", 32)
	for _, list := range []rulebook.List{
		rulebook.Starter().Lists[0],
		must(rulebook.List{Kind: rulebook.Words, Name: "-x"}.Add(append(awkward, rulebook.Entry{Text: `\d+`, Mode: "RegExp", Score: new(0.0)},
			rulebook.Entry{Text: "a", Near: "+b", Unless: "c|d", Within: 10})...)),
		must(rulebook.List{Kind: rulebook.Allow, Name: "=x"}.Add(awkward...)),
		must(rulebook.List{Kind: rulebook.Pictures, Name: "x"}.Add(rulebook.Entry{Text: hash, Category: "@a", Label: "=b, \"c\"\nd", Score: new(0.6)})),
		must(rulebook.List{Kind: rulebook.BlockedDomains, Name: "x"}.Add(rulebook.Entry{Text: "example.com"})),
	} {
		for _, file := range []string{"other.csv", "other.txt"} {
			if again := must(list.Kind.Read("other", bytes.NewReader(list.CSV()), file, "")); !again.Equal(list) {
				t.Errorf("%s as %s became\n%s", list.CSV(), file, again.CSV())
			}
		}
		for _, row := range must(csv.NewReader(bytes.NewReader(list.CSV())).ReadAll()) {
			for _, cell := range row {
				if strings.IndexAny(cell, "=+-@") == 0 {
					t.Errorf("a spreadsheet would run %q", cell)
				}
			}
		}
	}
}

// randomBook returns a book, and its entries' scores and its settings by key.
func randomBook(random *rand.Rand) (book rulebook.Book, facts map[string]string) {
	for _, name := range []string{"a", "b"} {
		var entries []rulebook.Entry
		for _, text := range []string{"x", "y", "z"} {
			if score := float64(random.IntN(3)) / 2; score > 0 {
				entries = append(entries, rulebook.Entry{Text: text, Score: &score})
			}
		}
		if random.IntN(4) > 0 {
			book = book.With(must(rulebook.List{Kind: rulebook.Words, Name: name}.Add(entries...)))
		}
		if n := random.IntN(8); n > 0 {
			ratios := []*float64{nil, new(0.0), new(0.5)}
			book.Settings = book.Settings.WithScene(name, &audit.Rules{
				PassRatio: ratios[n%3], Categories: map[string]audit.Thresholds{"c": {Review: ratios[random.IntN(3)]}},
			})
		}
	}
	book.Settings.Contacts = random.IntN(2) == 0
	return book, factsOf(book)
}

func factsOf(book rulebook.Book) map[string]string {
	facts := map[string]string{"contacts": fmt.Sprint(book.Settings.Contacts)}
	for _, l := range book.Lists {
		for _, e := range l.Entries {
			facts[l.Name+e.Text] = fmt.Sprint(e.Weight())
		}
	}
	for name, rules := range book.Settings.Scenes {
		for key, value := range map[string]*float64{"ratio": rules.PassRatio, "review": rules.Categories["c"].Review} {
			if value != nil {
				facts[name+key] = fmt.Sprint(*value)
			}
		}
	}
	return facts
}

func TestMergeTakesWhatChangedAndLeavesTheRest(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 2000 {
		before, was := randomBook(random)
		after, is := randomBook(random)
		own, want := randomBook(random)
		for _, facts := range []map[string]string{was, is} {
			for key := range facts {
				if was[key] != is[key] {
					if want[key] = is[key]; is[key] == "" {
						delete(want, key)
					}
				}
			}
		}
		untouched := must(json.Marshal(own))
		if got := factsOf(own.Merge(before, after)); fmt.Sprint(got) != fmt.Sprint(want) {
			t.Fatalf("%v → %v into %s gave %v, want %v", was, is, untouched, got, want)
		}
		if !bytes.Equal(untouched, must(json.Marshal(own))) {
			t.Fatal("merging modified its receiver")
		}
		if d := rulebook.Compare(before.Merge(before, after), after, 1); !d.Empty() {
			t.Fatalf("%v → %v into the first still differs from the second: %+v", was, is, d)
		}
	}
}

func TestABinderGivesWhatAFreshOneWould(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	var reused rulebook.Binder
	var book rulebook.Book
	moderator := new(audit.Moderator)
	for range 100 {
		list, _ := book.List(rulebook.Kinds[random.IntN(3)], fmt.Sprint(random.IntN(3)))
		if book = book.With(must(list.Add(rulebook.Entry{Text: fmt.Sprintf("%064x", random.Uint64())}))); random.IntN(4) == 0 {
			book = book.Without(list.Kind, list.Name)
		}
		if err := moderator.Replace(must(reused.Config(book))); err != nil {
			t.Fatal(err)
		}
		if fresh := must(audit.New(must(new(rulebook.Binder).Config(book)))); fresh.PolicyVersion() != moderator.PolicyVersion() {
			t.Fatalf("%s is not %s", moderator.PolicyVersion(), fresh.PolicyVersion())
		}
	}
}
