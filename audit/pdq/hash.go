// Package pdq computes and searches PDQ hashes, which stay nearly the same when
// a picture is resized or recompressed. They are compatible with those of
// Meta's ThreatExchange.
//
// A hash is made by blurring a picture's luma down to 64 by 64, taking the
// frequencies 1 to 16 of its cosine transform in each direction, and setting a
// bit for each of the 256 that is above their median.
package pdq

import (
	"encoding/binary"
	"encoding/hex"
	"errors"
	"math/bits"
)

const (
	// MaxDistance is the most bits in which two hashes of one picture differ.
	MaxDistance = 31

	// MinQuality is the lowest quality, of 100, at which a hash means anything.
	// A plainer picture's bits are mostly noise.
	MinQuality = 50
)

// A Hash is 256 bits, the least significant first.
type Hash [4]uint64

var errSyntax = errors.New("a PDQ hash is 64 hexadecimal digits")

// Parse reads a hash as [Hash.String] writes it, in either letter case.
func Parse(s string) (Hash, error) {
	var h Hash
	var raw [32]byte
	if len(s) != 2*len(raw) {
		return h, errSyntax
	}
	if _, err := hex.Decode(raw[:], []byte(s)); err != nil {
		return h, errSyntax
	}
	for i := range h {
		h[3-i] = binary.BigEndian.Uint64(raw[8*i:])
	}
	return h, nil
}

// String returns the 64 hexadecimal digits in which hashes are exchanged.
func (h Hash) String() string {
	var raw [32]byte
	for i := range h {
		binary.BigEndian.PutUint64(raw[8*i:], h[3-i])
	}
	return string(hex.AppendEncode(make([]byte, 0, 2*len(raw)), raw[:]))
}

// Distance counts the bits in which h and other differ.
func (h Hash) Distance(other Hash) int { return distance(&h, &other) }

func distance(a, b *Hash) int {
	return bits.OnesCount64(a[0]^b[0]) + bits.OnesCount64(a[1]^b[1]) +
		bits.OnesCount64(a[2]^b[2]) + bits.OnesCount64(a[3]^b[3])
}
