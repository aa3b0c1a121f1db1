package pipeline

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"time"
)

// MaxTaskBytes leaves room for the largest body with every byte escaped.
const MaxTaskBytes = 6*MaxBodyBytes + 256<<10

// A RefusedTask is a submission from a queue that can never be accepted. Its
// sender is not there to hear that, so it is kept until an operator deletes it.
type RefusedTask struct {
	ID        ID        `json:"id"`
	TaskID    string    `json:"task_id"` // the queue's
	Type      string    `json:"type"`
	Error     string    `json:"error"`
	Size      int       `json:"size"` // of the payload as it was sent
	CreatedAt time.Time `json:"created_at"`
}

func (t *RefusedTask) columns() []any {
	return []any{&t.ID, &t.TaskID, &t.Type, &t.Error, &t.Size, (*instant)(&t.CreatedAt)}
}

// KeepRefusedTask stores a task with its error and the first [MaxTaskBytes] of
// its payload. A task that is delivered again is kept once.
func (p *Pipeline) KeepRefusedTask(ctx context.Context, taskID, taskType string, payload []byte, cause error) error {
	kept := append([]byte{}, payload[:min(len(payload), MaxTaskBytes)]...) // never nil, which is NULL
	id, digest := p.newID(), sha256.Sum256(append([]byte(taskID+"\x00"), kept...))
	return p.writer.write(ctx, func(tx *transaction) error {
		_, err := queryOne[blob](tx.ctx, tx.sql, "SELECT digest FROM refused_tasks WHERE digest = ?", digest[:])
		if !errors.Is(err, ErrNotFound) {
			return err
		}
		return tx.exec("INSERT INTO refused_tasks (id, digest, task_id, type, error, size, payload, created_at) VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
			id, digest[:], clip(taskID, maxName), clip(taskType, maxName), clip(cause.Error(), maxReason), len(payload), kept, micros(tx.now))
	})
}

// RefusedTasks lists up to limit tasks after the given one, oldest first.
func (p *Pipeline) RefusedTasks(ctx context.Context, after ID, limit int) ([]RefusedTask, error) {
	return queryAll[RefusedTask](ctx, p.sql,
		"SELECT id, task_id, type, error, size, created_at FROM refused_tasks WHERE id > ? ORDER BY id LIMIT ?", after, limit)
}

// RefusedPayload returns what was kept of a task's payload, or [ErrNotFound].
func (p *Pipeline) RefusedPayload(ctx context.Context, id ID) ([]byte, error) {
	payload, err := queryOne[blob](ctx, p.sql, "SELECT payload FROM refused_tasks WHERE id = ?", id)
	if err != nil {
		return nil, fmt.Errorf("refused task %s: %w", id, err)
	}
	return payload.bytes, nil
}

// DeleteRefusedTask succeeds if there is no such task.
func (p *Pipeline) DeleteRefusedTask(ctx context.Context, id ID) error {
	return p.writer.write(ctx, func(tx *transaction) error { return tx.exec("DELETE FROM refused_tasks WHERE id = ?", id) })
}
