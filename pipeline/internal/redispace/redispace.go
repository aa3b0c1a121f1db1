// Package redispace keeps an asynq server from spinning while Redis refuses it.
//
// asynq pauses when its queues are empty, but asks again at once after an
// error. A Redis that is out of memory, or wants a password, answers so quickly
// that this takes a core on either side.
package redispace

import (
	"context"
	"errors"
	"time"

	"github.com/redis/go-redis/v9"
)

const pause = 500 * time.Millisecond

// Client returns c with a pause after each script that fails, until ctx ends.
func Client(ctx context.Context, c redis.UniversalClient) redis.UniversalClient {
	return paced{c, ctx.Done()}
}

type paced struct {
	redis.UniversalClient
	stopping <-chan struct{}
}

func (c paced) Eval(ctx context.Context, script string, keys []string, args ...any) *redis.Cmd {
	return c.pace(c.UniversalClient.Eval(ctx, script, keys, args...))
}

func (c paced) EvalSha(ctx context.Context, digest string, keys []string, args ...any) *redis.Cmd {
	return c.pace(c.UniversalClient.EvalSha(ctx, digest, keys, args...))
}

func (c paced) pace(cmd *redis.Cmd) *redis.Cmd {
	if err := cmd.Err(); err != nil && !errors.Is(err, redis.Nil) && !redis.HasErrorPrefix(err, "NOSCRIPT") {
		select {
		case <-c.stopping:
		case <-time.After(pause):
		}
	}
	return cmd
}
