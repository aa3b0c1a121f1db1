package cli

import (
	"context"
	"os"
	"os/signal"
	"syscall"
)

// untilSignal lets a command clear up when it is interrupted.
func untilSignal(ctx context.Context) (context.Context, context.CancelFunc) {
	ctx, stop := signal.NotifyContext(ctx, os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop) // a second signal ends the process
	return ctx, stop
}
