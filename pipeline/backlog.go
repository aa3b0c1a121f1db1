package pipeline

import (
	"context"
	"sync"
	"sync/atomic"
	"time"
)

const (
	defaultMaxBacklog = 100_000
	backlogTrust      = time.Second // how long a count of the backlog stands
	backlogRetry      = 5 * time.Second
	burstGrowth       = 250 // jobs, from one count to the next
)

// A backlog is the last count of waiting jobs, and what this node has added since.
type backlog struct {
	counting       sync.Mutex
	countedAt      atomic.Int64 // in microseconds
	counted, added atomic.Int64
	growing        atomic.Bool
}

// countBacklog leaves out dead jobs, and publications whose time has not come.
const countBacklog = `SELECT (SELECT COUNT(*) FROM jobs WHERE lane IN (?, ?, ?) AND due_at > 0)
	+ (SELECT COUNT(*) FROM (SELECT 1 FROM jobs WHERE lane = ? AND due_at <= ? LIMIT ?) due)`

// backlogFull counts again when the count is old, or when only the estimate says
// full. One caller does that; the others go by what is known.
func (p *Pipeline) backlogFull(ctx context.Context) bool {
	b, limit, now := &p.backlog, int64(p.config.MaxBacklog), p.now()
	if limit < 0 {
		return false
	}
	counted := b.counted.Load()
	doubtful := counted < limit && counted+b.added.Load() >= limit
	if (doubtful || now.Sub(time.UnixMicro(b.countedAt.Load())) > backlogTrust) && b.counting.TryLock() {
		defer b.counting.Unlock()
		b.added.Store(0)
		// If SQL fails here, it will fail the submission too, with its cause.
		if n, err := queryOne[number](ctx, p.sql, countBacklog, LaneText, LanePictures, LaneVideo, LanePages, micros(now), limit); err == nil {
			b.growing.Store(int64(n)-b.counted.Swap(int64(n)) >= burstGrowth)
			b.countedAt.Store(micros(p.now()))
		}
	}
	return b.counted.Load() >= limit
}

// inBurst reports whether this node is accepting items much faster than they
// are worked off. That cannot last, as the backlog has a limit.
func (p *Pipeline) inBurst() bool {
	return p.backlog.growing.Load() && p.now().Sub(time.UnixMicro(p.backlog.countedAt.Load())) < 2*backlogTrust
}

func (p *Pipeline) outwaitBurst(ctx context.Context, limit time.Duration) {
	for end := time.Now().Add(limit); time.Now().Before(end) && p.inBurst(); {
		if !rest(ctx, feedPoll) {
			return
		}
	}
}
