package pipeline

import (
	"context"
	"time"
)

// A Lane is a class of jobs that has its own workers, so that slow work never
// holds up quick work.
type Lane string

// The lanes.
const (
	LanePages    Lane = "pages"    // publishing and takedown
	LaneText     Lane = "text"     // audits of items without media
	LanePictures Lane = "pictures" // audits of items with pictures but no video
	LaneVideo    Lane = "video"    // audits of items with video
)

var lanes = []Lane{LanePages, LaneText, LanePictures, LaneVideo}

// A Ticket stands for one attempt at a job. The job itself stays in SQL, so a
// ticket may be lost, repeated or run early without harm.
type Ticket struct {
	Job     ID
	Version int64
	Lane    Lane
	Due     time.Time
}

func (t *Ticket) columns() []any { return []any{&t.Job, &t.Version, &t.Lane, (*instant)(&t.Due)} }

// A Queue decides when and where jobs run. Package queue provides two.
type Queue interface {
	// Join fails if the queue cannot be reached or carries another site's jobs.
	// It is called at the start, and again for each [Pipeline.Health].
	Join(ctx context.Context, site string) error

	// Notify announces jobs that were committed just now. It must not block.
	Notify(now time.Time, tickets []Ticket)

	// Work runs jobs as they fall due until ctx ends, and then waits for those
	// that are running. It finds jobs it was not told of with [Jobs.Due].
	Work(ctx context.Context, jobs Jobs) error
}

// Jobs is a [Queue]'s view of the jobs table.
type Jobs interface {
	// Now is the time on the database's clock, by which jobs are due.
	Now() time.Time

	// Due returns up to limit jobs of a lane that are due by the given time,
	// earliest first. A running job is due when its lease ends.
	Due(ctx context.Context, lane Lane, by time.Time, limit int) ([]Ticket, error)

	// Run makes one attempt, unless the ticket is early or out of date. A job
	// that fails is rescheduled in SQL; an error means that SQL itself failed.
	Run(ctx context.Context, ticket Ticket) error
}
