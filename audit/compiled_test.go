package audit

import "testing"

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
