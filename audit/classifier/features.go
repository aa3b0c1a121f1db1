package classifier

import (
	"unicode"
	"unicode/utf8"

	"github.com/moderation/moderation/dfa"
)

// A text is folded as the matcher folds it, and cut into tokens: a Chinese
// character, a word of an alphabet, or a punctuation mark. Its features are the
// runs of one to three tokens, and the runs of four letters in each word, which
// carry over to its other spellings. Any other symbol is a feature by itself and
// breaks no run, so 傻*瓜 has the features of 傻瓜.
//
// Stored models hold these hashes: a change here needs a new formatVersion.

// A feature is a hash, and never 0.
type feature uint32

type hash uint64

func (h hash) then(next hash) hash {
	h = (h + next + 1) * 0x9E3779B97F4A7C15
	return h ^ h>>29
}

func (h hash) feature() feature { return feature(h>>32) | 1 }

// Seeds keep features of different sorts apart.
const (
	runSeed hash = (iota + 1) << 40
	wordSeed
	lettersSeed
)

// An extractor lists the features of texts. It is reused for its buffers.
type extractor struct {
	folded   []byte
	features []feature
	one, two hash   // the runs of that many tokens that end at the last one; 0 if there is none
	word     hash   // of the word being read; 0 between words
	letters  uint64 // its last four letters
}

// extract returns the features of text, with repeats. They are valid until the next call.
func (e *extractor) extract(text string) []feature {
	*e = extractor{folded: e.folded[:0], features: e.features[:0]}
	for _, r := range text {
		e.folded = dfa.AppendFold(e.folded, r)
	}
	for rest := e.folded; len(rest) > 0; {
		r, size := utf8.DecodeRune(rest)
		rest = rest[size:]
		if inWord(r) {
			e.addLetter(r)
			continue
		}
		e.endWord()
		switch {
		case isUnspaced(r) || isPunctuation(r):
			e.addToken(hash(r))
		case !unicode.IsSpace(r):
			e.features = append(e.features, runSeed.then(hash(r)).feature())
		}
	}
	e.endWord()
	return e.features
}

func (e *extractor) addToken(token hash) {
	one, two := runSeed.then(token), hash(0)
	e.features = append(e.features, one.feature())
	if e.one != 0 {
		two = e.one.then(token)
		e.features = append(e.features, two.feature())
	}
	if e.two != 0 {
		e.features = append(e.features, e.two.then(token).feature())
	}
	e.one, e.two = one, two
}

func (e *extractor) addLetter(r rune) {
	if e.word == 0 {
		e.word, e.letters = wordSeed, ' '
	}
	e.word = e.word.then(hash(r))
	if '0' <= r && r <= '9' {
		r = '0' // one telephone number is like another
	}
	e.shift(r)
}

func (e *extractor) endWord() {
	if e.word != 0 {
		e.shift(' ')
		e.addToken(e.word)
		e.word = 0
	}
}

func (e *extractor) shift(r rune) {
	if e.letters = e.letters<<16 | uint64(uint16(r)); e.letters>>48 != 0 {
		e.features = append(e.features, lettersSeed.then(hash(e.letters)).then(0).feature())
	}
}

// firstUnspaced is where the scripts of East Asia start, in which each character is a token.
const firstUnspaced = 0x2E80

func inWord(r rune) bool { return r < firstUnspaced && (unicode.IsLetter(r) || unicode.IsDigit(r)) }

func isUnspaced(r rune) bool { return 0x4E00 <= r && r <= 0x9FFF || unicode.IsLetter(r) }

func isPunctuation(r rune) bool { return endsSentence(r) || r == ',' || r == '，' || r == '、' }

func endsSentence(r rune) bool {
	switch r {
	case '.', '!', '?', ';', '。', '！', '？', '；':
		return true
	}
	return false
}
