package pipeline

import (
	"testing"
	"time"
)

func TestIDsStayWithinTheirLease(t *testing.T) {
	start := time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC)
	end := start.Add(nodeLease)
	var frozen, heir idSource
	frozen.grant(7, start, end)
	heir.grant(7, end, end.Add(nodeLease))
	first, last := heir.next(start), ID(0) // the heir's clock is behind
	for i := range 10000 {
		id := frozen.next(start.Add(time.Duration(i) * time.Second))
		if id <= last || id >= first {
			t.Fatalf("ID %d is not between the one before, %d, and the next holder's first, %d", id, last, first)
		}
		last = id
	}
	frozen.last = tickAt(end) - 1
	if id := frozen.next(end); id != 0 {
		t.Errorf("a lease that is used up made %d", id)
	}
	heir.revoke()
	if id := heir.next(end); id != 0 {
		t.Errorf("a lease that was given back made %d", id)
	}
}
