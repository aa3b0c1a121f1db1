package labelled

import (
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"slices"
	"text/tabwriter"

	"github.com/moderation/moderation/audit/classifier"
	"github.com/moderation/moderation/internal/terminal"
)

// A Scorecard compares what was flagged with the labels. The zero value is empty.
type Scorecard struct {
	items      int
	overall    counts // of harmful against harmless, whatever the category
	categories map[string]*counts
}

type counts struct {
	labelled int // items with this label
	flagged  int // items flagged in this category
	correct  int // items that are both
	caught   int // items with this label that were flagged in any category
}

// Add counts an item, given the distinct categories in which it was flagged.
func (s *Scorecard) Add(label string, flagged []string) {
	s.items++
	for _, category := range flagged {
		s.of(category).flagged++
	}
	if len(flagged) > 0 {
		s.overall.flagged++
	}
	if label == classifier.Harmless {
		return
	}
	c := s.of(label)
	c.labelled++
	s.overall.labelled++
	if slices.Contains(flagged, label) {
		c.correct++
	}
	if len(flagged) > 0 {
		c.caught++
		s.overall.caught++
		s.overall.correct++
	}
}

// Items is the number of items counted.
func (s *Scorecard) Items() int { return s.items }

func (s *Scorecard) of(category string) *counts {
	if s.categories == nil {
		s.categories = map[string]*counts{}
	}
	if s.categories[category] == nil {
		s.categories[category] = new(counts)
	}
	return s.categories[category]
}

// A share is a part of a whole. Of nothing there is no share, which is not 0%.
type share struct{ part, whole int }

func (s share) String() string {
	if s.whole == 0 {
		return "-"
	}
	return fmt.Sprintf("%.1f%%", 100*float64(s.part)/float64(s.whole))
}

func (s share) MarshalJSON() ([]byte, error) {
	if s.whole == 0 {
		return []byte("null"), nil
	}
	return json.Marshal(float64(s.part) / float64(s.whole))
}

type figures struct {
	Category  string `json:"category,omitempty"`
	Labelled  int    `json:"labelled"`
	Flagged   int    `json:"flagged"`
	Precision share  `json:"precision"`
	Recall    share  `json:"recall"`
	Caught    share  `json:"caught"`
}

func (c counts) figures(category string) figures {
	return figures{category, c.labelled, c.flagged, share{c.correct, c.flagged}, share{c.correct, c.labelled}, share{c.caught, c.labelled}}
}

type summary struct {
	Items           int       `json:"items"`
	Accuracy        share     `json:"accuracy"`
	HarmlessFlagged share     `json:"harmless_flagged"`
	Overall         figures   `json:"overall"`
	Categories      []figures `json:"categories"`
}

func (s *Scorecard) summary() summary {
	harmless, wronged := s.items-s.overall.labelled, s.overall.flagged-s.overall.correct
	sum := summary{
		Items:           s.items,
		Accuracy:        share{s.overall.correct + harmless - wronged, s.items},
		HarmlessFlagged: share{wronged, harmless},
		Overall:         s.overall.figures(""),
		Categories:      []figures{},
	}
	for _, name := range slices.Sorted(maps.Keys(s.categories)) {
		sum.Categories = append(sum.Categories, s.categories[name].figures(name))
	}
	return sum
}

// WriteJSON writes the figures as one object, with shares from 0 to 1.
func (s *Scorecard) WriteJSON(w io.Writer) error { return json.NewEncoder(w).Encode(s.summary()) }

// WriteText writes the figures as a table.
func (s *Scorecard) WriteText(w io.Writer) error {
	sum := s.summary()
	sum.Overall.Category = "(any)"
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "category\tlabelled\tflagged\tprecision\trecall\tcaught")
	for _, f := range append(sum.Categories, sum.Overall) {
		fmt.Fprintf(table, "%s\t%d\t%d\t%v\t%v\t%v\n", terminal.Printable(f.Category), f.Labelled, f.Flagged, f.Precision, f.Recall, f.Caught)
	}
	fmt.Fprintf(table, "\naccuracy %v of %d items; %d of %d harmless items flagged (%v)\n",
		sum.Accuracy, sum.Items, sum.HarmlessFlagged.part, sum.HarmlessFlagged.whole, sum.HarmlessFlagged)
	return table.Flush()
}
