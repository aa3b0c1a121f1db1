package cli

import (
	"context"
	"errors"

	"github.com/moderation/moderation/internal/api"
	"github.com/moderation/moderation/internal/demo"
)

type demoFlags struct {
	Demo bool `env:"-" help:"Fill an empty data folder with sample items."`
}

// fillDemo starts adding the samples, unless the site has ever had an item.
func (c *serveCmd) fillDemo(ctx context.Context, services api.Services) error {
	if !c.Demo {
		return nil
	}
	if c.Database != "" || c.S3 != "" {
		return errors.New("--demo is for a data folder alone; leave out --database and --s3, so that no sample reaches your site")
	}
	events, err := services.Pipeline.LastEvent(ctx)
	if err != nil || events > 0 {
		services.Log.Info("adding no samples, as the data folder has items", "data", c.Data)
		return err
	}
	go func() {
		if err := demo.Fill(ctx, services.Pipeline); err == nil {
			services.Log.Info("the samples are added")
		} else if ctx.Err() == nil {
			services.Log.Warn("some samples are missing", "error", err)
		}
	}()
	return nil
}
