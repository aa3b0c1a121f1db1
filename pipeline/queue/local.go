// Package queue runs a pipeline's jobs.
package queue

import (
	"context"
	"errors"
	"log/slog"
	"runtime"
	"sync"
	"time"

	"github.com/moderation/moderation/pipeline"
)

const (
	// poll bounds how late a job is found that another node committed.
	poll = 250 * time.Millisecond

	// Quick jobs mostly wait for commits and disks, which they share with each
	// other and with callers. These numbers are enough to fill the cores, and
	// few enough that a burst of submissions is accepted first and worked off after.
	textWorkers = 16
	pageWorkers = 48
)

func laneWorkers() map[pipeline.Lane]int {
	cores := runtime.GOMAXPROCS(0)
	return map[pipeline.Lane]int{
		pipeline.LanePages:    pageWorkers,
		pipeline.LaneText:     textWorkers,
		pipeline.LanePictures: cores,
		pipeline.LaneVideo:    max(cores/2, 1),
	}
}

// Local runs jobs on goroutines that it feeds from the jobs table. It holds no
// backlog of its own, so its memory does not grow with the table.
type Local struct {
	lanes map[pipeline.Lane]*lane
}

// NewLocal returns a queue that reports trouble to log.
func NewLocal(log *slog.Logger) *Local {
	q := &Local{lanes: map[pipeline.Lane]*lane{}}
	for name, workers := range laneWorkers() {
		q.lanes[name] = &lane{name: name, log: log, wake: make(chan struct{}, 1), slots: make(chan struct{}, workers)}
	}
	return q
}

// Join does nothing: no other site can reach this queue.
func (*Local) Join(context.Context, string) error { return nil }

// Notify wakes the lanes that have new jobs.
func (q *Local) Notify(_ time.Time, tickets []pipeline.Ticket) {
	for _, t := range tickets {
		select {
		case q.lanes[t.Lane].wake <- struct{}{}:
		default:
		}
	}
}

// Work runs jobs until ctx ends, and waits for those that are running.
func (q *Local) Work(ctx context.Context, jobs pipeline.Jobs) error {
	var feeders sync.WaitGroup
	for _, l := range q.lanes {
		feeders.Go(func() { l.feed(ctx, jobs) })
	}
	feeders.Wait()
	return nil
}

type lane struct {
	name    pipeline.Lane
	log     *slog.Logger
	wake    chan struct{}
	slots   chan struct{}
	started sync.Map // the tickets being run
	workers sync.WaitGroup
}

func (l *lane) feed(ctx context.Context, jobs pipeline.Jobs) {
	defer l.workers.Wait()
	for ctx.Err() == nil {
		select {
		case <-time.After(l.startDue(ctx, jobs)):
		case <-l.wake:
		case <-ctx.Done():
		}
	}
}

// startDue starts a page of due jobs, and returns how soon to look again.
func (l *lane) startDue(ctx context.Context, jobs pipeline.Jobs) time.Duration {
	horizon := jobs.Now().Add(poll)
	page := 2 * cap(l.slots) // up to half may be started but not yet claimed
	tickets, err := jobs.Due(ctx, l.name, horizon, page)
	if err != nil && ctx.Err() == nil {
		l.log.Error("cannot list jobs", "lane", l.name, "error", err)
		return time.Second
	}
	for _, t := range tickets {
		if early := t.Due.Sub(jobs.Now()); early > 0 {
			return min(early, poll) // the clock may just have been set back
		}
		l.start(ctx, jobs, t)
	}
	if len(tickets) == page {
		return 0
	}
	return min(horizon.Sub(jobs.Now()), poll)
}

func (l *lane) start(ctx context.Context, jobs pipeline.Jobs, t pipeline.Ticket) {
	if _, running := l.started.LoadOrStore(t, true); running {
		return
	}
	select {
	case l.slots <- struct{}{}:
	case <-ctx.Done():
		return
	}
	l.workers.Go(func() {
		if err := jobs.Run(ctx, t); err != nil && ctx.Err() == nil {
			logFailure(l.log, t, err)
			time.Sleep(time.Second) // the job is still due; do not spin on a failing database
		}
		l.started.Delete(t)
		<-l.slots
	})
}

// logFailure leaves an outage to the pipeline, which reports it once for all jobs.
func logFailure(log *slog.Logger, t pipeline.Ticket, err error) {
	if !errors.Is(err, pipeline.ErrUnavailable) {
		log.Error("cannot run a job", "job", t.Job, "error", err)
	}
}
