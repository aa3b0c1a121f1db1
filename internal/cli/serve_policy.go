package cli

import (
	"fmt"
	"slices"

	"github.com/moderation/moderation/audit"
	"github.com/moderation/moderation/audit/rulebook"
	"github.com/moderation/moderation/pipeline/policy"
)

// policyConfig reads the flags as sources of the stored policy. Its moderator
// has their words compiled, so a bad file is refused before any data is opened.
func (f *auditFlags) policyConfig(engine audit.Engine) (c policy.Config, err error) {
	if c.Base, err = f.auditors(engine); err != nil {
		return c, err
	}
	var words rulebook.Book
	given := f.given
	if f.Config != "" { // a switch whose line has gone from the file is back at its default
		given = append([]string{"contacts", "homophones", "word-forms"}, given...)
	}
	for _, flag := range slices.Compact(slices.Sorted(slices.Values(given))) {
		book, err := f.bookOf(flag)
		if err != nil {
			return c, err
		}
		if book == nil {
			continue
		}
		c.Sources = append(c.Sources, policy.Source{Name: flag, Book: *book})
		if flag != "bank" {
			words = words.Merge(rulebook.Book{}, *book)
		}
	}
	config, err := (&rulebook.Binder{Base: c.Base}).Config(words)
	if err == nil && len(f.Words) > 0 && len(config.Words) == 0 {
		err = f.refuseNoWords()
	}
	if err == nil {
		c.Moderator, err = audit.New(config)
	}
	return c, err
}

// bookOf returns nil for a flag that is no part of the policy.
func (f *auditFlags) bookOf(flag string) (*rulebook.Book, error) {
	var s rulebook.Settings
	switch flag {
	case policy.WordsSource:
		return f.bookOfFiles(rulebook.Words, f.Words)
	case "allow":
		return f.bookOfFiles(rulebook.Allow, f.Allow)
	case "bank":
		return f.bookOfFiles(rulebook.Pictures, f.Bank)
	case "allow-domain":
		return bookOfDomains(rulebook.AllowedDomains, flag, f.AllowDomain)
	case "block-domain":
		return bookOfDomains(rulebook.BlockedDomains, flag, f.BlockDomain)
	case "config":
		if f.Config == "" {
			return nil, nil
		}
		s.Scenes = f.policy
	case "contacts":
		s.Contacts = f.Contacts
	case "homophones":
		if f.Homophones != string(audit.HomophonesLong) {
			s.Homophones = audit.Homophones(f.Homophones)
		}
	case "word-forms":
		s.WordForms = f.WordForms
	default:
		return nil, nil
	}
	return &rulebook.Book{Settings: s}, nil
}

// bookOfFiles makes a list of each file, and one of files that share a name.
func (f *auditFlags) bookOfFiles(kind rulebook.Kind, paths []string) (*rulebook.Book, error) {
	if len(paths) == 0 {
		return nil, nil
	}
	var book rulebook.Book
	for _, path := range paths {
		list, err := f.readList(kind, path)
		if namesake, ok := book.List(kind, list.Name); ok && err == nil {
			list, err = rulebook.List{Kind: kind, Name: list.Name}.Add(slices.Concat(namesake.Entries, list.Entries)...)
		}
		if err != nil {
			return nil, err
		}
		book = book.With(list)
	}
	return &book, nil
}

func (f *auditFlags) readList(kind rulebook.Kind, path string) (rulebook.List, error) {
	if kind == rulebook.Pictures {
		pictures, err := readPictures(path, f.Encoding)
		if err != nil {
			return rulebook.List{}, err
		}
		return rulebook.PictureList(rulebook.NameOf(path), pictures)
	}
	words, err := audit.ReadWordFile(path, f.Encoding)
	if err != nil {
		return rulebook.List{}, err
	}
	return kind.ListOf(rulebook.NameOf(path), words)
}

func bookOfDomains(kind rulebook.Kind, flag string, names []string) (*rulebook.Book, error) {
	if len(names) == 0 {
		return nil, nil
	}
	list, err := kind.ListOf("domains", audit.Words("", names...))
	if err != nil {
		return nil, fmt.Errorf("--%s: %w", flag, err)
	}
	return &rulebook.Book{Lists: []rulebook.List{list}}, nil
}
