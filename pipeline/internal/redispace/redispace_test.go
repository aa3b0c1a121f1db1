package redispace

import (
	"context"
	"testing"
	"testing/synctest"
	"time"

	"github.com/redis/go-redis/v9"
)

type refusal string

func (r refusal) Error() string { return string(r) }
func (refusal) RedisError()     {}

// forgetful has no script in its cache, and ends each with the same error.
type forgetful struct {
	redis.UniversalClient
	err error
}

func (forgetful) EvalSha(context.Context, string, []string, ...any) *redis.Cmd {
	return redis.NewCmdResult(nil, refusal("NOSCRIPT No matching script"))
}

func (f forgetful) Eval(context.Context, string, []string, ...any) *redis.Cmd {
	return redis.NewCmdResult(nil, f.err)
}

func TestOnlyARefusalIsFollowedByAPause(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		stopped, stop := context.WithCancel(t.Context())
		stop()
		for _, c := range []struct {
			working context.Context
			err     error
			want    time.Duration
		}{
			{t.Context(), nil, 0},
			{t.Context(), redis.Nil, 0},
			{t.Context(), refusal("OOM command not allowed"), pause},
			{stopped, refusal("OOM command not allowed"), 0},
		} {
			began := time.Now()
			_ = redis.NewScript("").Run(t.Context(), Client(c.working, forgetful{err: c.err}), nil)
			if got := time.Since(began); got != c.want {
				t.Errorf("after %v: paused for %s, want %s", c.err, got, c.want)
			}
		}
	})
}
