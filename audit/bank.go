package audit

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"image"
	"math"
	"slices"
	"sort"

	"github.com/moderation/moderation/audit/pdq"
	"github.com/moderation/moderation/internal/grey"
)

// A BlockedPicture is an entry of a [Bank].
type BlockedPicture struct {
	Hash     pdq.Hash
	Category string   // "blocked" if empty
	Label    string   // for people, such as the name of the original file
	Score    *float64 // from 0 to 1; nil is 1
}

// A Bank is a set of blocked pictures. It finds their resized, recompressed,
// turned and mirrored copies. A Bank never changes, so it is safe for
// concurrent use. The zero value is empty.
type Bank struct {
	index  pdq.Index
	latest *deposit
	size   int
	digest [4]uint64 // the sum of the entries' SHA-256, so their order does not matter
}

// A deposit describes the entries that one call of With added.
type deposit struct {
	runs    []bankRun // never empty
	earlier *deposit
}

// A bankRun describes the entries from a position in the index up to the next run.
type bankRun struct {
	first           int
	category, label string
	score           float64
}

// With returns a bank of b's pictures and these. The two share memory, and
// adding a picture to a large bank takes microseconds on average. Put the
// result in force with [Moderator.Replace].
func (b Bank) With(pictures ...BlockedPicture) (Bank, error) {
	if len(pictures) == 0 {
		return b, nil
	}
	hashes := make([]pdq.Hash, len(pictures))
	var runs []bankRun
	var record []byte
	for i, p := range pictures {
		run := bankRun{b.size + i, cmp.Or(p.Category, "blocked"), p.Label, valueOr(p.Score, 1)}
		if !isShare(run.score) {
			return Bank{}, fmt.Errorf("the picture %s has the score %v; it must be from 0 to 1", p.Hash, run.score)
		}
		if n := len(runs) - 1; n < 0 || runs[n] != (bankRun{runs[n].first, run.category, run.label, run.score}) {
			runs = append(runs, run)
		}
		hashes[i] = p.Hash

		record = record[:0]
		for _, word := range append(p.Hash[:], math.Float64bits(run.score)) {
			record = binary.BigEndian.AppendUint64(record, word)
		}
		record = append(record, run.category...)
		sum := sha256.Sum256(record)
		for j := range b.digest {
			b.digest[j] += binary.BigEndian.Uint64(sum[8*j:])
		}
	}
	return Bank{b.index.With(hashes...), &deposit{runs, b.latest}, b.size + len(pictures), b.digest}, nil
}

// Len returns the number of pictures that have been added.
func (b Bank) Len() int { return b.size }

func (b Bank) describe(position int) bankRun {
	d := b.latest
	for d.runs[0].first > position {
		d = d.earlier
	}
	return d.runs[sort.Search(len(d.runs), func(i int) bool { return d.runs[i].first > position })-1]
}

var bankChecks = []string{"pdq"}

// glance reports, for each category, the entry that a view is most surely a copy of.
func (b Bank) glance(_ context.Context, view *image.Gray) (Report, error) {
	report := Report{Checks: bankChecks}
	for _, area := range grey.Contents(view) {
		matches := b.index.Search(pdq.Variants(view.SubImage(area))...)
		slices.SortStableFunc(matches, func(a, b pdq.Match) int { return a.Distance - b.Distance })
		for _, m := range matches {
			run := b.describe(m.Position)
			f := Finding{Kind: KindPicture, Category: run.category, Entry: m.Hash.String(), Text: run.label, Score: run.score, Box: boxAround(area)}
			if i := slices.IndexFunc(report.Findings, func(k Finding) bool { return k.Category == f.Category }); i < 0 {
				report.Findings = append(report.Findings, f)
			} else if f.Score > report.Findings[i].Score {
				report.Findings[i] = f
			}
		}
	}
	return report, nil
}
