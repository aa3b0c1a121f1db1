package rulebook

import (
	"slices"
	"sync"

	"github.com/moderation/moderation/audit"
	"github.com/moderation/moderation/audit/pdq"
)

// A Binder turns one book after another into configurations, and indexes only
// the pictures that the last book lacked. It is safe for concurrent use.
type Binder struct {
	// Base has what a book lacks: the OCR engine, a classifier, further auditors.
	Base audit.Config

	mutex   sync.Mutex
	shelves []shelf
}

// A shelf is the bank of one list and of those before it.
type shelf struct {
	list List
	bank audit.Bank
}

// Config returns Base with the lists and settings of book in place of its own.
func (b *Binder) Config(book Book) (c audit.Config, err error) {
	if err := book.Settings.Validate(); err != nil {
		return c, err
	}
	if len(book.Lists) > maxLists {
		return c, errTooManyLists
	}
	c = b.Base
	c.Name, c.Policy = book.name(), book.Settings.Scenes
	c.Contacts, c.Homophones, c.WordForms = book.Settings.Contacts, book.Settings.Homophones, book.Settings.WordForms
	c.Domains = audit.Domains{Allowed: book.texts(AllowedDomains), Blocked: book.texts(BlockedDomains)}
	if c.Words, err = book.words(Words); err != nil {
		return c, err
	}
	if c.Allow, err = book.words(Allow); err != nil {
		return c, err
	}
	c.Bank, err = b.bank(book.of(Pictures))
	return c, err
}

func (b Book) of(kind Kind) []List {
	return slices.DeleteFunc(slices.Clone(b.Lists), func(l List) bool { return l.Kind != kind })
}

func (b Book) texts(kind Kind) (texts []string) {
	for _, l := range b.of(kind) {
		for i := range l.Entries {
			texts = append(texts, l.Entries[i].Text)
		}
	}
	return texts
}

// words is never nil, which would mean the starter list.
func (b Book) words(kind Kind) ([]audit.Entry, error) {
	var size int
	for _, l := range b.of(kind) {
		size += len(l.Entries)
	}
	words := make([]audit.Entry, 0, size)
	for _, l := range b.of(kind) {
		for i := range l.Entries {
			w, err := l.Entries[i].word()
			if err != nil {
				return nil, err
			}
			words = append(words, w)
		}
	}
	return words, nil
}

func (b *Binder) bank(lists []List) (bank audit.Bank, err error) {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	// The largest go first, since the small ones are those that change.
	slices.SortStableFunc(lists, func(a, b List) int { return len(b.Entries) - len(a.Entries) })
	for i, l := range lists {
		if i < len(b.shelves) && b.shelves[i].list.Equal(l) {
			bank = b.shelves[i].bank
			continue
		}
		pictures := make([]audit.BlockedPicture, len(l.Entries))
		for j, e := range l.Entries {
			pictures[j] = audit.BlockedPicture{Category: e.Category, Label: e.Label, Score: e.Score}
			if pictures[j].Hash, err = pdq.Parse(e.Text); err != nil {
				return bank, err
			}
		}
		if bank, err = bank.With(pictures...); err != nil {
			return bank, err
		}
		b.shelves = append(b.shelves[:i], shelf{l, bank})
	}
	return bank, nil
}
