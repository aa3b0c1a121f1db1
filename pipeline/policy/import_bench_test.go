package policy_test

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"runtime"
	"testing"

	"github.com/moderation/moderation/audit/rulebook"
	"github.com/moderation/moderation/pipeline/policy"
)

// BenchmarkImport imports a million entries and publishes them.
func BenchmarkImport(b *testing.B) {
	random := rand.New(rand.NewPCG(1, 2))
	for kind, appendEntry := range map[rulebook.Kind]func([]byte) []byte{
		rulebook.Words: func(file []byte) []byte {
			for range 3 + random.IntN(5) {
				file = append(file, string('一'+random.Int32N(6000))...)
			}
			return file
		},
		rulebook.Pictures: func(file []byte) []byte {
			return fmt.Appendf(file, "%016x%016x%016x%016x", random.Uint64(), random.Uint64(), random.Uint64(), random.Uint64())
		},
	} {
		b.Run(string(kind), func(b *testing.B) {
			var file []byte
			for range 1_000_000 {
				file = append(appendEntry(file), '\n')
			}
			var n node
			for b.Loop() {
				n = sqliteSite(b).start("a")
				must(n.Import(b.Context(), policy.Import{Kind: kind, Name: "large", File: "large.txt", Content: bytes.NewReader(file)}))
				n.publish()
			}
			var memory runtime.MemStats
			runtime.GC()
			runtime.ReadMemStats(&memory)
			b.ReportMetric(float64(memory.HeapAlloc>>20), "MiB-kept")
			runtime.KeepAlive(n)
		})
	}
}
