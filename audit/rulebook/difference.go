package rulebook

import (
	"maps"
	"path"
	"reflect"
	"slices"
)

// A Difference is what makes one book into another.
type Difference struct {
	Settings []SettingChange `json:"settings"`
	Lists    []ListChange    `json:"lists"`
}

// A SettingChange has "" for a value that is not set.
type SettingChange struct {
	Key    string `json:"key"`
	Before string `json:"before"`
	After  string `json:"after"`
}

// A ListChange counts the entries that differ in one list.
type ListChange struct {
	Kind    Kind          `json:"kind"`
	Name    string        `json:"name"`
	Created bool          `json:"created,omitempty"`
	Deleted bool          `json:"deleted,omitempty"`
	Added   int           `json:"added"`
	Removed int           `json:"removed"`
	Changed int           `json:"changed"`
	Entries []EntryChange `json:"entries,omitempty" doc:"The first few"`
}

// An EntryChange lacks Before if the entry was added, and After if it was removed.
type EntryChange struct {
	Before *Entry `json:"before,omitempty"`
	After  *Entry `json:"after,omitempty"`
}

// Compare returns the difference, with up to limit entries of each sort of change in each list.
func Compare(before, after Book, limit int) Difference {
	d := Difference{Settings: []SettingChange{}, Lists: []ListChange{}}
	was, is := before.Settings.flat(), after.Settings.flat()
	keys := maps.Clone(was)
	maps.Copy(keys, is)
	for _, key := range slices.Sorted(maps.Keys(keys)) {
		if was[key] != is[key] {
			d.Settings = append(d.Settings, SettingChange{key, was[key], is[key]})
		}
	}
	for _, l := range namesOfLists(before, after) {
		was, had := before.List(l.Kind, l.Name)
		is, has := after.List(l.Kind, l.Name)
		if had == has && was.Equal(is) {
			continue
		}
		change := ListChange{Kind: l.Kind, Name: l.Name, Created: !had, Deleted: !has}
		align(was.Entries, is.Entries, func(a, b *Entry) { change.note(a, b, limit) })
		d.Lists = append(d.Lists, change)
	}
	return d
}

func (c *ListChange) note(before, after *Entry, limit int) {
	count := &c.Changed
	switch {
	case before == nil:
		count = &c.Added
	case after == nil:
		count = &c.Removed
	case before.equal(*after):
		return
	}
	if *count++; *count <= limit {
		c.Entries = append(c.Entries, EntryChange{before, after})
	}
}

// Empty reports whether the books were alike.
func (d Difference) Empty() bool { return len(d.Settings)+len(d.Lists) == 0 }

// Omitted counts the changes that Entries lacks.
func (c ListChange) Omitted() int { return c.Added + c.Removed + c.Changed - len(c.Entries) }

// CanAddHits reports whether the change may flag what passed before.
func (c ListChange) CanAddHits() bool {
	if c.Kind == Allow || c.Kind == AllowedDomains {
		return c.Removed > 0
	}
	return c.Added+c.Changed > 0
}

// Merge returns b with the changes that made before into after. Whatever else
// b has stays; where both changed one entry or setting, after wins.
func (b Book) Merge(before, after Book) Book {
	for _, l := range namesOfLists(before, after) {
		was, had := before.List(l.Kind, l.Name)
		is, has := after.List(l.Kind, l.Name)
		own, kept := b.List(l.Kind, l.Name)
		if had == has && was.Equal(is) {
			continue
		}
		if own = own.merge(was, is); len(own.Entries) == 0 && (!has || had && !kept) {
			b = b.Without(l.Kind, l.Name)
		} else {
			b = b.With(own)
		}
	}
	settings := reflect.ValueOf(&b.Settings).Elem()
	settings.Set(mergeSetting(reflect.ValueOf(before.Settings), reflect.ValueOf(after.Settings), settings))
	return b
}

// CanAddHits reports whether the setting bears on verdicts.
func (c SettingChange) CanAddHits() bool {
	return !slices.Contains([]string{".spot_check", ".publish", ".review_deadline", ".retention"}, path.Ext(c.Key))
}

func (l List) merge(before, after List) List {
	if l.Equal(before) {
		return after
	}
	if len(before.Entries) == 0 {
		return l.patch(after.Entries, nil)
	}
	var put, remove []Entry
	align(before.Entries, after.Entries, func(was, is *Entry) {
		if is == nil {
			remove = append(remove, *was)
		} else if was == nil || !was.equal(*is) {
			put = append(put, *is)
		}
	})
	return l.patch(put, remove)
}

// namesOfLists returns one list of each kind and name that either book has.
func namesOfLists(a, b Book) []List {
	lists := slices.SortedFunc(slices.Values(slices.Concat(a.Lists, b.Lists)), compareLists)
	return slices.CompactFunc(lists, func(a, b List) bool { return compareLists(a, b) == 0 })
}
