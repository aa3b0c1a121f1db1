package audit

import (
	"errors"
	"testing"
)

func TestListsAreCompiledOnlyWhenTheyOrTheirMatchingChange(t *testing.T) {
	m, c := new(Moderator), Config{Lexicon: Lexicon{Words: Words("pets", "cat")}}
	var last *Text
	for _, step := range []struct {
		name     string
		change   func()
		compiles bool
	}{
		{"the start", func() {}, true},
		{"a ratio", func() { c.Policy = Policy{"article": {PassRatio: new(0.5)}} }, false},
		{"a picture", func() { c.Bank, _ = c.Bank.With(BlockedPicture{}) }, false},
		{"another scene's matching", func() { c.Policy = Policy{"comment": {WordForms: new(true)}} }, false},
		{"a score", func() { c.Words[0].Score = new(0.6) }, true},
		{"a phrase", func() { c.Allow = Words("", "cat food") }, true},
		{"homophones", func() { c.Homophones = HomophonesOff }, true},
		{"the limit", func() { c.MaxFindings = 3 }, true},
	} {
		step.change()
		if err := m.Replace(c); err != nil {
			t.Fatal(err)
		}
		e := m.current.Load()
		text := e.lists.texts[matchingOf(e.scenes[0])]
		if (text != last) != step.compiles {
			t.Errorf("%s: compiled is %t", step.name, text != last)
		}
		last = text
	}
}

func TestListsThatWereTriedOutAreNotCompiledAgain(t *testing.T) {
	cats, dogs := Config{Lexicon: Lexicon{Words: Words("pets", "cat")}}, Config{Lexicon: Lexicon{Words: Words("pets", "dog")}}
	textOf := func(m *Moderator) *Text { e := m.current.Load(); return e.lists.texts[matchingOf(e.scenes[0])] }
	var live, trial Moderator
	if err := errors.Join(trial.Replace(cats), live.ReplaceFrom(&trial, cats)); err != nil || textOf(&live) != textOf(&trial) {
		t.Errorf("the trial's lists are not shared: %v", err)
	}
	own := textOf(&live)
	if err := errors.Join(trial.Replace(dogs), live.ReplaceFrom(&trial, cats)); err != nil || textOf(&live) != own {
		t.Errorf("the lists in force are not kept: %v", err)
	}
}
