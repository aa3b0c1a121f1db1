package dfa

import (
	"errors"
	"math"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/moderation/moderation/dfa/internal/wordform"
)

// A Matcher is a compiled list. It never changes: to replace a list under
// running traffic, keep the Matcher in an [sync/atomic.Pointer].
type Matcher struct {
	patterns   []pattern // the entries in order, then the allow-list, then split characters
	arena      string    // their folded texts
	listed     int       // how many patterns are entries
	allowing   bool
	duplicates []Duplicate

	significant code         // the bits of a code that keys are made of
	midWord     [sounds]bool // by the top bits of its first code, whether a match can start inside a word

	index    index
	sieve    sieve
	couples  couples
	skimmer  *skimmer
	literals literals
	explorer explorer
	roots    *wordform.Roots // nil if no pattern has word forms
}

// Compile compiles words in the default mode, as [CompileEntries] does.
func Compile(words []string, opts ...Option) (*Matcher, error) {
	return compile(len(words), func(i int) Entry { return Entry{Text: words[i]} }, opts)
}

// CompileEntries compiles entries that each have a mode. Blank entries match
// nothing. One that is not UTF-8, or has more than 256 characters, is an [*EntryError].
func CompileEntries(entries []Entry, opts ...Option) (*Matcher, error) {
	return compile(len(entries), func(i int) Entry { return entries[i] }, opts)
}

// Duplicates lists the entries that repeat an earlier one once both are folded.
func (m *Matcher) Duplicates() []Duplicate { return slices.Clone(m.duplicates) }

func (m *Matcher) folded(p *pattern) source {
	return source(m.arena[p.offset : p.offset+uint32(p.size)])
}

func compile(n int, entry func(int) Entry, opts []Option) (*Matcher, error) {
	var o options
	for _, apply := range opts {
		apply(&o)
	}
	loadTables()
	m := &Matcher{patterns: make([]pattern, n+len(o.allow), n+len(o.allow)+len(tables.halves)), listed: n, allowing: len(o.allow) > 0, significant: math.MaxUint16}
	if err := m.parse(entry, o); err != nil {
		return nil, err
	}
	m.build()
	return m, nil
}

// parse fills in the patterns and the arena.
func (m *Matcher) parse(entry func(int) Entry, o options) error {
	var arena []byte
	var chars []char
	for i := range m.patterns {
		p := &m.patterns[i]
		var e Entry
		if i < m.listed {
			e = entry(i)
		} else {
			e.Text, p.traits = o.allow[i-m.listed], allowEntry
		}
		if reason := checkEntry(e); reason != "" {
			if i >= m.listed {
				return &EntryError{Index: i - m.listed, Allow: true, Text: e.Text, Reason: reason}
			}
			return &EntryError{Index: i, Text: e.Text, Reason: reason}
		}

		offset := len(arena)
		if e.Mode == Exact {
			p.traits = literal
			if strings.TrimSpace(e.Text) != "" {
				arena = append(arena, e.Text...)
			}
		} else {
			var t traits
			chars, t = parseEntry(chars[:0], source(e.Text))
			for _, c := range chars {
				arena = utf8.AppendRune(arena, c.rune())
			}
			if i < m.listed {
				t |= chineseTraits(chars, o.homophones, o.allHomophones || e.Mode == Sounds)
				if (o.wordForms || e.Mode == Forms) && t&wordyEnd != 0 {
					t |= formed
				}
				m.explorer.note(chars, t)
			}
			if t&bySound != 0 {
				m.significant = soundBits
			}
			p.traits |= t
		}
		if len(arena) > math.MaxInt32 {
			return errors.New("the list is larger than 2 GiB")
		}
		p.offset, p.size = uint32(offset), uint16(len(arena)-offset)
	}
	for _, parts := range m.explorer.splits {
		m.patterns = append(m.patterns, pattern{offset: uint32(len(arena)), size: uint16(len(parts)), traits: halves})
		arena = append(arena, parts...)
	}
	m.arena = string(arena)
	return nil
}

// build enters each pattern in the index and in the filters that lead to it.
func (m *Matcher) build() {
	m.index = newIndex(len(m.patterns), utf8.RuneCountInString(m.arena))
	var heads []head
	var ascii []asciiHead
	var key []code
	short := map[head][]int{}
	for i := range m.patterns {
		p := &m.patterns[i]
		folded := m.folded(p)
		if folded == "" {
			continue
		}
		key = key[:0]
		var h hash
		if p.traits&literal == 0 {
			key, h = m.addPrefixes(key, folded)
		}
		if len(key) == 0 {
			m.addLiteral(i)
			continue
		}
		if !m.link(h, i) {
			continue
		}
		if p.traits&openStart != 0 {
			m.midWord[key[0]>>soundShift] = true
		}
		if m.explorer.everywhere && p.traits&(shaped|spelled) != 0 {
			m.explorer.noteStart(folded)
		}
		if p.traits&formed != 0 {
			m.addForms(i)
		}
		heads = append(heads, headOf(key))
		if len(key) <= 2 {
			short[headOf(key)] = append(short[headOf(key)], i)
		}
		if key[0].latin() {
			ascii = append(ascii, asciiHead{folded, p.traits})
		}
	}
	m.sieve = newSieve(heads, m.significant)
	m.couples = m.newCouples(short)
	m.skimmer = newSkimmer(ascii)
	m.literals.seal()
}

// addPrefixes enters the way to a pattern's key in the index, and returns the
// key and its hash. A key is the codes of the solid chars, with each run of one
// Latin code cut to one, so that noise and stretching leave it alone.
func (m *Matcher) addPrefixes(key []code, folded source) ([]code, hash) {
	var h hash
	run := 0
	for p := cursor(0); p < folded.end(); {
		var c char
		if c, p = folded.at(p); !c.solid() {
			continue
		}
		k := c.code()
		if len(key) > 0 && key[len(key)-1] == k && k.latin() {
			run++
			m.index.addPrefix(h.withRun(run))
			continue
		}
		if len(key) > 0 {
			m.index.addPrefix(h)
		}
		key, h, run = append(key, k), h.then(k&m.significant), 1
	}
	return key, h
}

// link puts a pattern in the index under a key, unless its like is there already.
func (m *Matcher) link(key hash, i int) bool {
	p, first := &m.patterns[i], m.index.add(key)
	for n := *first; n != 0; n = m.patterns[n-1].next {
		if q := &m.patterns[n-1]; q.traits == p.traits && m.folded(q) == m.folded(p) {
			if i < m.listed {
				m.duplicates = append(m.duplicates, Duplicate{Entry: i, Of: int(n - 1)})
			}
			return false
		}
	}
	p.next, *first = *first, uint32(i+1)
	return true
}
