// Package intake lets another service submit items through asynq, without
// calling the HTTP API. A task ends in one of two ways, both in SQL: as an
// item, or as a [pipeline.RefusedTask]. Until then it waits in Redis.
package intake

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"unicode/utf8"

	"github.com/hibiken/asynq"

	"github.com/moderation/moderation/pipeline"
)

// The names that a producer uses.
const (
	Queue    = "moderation-intake"
	TaskType = "moderation:submit"
)

// actor is who submits in an item's history, and the scope of idempotency keys.
const actor = "queue"

// A payload is the body of POST /v1/items, with the key that is a header there.
type payload struct {
	Key string `json:"idempotency_key"`
	pipeline.Submission
}

// NewTask returns a task, addressed to [Queue], that submits s. It needs an
// IdempotencyKey, because a queue may deliver a task twice.
func NewTask(s pipeline.Submission) (*asynq.Task, error) {
	if s.IdempotencyKey == "" {
		return nil, errNoKey
	}
	body, err := json.Marshal(payload{s.IdempotencyKey, s})
	if err != nil {
		return nil, err
	}
	return asynq.NewTask(TaskType, body, asynq.Queue(Queue)), nil
}

var errNoKey = fmt.Errorf("%w: idempotency_key is missing", pipeline.ErrInvalid)

func decode(task *asynq.Task) (pipeline.Submission, error) {
	var p payload
	body := bytes.TrimPrefix(task.Payload(), []byte("\ufeff"))
	switch {
	case task.Type() != TaskType:
		return p.Submission, fmt.Errorf("%w: the task's type is %.60q, not %s", pipeline.ErrInvalid, task.Type(), TaskType)
	case len(body) > pipeline.MaxTaskBytes:
		return p.Submission, fmt.Errorf("%w: the payload has %d bytes; the limit is %d", pipeline.ErrTooLarge, len(body), pipeline.MaxTaskBytes)
	case !utf8.Valid(body): // the decoder would quietly replace the text
		return p.Submission, fmt.Errorf("%w: the payload is not UTF-8", pipeline.ErrInvalid)
	}
	decoder := json.NewDecoder(bytes.NewReader(body))
	decoder.DisallowUnknownFields() // a misspelt publish_at must not publish at once
	if err := decoder.Decode(&p); err != nil {
		return p.Submission, fmt.Errorf("%w: the payload is not a submission in JSON: %w", pipeline.ErrInvalid, err)
	}
	if _, err := decoder.Token(); !errors.Is(err, io.EOF) {
		return p.Submission, fmt.Errorf("%w: the payload goes on after its JSON object", pipeline.ErrInvalid)
	}
	if p.Key == "" {
		return p.Submission, errNoKey
	}
	p.Actor, p.IdempotencyKey = actor, p.Key
	return p.Submission, nil
}
