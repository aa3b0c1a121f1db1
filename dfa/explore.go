package dfa

import "slices"

// Where walk reads each char in one way, explore tries every way that could
// spell a Chinese entry: halves, filler, other readings, pinyin. It is too slow
// to run everywhere, unless all homophones are wanted. Otherwise the sieve sets
// it off at filler, and walk at a split character.

const sounds = 1 << (16 - soundShift)

type explorer struct {
	everywhere bool     // some pattern is spelled
	splits     []string // the halves of the characters in shaped patterns
	told       runeSet  // the characters that splits has been told of

	// By sound, the usual sounds of the listed characters that have it as another.
	usual [sounds][]code

	starts *[sounds][sounds / 64]uint64 // the pairs of sounds that a pattern may begin with
}

// note learns of an entry.
func (e *explorer) note(chars []char, t traits) {
	e.everywhere = e.everywhere || t&spelled != 0
	for _, c := range chars {
		if r := c.rune(); t&shaped != 0 && r <= 0xFFFF && !e.told.mayHave(r) {
			if e.told.add(r); tables.halves[r] != "" {
				e.splits = append(e.splits, tables.halves[r])
			}
		}
		if t&spelled == 0 {
			continue
		}
		for _, sound := range tables.readings.of(c) {
			if list, usual := &e.usual[sound>>soundShift], c.code()&soundBits; !slices.Contains(*list, usual) {
				*list = append(*list, usual)
			}
		}
	}
}

// noteStart learns of the first two characters of a pattern, which only exploreAll needs.
func (e *explorer) noteStart(folded source) {
	first, next := folded.at(0)
	second, _ := folded.at(next)
	if e.starts == nil {
		e.starts = new([sounds][sounds / 64]uint64)
	}
	for _, a := range first.appendSounds([]code{first.code()}, &tables.readings) {
		for _, b := range second.appendSounds([]code{second.code()}, &tables.readings) {
			set(e.start(a, b))
		}
	}
}

func (e *explorer) start(a, b code) (word *uint64, bit uint) {
	return &e.starts[a>>soundShift][b>>soundShift/64], uint(b >> soundShift)
}

// hasOneReading reports whether c can stand only for characters of its usual sound.
func hasOneReading(c char) bool {
	return !tables.leftHalves.mayHave(c.rune()) && !tables.commonReadings.have.mayHave(c.rune())
}

// mayStart reports whether a pattern could start with two Chinese characters, of which the second is followed by next.
func (s *scan) mayStart(first, second char, next cursor) bool {
	if isSet(s.explorer.start(first.code(), second.code())) {
		return true
	}
	if hasOneReading(first) && hasOneReading(second) {
		return false
	}
	firsts := append(make([]code, 0, mostSounds), first.code())
	seconds := append(make([]code, 0, mostSounds), second.code())
	if whole, _ := s.text.joined(second, next); whole != 0 {
		seconds = append(seconds, charOf(whole).code())
	}
	seconds = append(seconds, tables.commonReadings.of(second)...)
	for _, a := range append(firsts, tables.commonReadings.of(first)...) {
		for _, b := range seconds {
			if isSet(s.explorer.start(a, b)) {
				return true
			}
		}
	}
	return wholeOf(first, second) != 0
}

// exploreAll explores from the start of every word, and from every Chinese
// character that could start a pattern with the solid char after it.
func (s *scan) exploreAll() {
	var previous, solid char
	var solidAt cursor
	for p := cursor(0); p < s.text.end(); {
		c, next := s.text.wideChar(p.offset()), p+cursorAt(3)
		if c&expands != 0 {
			c, next = s.text.at(p)
		}
		if c.solid() {
			if solid.kind() == han && (c.kind() != han || s.mayStart(solid, c, next)) {
				s.explore(solidAt)
			}
			if solid, solidAt = c, p; c.kind() == letter && !previous.wordy() {
				s.explore(p)
			}
		}
		if p = next; !c.ignored() {
			previous = c
		}
	}
}

