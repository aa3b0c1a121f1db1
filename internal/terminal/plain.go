package terminal

// Escaping is a large part of a scan's time, and nearly all text needs none.
// This automaton over bytes accepts such text without a branch. A state is a
// shift: a byte's row holds the next state at the position of the current one.
const (
	suspect = 6 * iota // what no step names; there is no way out
	between            // characters
	lastByte
	twoBytes
	afterE2
	afterE280
	afterEF
)

var plainSteps = func() (rows [256]uint64) {
	for _, step := range []struct {
		from, first, last, to int
	}{
		{between, ' ', '~', between},
		{between, 0xC3, 0xD7, lastByte}, // U+00C0 to U+05FF
		{between, 0xE3, 0xEC, twoBytes}, // U+3000 to U+CFFF
		{between, 0xE2, 0xE2, afterE2},
		{between, 0xEF, 0xEF, afterEF},
		{afterE2, 0x80, 0x80, afterE280},
		{afterE280, 0x90, 0xA7, between}, // dashes, quotation marks and the ellipsis
		{afterE2, 0x82, 0xBF, lastByte},  // U+2080 to U+2FFF
		{afterEF, 0x80, 0xBE, lastByte},  // U+F000 to U+FFBF, with the full-width forms
		{twoBytes, 0x80, 0xBF, lastByte},
		{lastByte, 0x80, 0xBF, between},
	} {
		for c := step.first; c <= step.last; c++ {
			rows[c] |= uint64(step.to) << step.from
		}
	}
	return rows
}()

// IsPlain reports whether s is valid, and of the common characters, none of which [Steers].
func IsPlain(s string) bool {
	state := uint64(between)
	step := func(c byte) { state = plainSteps[c] >> (state & 63) }
	for ; len(s) >= 6; s = s[6:] { // two Chinese characters
		step(s[0])
		step(s[1])
		step(s[2])
		step(s[3])
		step(s[4])
		step(s[5])
	}
	for i := range len(s) {
		step(s[i])
	}
	return state&63 == between
}
