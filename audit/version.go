package audit

import (
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"fmt"
	"math"
)

// policyVersion hashes what decides a verdict, and not where it was read from,
// so that machines with the same lists, bank, classifier and policy report the same version.
func policyVersion(c *Config, lists [sha256.Size]byte, domains fmt.Stringer, scenes []Scene) string {
	h := sha256.New()
	fmt.Fprintf(h, "%x %x %q %+v", lists, c.Bank.digest, domains, scenes)
	if c.Classifier != nil {
		fmt.Fprintf(h, "classifier %s", c.Classifier.Digest())
	}
	version := hex.EncodeToString(h.Sum(nil)[:8])
	if c.Name != "" {
		return c.Name + "-" + version
	}
	return version
}

// digest hashes the entries of both lists.
func (l *Lexicon) digest() [sha256.Size]byte {
	h := sha256.New()
	fmt.Fprintf(h, "%d %d ", len(l.Words), len(l.Allow))
	var record []byte
	for _, w := range l.Words {
		record = appendString(appendString(record[:0], w.Text), w.Category)
		record = binary.BigEndian.AppendUint64(record, math.Float64bits(valueOr(w.Score, 1)))
		record = append(record, byte(w.Mode))
		if w.Regexp || w.Combination != nil {
			record = fmt.Appendf(record, "%t %#v", w.Regexp, w.Combination)
		}
		h.Write(record)
	}
	for _, w := range l.Allow {
		record = appendString(record[:0], w.Text)
		h.Write(record)
	}
	return [sha256.Size]byte(h.Sum(nil))
}

func appendString(b []byte, s string) []byte {
	return append(binary.AppendUvarint(b, uint64(len(s))), s...)
}
