// Package dfa finds listed words in Chinese and English text, through
// disguises. It knows no policy: it reports where each entry occurs.
//
// # Matching rules
//
//  1. Every occurrence of every entry is reported, overlapping and nested ones
//     too. A span runs from the first to the last matched character, with its
//     combining marks.
//  2. List and text are folded alike: case, width, traditional and simplified,
//     compatibility forms, accents on Latin letters, and Cyrillic and Greek
//     look-alikes in a Latin word. Invisible characters are ignored.
//  3. An end of an entry that is a Latin, Greek or Cyrillic letter or a digit
//     falls on a word boundary: ass is not in class, nor 64 in 1964. A * at
//     either end lifts that, and the span is then the whole word.
//  4. Up to 8 noise characters (spaces, symbols; an emoji sequence is one) are
//     skipped in each gap. Sentence marks and line breaks are a boundary, unless
//     the entry has three or more characters and every gap is filled. A Latin
//     entry is not assembled from ordinary words: penis is not in "pen is".
//  5. Symbols in an entry are required. A space in an entry matches any run of
//     white space, or other noise.
//  6. A Latin letter written three times or more is stretched and matches.
//     Leetspeak (d4mn, a$$) matches in a word that has letters, but never in a
//     number, a number with a unit, or a letter with a number (455, 45s, A55).
//  7. A match wholly inside an occurrence of an [Allow] phrase is dropped.
//  8. With [Homophones], same-sound spellings match.
//  9. In an entry of two to eight Chinese characters, a character may be split
//     in two (贝者 for 赌). If it has three or more, every gap may hold one letter
//     or digit (代1开2发3票).
//
// # Cost
//
// Matching takes time linear in the text, and a [Matcher] is safe for
// concurrent use. Bytes that are not UTF-8 are noise, so they hide no word.
// docs/matcher.md explains the design.
package dfa

import "fmt"

// A Mode says how an entry is compared with text.
type Mode uint8

// The modes of an entry.
const (
	Default Mode = iota // through disguises, by the matching rules
	Exact               // byte for byte, anywhere
	Forms               // as Default, and as [WordForms] has it
	Sounds              // as Default, and as [AllHomophones] has it
)

// An Entry is a listed word with its mode.
type Entry struct {
	Text string
	Mode Mode
}

// A Disguise is the set of tricks that a match saw through.
type Disguise uint16

// The disguises. A difference in the case of ASCII letters is not one.
const (
	Folded    Disguise = 1 << iota // other forms of the characters, or invisible ones between them
	Noise                          // spaces or symbols in the gaps
	Stretched                      // a repeated letter
	Leet                           // digits or symbols for letters
	Homophone                      // other characters of the same sound
	Pinyin                         // Latin letters for a Chinese character
	Split                          // a Chinese character written as its two halves
	Filler                         // a letter or a digit in every gap
	WordForm                       // an inflection, a compound, masked letters or a respelling

	everyday // a word form that is an ordinary word; only [ChanceOf] tells
)

var disguiseNames = [...]string{"folded", "noise", "stretched", "leet", "homophone", "pinyin", "split", "filler", "form"}

// Names lists the disguises in d, in lower case.
func (d Disguise) Names() (names []string) {
	for i, name := range &disguiseNames {
		if d&(1<<i) != 0 {
			names = append(names, name)
		}
	}
	return names
}

// A Match is one occurrence of an entry.
type Match struct {
	Start, End int // bytes in the text
	Entry      int // index in the compiled list
	Disguise   Disguise
}

// An EntryError reports an entry that cannot be compiled.
type EntryError struct {
	Index  int  // in the list, or in the allow-list
	Allow  bool // whether it is an allow-list entry
	Text   string
	Reason string
}

func (e *EntryError) Error() string { return fmt.Sprintf("entry %.40q %s", e.Text, e.Reason) }

// A Duplicate is an entry that matches just what an earlier one does. Matches name only the earlier one.
type Duplicate struct{ Entry, Of int }

// An Option changes what a Matcher finds.
type Option func(*options)

type options struct {
	homophones, allHomophones, wordForms bool
	allow                                []string
}

// Homophones also finds same-sound spellings of entries that have three or more Chinese characters.
func Homophones() Option { return func(o *options) { o.homophones = true } }

// AllHomophones is [Homophones], and for entries of nothing but Chinese
// characters also finds their less usual readings and their pinyin. Entries of
// two characters match by sound too, unless the text there reads as ordinary
// Chinese. It makes matching several times slower.
func AllHomophones() Option { return func(o *options) { o.homophones, o.allHomophones = true, true } }

// WordForms also finds English entries inflected (scams), in compounds
// (scamartist), masked (sc*m) and respelled (skam), but not inside the words of
// the dictionary (scampi). It makes matching several times slower.
func WordForms() Option { return func(o *options) { o.wordForms = true } }

// Allow drops matches that lie wholly inside an occurrence of one of the phrases.
func Allow(phrases ...string) Option {
	return func(o *options) { o.allow = append(o.allow, phrases...) }
}
