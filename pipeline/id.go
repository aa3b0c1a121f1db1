package pipeline

import (
	"slices"
	"strconv"
	"sync"
	"time"
)

// An ID names an item, a media file, a case or a job. IDs are snowflakes: they
// sort by time. In JSON they are strings, as they overflow JavaScript's numbers.
type ID int64

// String returns the ID in decimal.
func (id ID) String() string { return strconv.FormatInt(int64(id), 10) }

// MarshalText returns the ID in decimal.
func (id ID) MarshalText() ([]byte, error) { return []byte(id.String()), nil }

// UnmarshalText reads an ID in decimal.
func (id *ID) UnmarshalText(text []byte) error {
	n, err := strconv.ParseUint(string(text), 10, 63)
	if err != nil {
		return invalid("%.40q is not an ID", text)
	}
	*id = ID(n)
	return nil
}

func (p *Pipeline) newID() ID { return p.node.ids.next(p.now()) }

// An ID is 41 bits of milliseconds, the node's number, and a counter. A tick is
// an ID without the number.
const (
	epochMillis = 1288834974657 // that of most snowflake decoders
	numberBits  = 10
	counterBits = 12

	// idReserve is the end of a lease that is kept for the time when it cannot
	// be renewed. It holds 40 million IDs.
	idReserve = 10 * time.Second
)

func tickAt(t time.Time) int64 { return (t.UnixMilli() - epochMillis) << counterBits }

func timeAfter(tick int64) time.Time { return time.UnixMilli(tick>>counterBits + epochMillis + 1) }

// An idSource makes IDs whose times lie within its lease on a node number. Two
// leases on a number never overlap, so no pause or outage can make IDs clash.
type idSource struct {
	mu     sync.Mutex
	number int64
	last   int64 // a tick
	until  time.Time
}

// next returns 0, which the tables refuse, once the lease has no IDs left.
func (s *idSource) next(now time.Time) ID {
	s.mu.Lock()
	defer s.mu.Unlock()
	tick := max(s.last+1, min(tickAt(now), tickAt(s.until.Add(-idReserve))))
	if tick >= tickAt(s.until) {
		return 0
	}
	s.last = tick
	return ID(tick>>counterBits<<(numberBits+counterBits) | s.number<<counterBits | tick&(1<<counterBits-1))
}

// extended is where a renewed lease ends. If the clock was set back, IDs count
// on from the last, and the lease must stay ahead of them.
func (s *idSource) extended(now time.Time) time.Time {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.MaxFunc([]time.Time{now.Add(nodeLease), timeAfter(s.last).Add(nodeLease), s.until}, time.Time.Compare)
}

func (s *idSource) grant(number int64, from, until time.Time) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.number, s.last, s.until = number, max(s.last, tickAt(from)), until
}

// revoke ends the lease, and returns a time after that of every ID made.
func (s *idSource) revoke() time.Time {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.until = time.Time{}
	return timeAfter(s.last)
}

func (s *idSource) lease() (number int64, until time.Time) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.number, s.until
}
