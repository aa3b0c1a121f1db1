package client

import (
	"context"
	"io"
	"iter"
	"net/http"
	"time"
)

// A DeadJob is an audit or a publication that was given up.
type DeadJob struct {
	ID       ID        `json:"id"`
	Kind     string    `json:"kind"`
	Item     ID        `json:"item"`
	Revision int       `json:"revision"`
	Attempts []Attempt `json:"attempts"`
}

// An Attempt is one failure of a job.
type Attempt struct {
	Attempt int       `json:"attempt"`
	Error   string    `json:"error"`
	At      time.Time `json:"at"`
}

// DeadJobs yields the jobs that were given up, oldest first.
func (c *Client) DeadJobs(ctx context.Context) iter.Seq2[DeadJob, error] {
	return list[DeadJob](ctx, c, "/v1/jobs/dead", nil, "jobs")
}

// RetryJob runs a dead job again, and returns its item.
func (c *Client) RetryJob(ctx context.Context, job ID) (Item, error) {
	return fetch[Item](ctx, c, request{method: http.MethodPost, path: job.under("jobs") + "/retry"})
}

// A RefusedTask is a submission from the queue that can never be accepted.
type RefusedTask struct {
	ID        ID        `json:"id"`
	TaskID    string    `json:"task_id"`
	Type      string    `json:"type"`
	Error     string    `json:"error"`
	Size      int       `json:"size"`
	CreatedAt time.Time `json:"created_at"`
}

// RefusedTasks yields the refused tasks, oldest first.
func (c *Client) RefusedTasks(ctx context.Context) iter.Seq2[RefusedTask, error] {
	return list[RefusedTask](ctx, c, "/v1/refused-tasks", nil, "tasks")
}

// OpenRefusedTask streams a refused task's payload. The caller closes it.
func (c *Client) OpenRefusedTask(ctx context.Context, id ID) (io.ReadCloser, error) {
	return c.open(ctx, get(id.under("refused-tasks"), nil))
}

// DeleteRefusedTask forgets a refused task.
func (c *Client) DeleteRefusedTask(ctx context.Context, id ID) error {
	return c.run(ctx, request{method: http.MethodDelete, path: id.under("refused-tasks"), repeatable: true})
}
