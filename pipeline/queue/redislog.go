package queue

import (
	"fmt"
	"log/slog"
	"time"

	"golang.org/x/time/rate"
)

// A sparseLog writes one error a minute, as an outage fails many calls a second.
type sparseLog struct {
	log       *slog.Logger
	sometimes rate.Sometimes
}

func newSparseLog(log *slog.Logger) *sparseLog {
	return &sparseLog{log, rate.Sometimes{Interval: time.Minute}}
}

func (l *sparseLog) failed(what, cause string) {
	l.sometimes.Do(func() { l.log.Error(what, "error", cause) })
}

// asynqLog is an [asynq.Logger].
type asynqLog struct{ *sparseLog }

func (asynqLog) Debug(...any)        {}
func (asynqLog) Info(...any)         {}
func (l asynqLog) Warn(args ...any)  { l.Error(args...) }
func (l asynqLog) Error(args ...any) { l.failed("the queue is failing", fmt.Sprint(args...)) }
func (l asynqLog) Fatal(args ...any) { l.Error(args...) }
