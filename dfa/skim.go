package dfa

import "math/bits"

// The skimmer is the filter for long runs of ASCII, where pairs and triples of
// letters say too little. It is a byte automaton (see automaton.go) that raises
// an alarm where a match may be under way. Each step waits for the load before
// it, so four stretches of the text are stepped through side by side.

const (
	worthSkimming = 32   // bytes
	skimBytes     = 1024 // in one block
	lanes         = 4

	// A lane starts this many bytes early, which nearly always brings it to
	// the state in which the lane before it ends.
	warmUp = 8
)

// asciiPrefix returns how many bytes at the start of s are ASCII.
func asciiPrefix(s string) int {
	const highBits = 0x8080808080808080
	n := len(s)
	for len(s) >= 32 && (load64(s)|load64(s[8:])|load64(s[16:])|load64(s[24:]))&highBits == 0 {
		s = s[32:]
	}
	for ; len(s) >= 8; s = s[8:] {
		if high := load64(s) & highBits; high != 0 {
			return n - len(s) + bits.TrailingZeros64(high)/8
		}
	}
	for len(s) > 0 && s[0] < 0x80 {
		s = s[1:]
	}
	return n - len(s)
}

func load64(s string) uint64 {
	_ = s[7]
	return uint64(s[0]) | uint64(s[1])<<8 | uint64(s[2])<<16 | uint64(s[3])<<24 |
		uint64(s[4])<<32 | uint64(s[5])<<40 | uint64(s[6])<<48 | uint64(s[7])<<56
}

// alarms has a bit for each byte of a block.
type alarms [skimBytes / 64]uint64

// take notes the alarm, if any, that the byte at i raised, and returns the bare state.
func (a *alarms) take(s state, i int) state {
	a[i/64] |= uint64(s&alarm) << (i % 64)
	return s &^ alarm
}

// skim reports the matches that start in a run of ASCII.
func (s *scan) skim(start, end int) {
	current := betweenWords
	for offset := start; offset < end; offset += skimBytes {
		var raised alarms
		current = s.skimmer.run(current, string(s.text[offset:min(offset+skimBytes, end)]), &raised)
		for i, word := range &raised {
			for ; word != 0; word &= word - 1 {
				s.tryBack(cursorAt(offset + 64*i + bits.TrailingZeros64(word) + 1))
			}
		}
	}
	if end < len(s.text) || s.skimmer.step(current, ' ')&alarm != 0 {
		s.tryBack(cursorAt(end))
	}
}

func (k skimmer) step(s state, b byte) state { return k[uint(s)*rowWidth/2+uint(byteClasses[b])] }

// run steps through one block, and returns the state at its end.
func (k skimmer) run(current state, text string, raised *alarms) state {
	done := 0
	if stride := (len(text) - warmUp) / lanes; stride >= warmUp {
		warm := k.runLanes([lanes]state{current, betweenWords, betweenWords, betweenWords}, text, stride, 0, warmUp, raised)
		final := k.runLanes(warm, text, stride, warmUp, stride+warmUp, raised)
		for i := 1; i < lanes; i++ {
			if warm[i] != final[i-1] {
				raised.take(alarm, i*stride+warmUp-1)
			}
		}
		current, done = final[lanes-1], lanes*stride+warmUp
	}
	for i := done; i < len(text); i++ {
		current = raised.take(k.step(current, text[i]), i)
	}
	return current
}

// runLanes steps each lane, stride bytes apart, from its byte i up to its byte end.
func (k skimmer) runLanes(s [lanes]state, text string, stride, i, end int, raised *alarms) [lanes]state {
	for i < end {
		i = k.runUntilAlarm(&s, text, stride, i, end)
		for lane := range s {
			s[lane] = raised.take(s[lane], lane*stride+i-1)
		}
	}
	return s
}

func (k skimmer) runUntilAlarm(s *[lanes]state, text string, stride, i, end int) int {
	t0 := text[i:end]
	t1, t2, t3 := text[i+stride:][:len(t0)], text[i+2*stride:][:len(t0)], text[i+3*stride:][:len(t0)]
	s0, s1, s2, s3 := s[0], s[1], s[2], s[3]
	for j := range len(t0) {
		s0, s1, s2, s3 = k.step(s0, t0[j]), k.step(s1, t1[j]), k.step(s2, t2[j]), k.step(s3, t3[j])
		if (s0|s1|s2|s3)&alarm != 0 {
			end = i + j + 1
			break
		}
	}
	s[0], s[1], s[2], s[3] = s0, s1, s2, s3
	return end
}
