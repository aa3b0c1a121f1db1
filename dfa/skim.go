package dfa

import (
	"encoding/binary"
	"math/bits"
)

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

const highBits = 0x8080808080808080

// allASCII looks at the first worthSkimming bytes of s.
func allASCII(s string) bool {
	return (load64(s)|load64(s[8:])|load64(s[16:])|load64(s[24:]))&highBits == 0
}

// asciiPrefix returns how many bytes at the start of s are ASCII.
func asciiPrefix(text string) int {
	s, n := text, len(text)
	for len(s) >= worthSkimming && allASCII(s) {
		s = s[worthSkimming:]
	}
	for ; len(s) >= 8; s = s[8:] {
		if high := load64(s) & highBits; high != 0 {
			return n - len(s) + bits.TrailingZeros64(high)/8
		}
	}
	if n >= 8 && load64(text[n-8:])&highBits == 0 {
		return n
	}
	for len(s) > 0 && s[0] < 0x80 {
		s = s[1:]
	}
	return n - len(s)
}

func load64(s string) uint64 { return binary.LittleEndian.Uint64([]byte(s[:8])) }

// alarms has a bit for each byte of a block.
type alarms [skimBytes / 64]uint64

// take notes the alarm, if any, that the byte at i raised, and returns the bare state.
func (a *alarms) take(s state, i int) state {
	a[i/64] |= uint64(s/alarm) << (i % 64)
	return s &^ alarm
}

// skim reports the matches that start in a run of ASCII.
func (s *scan) skim(start, end int) {
	current := betweenWords
	for offset := start; offset < end; offset += skimBytes {
		var raised alarms
		text := string(s.text[offset:min(offset+skimBytes, end)])
		current = s.skimmer.run(current, text, &raised)
		for i, word := range raised[:(len(text)+63)/64] {
			for ; word != 0; word &= word - 1 {
				s.tryBack(cursorAt(offset + 64*i + bits.TrailingZeros64(word) + 1))
			}
		}
	}
	if end < len(s.text) || s.skimmer[' '][current]&alarm != 0 {
		s.tryBack(cursorAt(end))
	}
}

// run steps through one block, and returns the state at its end.
func (k *skimmer) run(current state, text string, raised *alarms) state {
	done := 0
	if stride := (len(text) - warmUp) / lanes; stride >= warmUp/2 {
		states := [lanes]state{current, betweenWords, betweenWords, betweenWords}
		k.runLanes(text, &states, stride, 0, warmUp, raised)
		warm := states
		k.runLanes(text, &states, stride, warmUp, stride+warmUp, raised)
		for lane := 1; lane < lanes; lane++ {
			if warm[lane] != states[lane-1] {
				raised.take(alarm, lane*stride+warmUp-1)
			}
		}
		current, done = states[lanes-1], lanes*stride+warmUp
	}
	for i := done; i < len(text); i++ {
		if current = k[text[i]][current]; current&alarm != 0 {
			current = raised.take(current, i)
		}
	}
	return current
}

// runLanes steps each lane from its byte i up to its byte end.
func (k *skimmer) runLanes(text string, states *[lanes]state, stride, i, end int, raised *alarms) {
	for {
		if i = k.runUntilAlarm(text, states, stride, i, end); i == end {
			return
		}
		for lane, s := range states {
			states[lane] = raised.take(s, lane*stride+i)
		}
		i++
	}
}

// runUntilAlarm returns the byte that raised an alarm in any lane, or else end.
func (k *skimmer) runUntilAlarm(text string, s *[lanes]state, stride, i, end int) int {
	s0, s1, s2, s3 := s[0], s[1], s[2], s[3]
	t0, t1, t2, t3 := text[:end], text[stride:][:end], text[2*stride:][:end], text[3*stride:][:end]
	_ = k[0] // checked once, not in the loop
	for i = max(i, 0); i < end; i++ {
		s0 = k[t0[i]][s0]
		s1 = k[t1[i]][s1]
		s2 = k[t2[i]][s2]
		s3 = k[t3[i]][s3]
		if s0|s1|s2|s3 >= alarm {
			break
		}
	}
	s[0], s[1], s[2], s[3] = s0, s1, s2, s3
	return i
}
