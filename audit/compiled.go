package audit

import "crypto/sha256"

// compiledLists is a lexicon, compiled once for each way in which scenes match.
type compiledLists struct {
	digest      [sha256.Size]byte
	maxFindings int
	expressions *expressions
	texts       map[matching]*Text
}

type matching struct {
	homophones Homophones
	wordForms  bool
}

func matchingOf(s Scene) matching { return matching{s.Homophones, s.WordForms} }

// compile compiles what scenes need of l and known lacks.
func (known compiledLists) compile(l Lexicon, scenes []Scene) (c compiledLists, err error) {
	c = compiledLists{digest: l.digest(), maxFindings: l.MaxFindings, expressions: known.expressions, texts: map[matching]*Text{}}
	if c.digest != known.digest || c.maxFindings != known.maxFindings {
		known.texts = nil
		if c.expressions, err = newExpressions(l); err != nil {
			return c, err
		}
	}
	for _, s := range scenes {
		way := matchingOf(s)
		if text := known.texts[way]; text != nil {
			c.texts[way] = text
		} else if c.texts[way] == nil {
			l.Homophones, l.WordForms = s.Homophones, s.WordForms
			if c.texts[way], err = newText(l, c.expressions); err != nil {
				return c, err
			}
		}
	}
	return c, nil
}

// ReplaceFrom is [Moderator.Replace] after other has been made to try c out.
// If other has the same lists, they are shared and not compiled again.
func (m *Moderator) ReplaceFrom(other *Moderator, c Config) error {
	lexicon := c.withDefaults()
	if e := other.current.Load(); e == nil || e.lists.digest != lexicon.digest() {
		return m.Replace(c)
	}
	next, err := other.With(c)
	if err == nil {
		m.current.Store(next.current.Load())
	}
	return err
}
