package cli

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/moderation/moderation/pipeline/client"
	"github.com/moderation/moderation/pipeline/search"
)

// reindexPatience outlasts the lease of a node that died while indexing.
const reindexPatience = 30 * time.Second

type reindexCmd struct {
	daemonFlags
}

// Run returns once every running index has reached the event that was the newest when it began.
func (c *reindexCmd) Run(ctx context.Context) error {
	daemon, err := c.connect()
	if err != nil {
		return err
	}
	if err := daemon.RebuildIndex(ctx); err != nil {
		return err
	}
	goal := int64(-1)
	for healthy := time.Now(); ; time.Sleep(500 * time.Millisecond) {
		slowest, err := slowestIndex(ctx, daemon)
		if err != nil {
			if time.Since(healthy) > reindexPatience {
				return fmt.Errorf("%w; the rebuild will go on when that is mended", err)
			}
			continue
		}
		if healthy = time.Now(); goal < 0 {
			goal = slowest.After + slowest.Behind
			fmt.Printf("Rebuilding from %d events.\n", goal)
		}
		if slowest.After >= goal {
			fmt.Println("The index is rebuilt.")
			return nil
		}
	}
}

func slowestIndex(ctx context.Context, daemon *client.Client) (*client.Progress, error) {
	consumers, err := daemon.Consumers(ctx)
	if err != nil {
		return nil, err
	}
	var slowest *client.Progress
	for _, c := range consumers {
		switch {
		case !c.Running || !strings.HasPrefix(c.Name, search.ConsumerPrefix):
		case c.Error != "":
			return nil, errors.New("indexing fails: " + c.Error)
		case slowest == nil || c.After < slowest.After:
			slowest = &c
		}
	}
	if slowest == nil {
		return nil, errors.New("no node can open its index, as the daemon's log explains")
	}
	return slowest, nil
}
