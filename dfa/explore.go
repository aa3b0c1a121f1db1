package dfa

import "slices"

// Where walk reads each char in one way, explore tries every way that could
// spell a Chinese entry: halves, filler, other readings, pinyin. It is too slow
// to run everywhere, unless all homophones are wanted. Otherwise the sieve sets
// it off at filler, and walk at a split character.

type explorer struct {
	everywhere bool            // some pattern is spelled
	splits     []string        // the halves of the characters in shaped patterns
	usual      map[code][]code // for a sound, the usual sounds of the listed characters that have it as another
	seen       [1 << 10]uint64 // the first plane's characters that splits has been told of
}

// note learns of an entry.
func (e *explorer) note(chars []char, t traits) {
	for _, c := range chars {
		if r := uint16(c.rune()); t&shaped != 0 && rune(r) == c.rune() && !isSet(&e.seen[r/64], uint(r)) {
			if set(&e.seen[r/64], uint(r)); tables.halves[c.rune()] != "" {
				e.splits = append(e.splits, tables.halves[c.rune()])
			}
		}
		if t&spelled == 0 {
			continue
		}
		if !e.everywhere {
			e.everywhere, e.usual = true, map[code][]code{}
		}
		for _, sound := range tables.readings[c.rune()] {
			if usual := c.code() & soundBits; !slices.Contains(e.usual[sound], usual) {
				e.usual[sound] = append(e.usual[sound], usual)
			}
		}
	}
}

// exploreAll explores from every Chinese character, and from the start of every word.
func (s *scan) exploreAll() {
	var previous char
	for p := cursor(0); p < s.text.end(); {
		c, next := s.text.at(p)
		if c.kind() == han || c.kind() == letter && !previous.wordy() {
			s.explore(p)
		}
		if p = next; !c.ignored() {
			previous = c
		}
	}
}

// exploreBack explores from each place where a shaped pattern could start, if a split character is at p.
func (s *scan) exploreBack(split *pattern, p cursor) {
	c, _ := s.text.at(p)
	if left, _ := s.folded(split).at(0); c.rune() != left.rune() || s.explorer.everywhere {
		return
	}
	s.explore(p)
	for solids := 0; p > 0 && solids < 2*lookBack; { // each character may have its filler
		if c, p = s.text.before(p); c.kind() == han {
			s.explore(p)
		}
		if c.solid() {
			solids++
		}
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
		s.readSounds(start, next, h, c.appendSounds(make([]code, 0, mostSounds), tables.commonReadings), c.code()&soundBits)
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

// readSounds takes the text up to end as own, and as each listed character that has one of the sounds.
func (s *scan) readSounds(start, end cursor, h hash, sounds []code, own code) {
	codes := append(make([]code, 0, 8*mostSounds), own)
	for _, sound := range sounds {
		codes = append(append(codes, sound), s.explorer.usual[sound]...)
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