// exploreBack explores from each place where a shaped pattern could start, if a split character is at p.
func (s *scan) exploreBack(p cursor) {
	c, next := s.text.at(p)
	if whole, _ := s.text.joined(c, next); whole == 0 || s.explorer.everywhere || p == s.lastSplit && p > 0 {
		return
	}
	done := cursor(0) // what an earlier split has covered
	if p > s.lastSplit {
		done = s.lastSplit
	}
	s.lastSplit = p
	s.explore(p)
	for solids := 0; p > done && solids < 2*lookBack; { // each character may have its filler
		if c, p = s.text.before(p); c.kind() == han && (p > done || done == 0) {
			s.explore(p)
		}
		if c.solid() {
			solids++
		}
	}
}

// exploreFiller explores from start if a key begins with the codes on either side of the filler there.
func (s *scan) exploreFiller(start cursor, first, second code) {
	if _, isPrefix := s.index.probe(hash(0).then(first & s.significant).then(second & s.significant)); isPrefix && !first.latin() {
		s.explore(start)
	}
}

func (s *scan) explore(start cursor) { s.branch(start, start, 0, false) }

// branch goes on from p, where the text since start has been read as the prefix h.
func (s *scan) branch(start, p cursor, h hash, afterFiller bool) {
	c, next := char(0), p
	for !c.solid() {
		if p = next; p >= s.text.end() {
			return
		}
		c, next = s.text.at(p)
	}

	switch {
	case c.kind() == han && s.explorer.everywhere:
		s.readSounds(start, next, h, c.appendSounds(make([]code, 0, mostSounds), &tables.commonReadings), c.code()&soundBits)
	case c.kind() == han:
		s.read(start, next, h, c.code())
	case c.kind() == letter && s.explorer.everywhere:
		s.readPinyin(start, p, h)
	}
	if whole, end := s.text.joined(c, next); whole != 0 {
		s.read(start, end, h, charOf(whole).code())
	}
	if c.kind() >= digit && p != start && !afterFiller && !s.text.wordyAt(next) {
		s.branch(start, next, h, true)
	}
}

// read takes the text up to end as the code k.
func (s *scan) read(start, end cursor, h hash, k code) {
	h = h.then(k & s.significant)
	isKey, isPrefix := s.index.probe(h)
	if isKey {
		for n := s.index.slot(h).first; n != 0; n = s.patterns[n-1].next {
			if s.patterns[n-1].traits&(shaped|spelled) != 0 {
				s.verify(int(n-1), start, false)
			}
		}
	}
	if isPrefix {
		s.branch(start, end, h, false)
	}
}

// readSounds takes the text up to end as own, and as each listed character that has one of the readings.
func (s *scan) readSounds(start, end cursor, h hash, readings []code, own code) {
	codes := append(make([]code, 0, 2*mostSounds), own)
	for _, sound := range readings {
		codes = append(append(codes, sound), s.explorer.usual[sound>>soundShift]...)
	}
	for i, k := range codes {
		if !slices.Contains(codes[:i], k) {
			s.read(start, end, h, k)
		}
	}
}

// readPinyin takes each syllable that the letters at p begin with.
func (s *scan) readPinyin(start, p cursor, h hash) {
	const longestSyllable = len("zhuang")
	var typed, withV [longestSyllable]byte
	for n := range longestSyllable {
		var c char
		if c, p = s.text.following(p); c.kind() != letter {
			return
		}
		if typed[n], withV[n] = byte(c.rune()), byte(c.rune()); c.rune() == 'u' {
			withV[n] = 'v'
		}
		if sound, ok := tables.soundOf[string(typed[:n+1])]; ok {
			s.readSounds(start, p, h, []code{sound}, sound)
		}
		if sound, ok := tables.soundOf[string(withV[:n+1])]; ok && withV != typed {
			s.readSounds(start, p, h, []code{sound}, sound)
		}
	}
}
