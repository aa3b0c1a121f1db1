package rulebook

import (
	"errors"
	"flag"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestAListIsInOrderAndSearchedInAnyCase(t *testing.T) {
	if err := errors.Join(flag.Set("rapid.seed", "1"), flag.Set("rapid.nofailfile", "true")); err != nil {
		t.Fatal(err)
	}
	text := rapid.StringMatching(`(prefixed)?[aB猫1]{1,3}`)
	entry := rapid.Custom(func(t *rapid.T) Entry {
		return Entry{Text: text.Draw(t, "text"), Category: rapid.SampledFrom([]string{"A", "猫"}).Draw(t, "category")}
	})
	rapid.Check(t, func(t *rapid.T) {
		given, query := rapid.SliceOfN(entry, 0, 60).Draw(t, "entries"), text.Draw(t, "query")
		list, err := List{Kind: Words, Name: "n"}.Add(given...)
		want := slices.Compact(slices.SortedFunc(slices.Values(given), compareEntries))
		if err != nil || !slices.Equal(list.Entries, want) {
			t.Fatalf("got %v, %v, want %v", list.Entries, err, want)
		}
		want = slices.DeleteFunc(want, func(e Entry) bool {
			return !strings.Contains(strings.ToLower(e.Text+" "+e.Category), strings.ToLower(query))
		})
		if found, _ := list.Search(query, 0, len(given)); !slices.Equal(found, want) {
			t.Fatalf("found %v, want %v", found, want)
		}
	})
}
