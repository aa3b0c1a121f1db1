// Package rulebook is a site's policy as a document: its lists and its rules,
// in a form that can be stored, sent as JSON, compared and merged.
//
// Books and lists are values. A change returns a new one, which shares the rest
// with the old, so never modify their slices or maps.
package rulebook

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/moderation/moderation/audit"
)

const maxLists = 500

// A Book is a whole policy. The zero value has no entries, not even the starter list's.
type Book struct {
	Version  int      `json:"version,omitempty" doc:"Absent in a draft"`
	Settings Settings `json:"settings"`
	Lists    []List   `json:"lists"` // in order of kind and name
}

// Starter returns the book of a new site.
func Starter() Book {
	list, err := Words.ListOf("starter", audit.StarterWords())
	if err != nil {
		panic(err) // the embedded list is read by the tests
	}
	return Book{Lists: []List{list}}
}

// List returns a list, or an empty one of that kind and name, and false.
func (b Book) List(kind Kind, name string) (List, bool) {
	wanted := List{Kind: kind, Name: name}
	if i, ok := slices.BinarySearchFunc(b.Lists, wanted, compareLists); ok {
		return b.Lists[i], true
	}
	return wanted, false
}

// With returns b with list in place of any of its kind and name.
func (b Book) With(list List) Book {
	b = b.Without(list.Kind, list.Name)
	i, _ := slices.BinarySearchFunc(b.Lists, list, compareLists)
	b.Lists = slices.Insert(b.Lists, i, list)
	return b
}

// Without returns b less a list.
func (b Book) Without(kind Kind, name string) Book {
	b.Lists = slices.DeleteFunc(append([]List{}, b.Lists...), func(l List) bool { return l.Kind == kind && l.Name == name })
	return b
}

// Outline returns b without the entries of the lists for which omit is true.
func (b Book) Outline(omit func(List) bool) Book {
	b.Lists = append([]List{}, b.Lists...)
	for i, l := range b.Lists {
		if omit(l) {
			b.Lists[i].Entries = nil
		}
	}
	return b
}

// Checked checks a book that came from outside, and puts it in order. What only
// compiling finds is left to [audit.New].
func (b Book) Checked() (Book, error) {
	checked := Book{Settings: b.Settings}
	if len(b.Lists) > maxLists {
		return Book{}, errTooManyLists
	}
	for _, given := range b.Lists {
		list, twice := checked.List(given.Kind, given.Name)
		switch {
		case twice:
			return Book{}, fmt.Errorf("there are two lists of %s named %q", given.Kind, given.Name)
		case given.Size > 0 && given.Entries == nil:
			return Book{}, fmt.Errorf("the list %q has a size but no entries: this is an outline, not an export", given.Name)
		}
		list, err := list.Add(given.Entries...)
		if err != nil {
			return Book{}, fmt.Errorf("list %q: %w", given.Name, err)
		}
		checked = checked.With(list)
	}
	return checked, b.Settings.Validate()
}

var errTooManyLists = fmt.Errorf("a policy has at most %d lists", maxLists)

// name is what a result's policy version begins with.
func (b Book) name() string {
	if b.Version == 0 {
		return "draft"
	}
	return strconv.Itoa(b.Version)
}
