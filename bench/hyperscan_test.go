//go:build hyperscan

package bench

import "testing"

func init() { peers = append(peers, peer{name: "hyperscan", compile: compileHyperscan}) }

func compileHyperscan(b *testing.B, words []string) func(items []string) pass {
	h, err := newHyperscan(words)
	if err != nil {
		b.Fatal(err)
	}
	b.Cleanup(h.close)
	if n := h.counter(words)(); n < len(words) {
		b.Fatalf("Hyperscan finds %d matches in its own %d words", n, len(words))
	}
	return func(items []string) pass {
		count := h.counter(items)
		return func() { count() }
	}
}
