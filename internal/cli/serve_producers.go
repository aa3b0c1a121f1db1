package cli

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/url"
	"strings"

	"github.com/redis/go-redis/v9"

	"github.com/moderation/moderation/pipeline"
	"github.com/moderation/moderation/pipeline/intake"
	"github.com/moderation/moderation/pipeline/objects"
	"github.com/moderation/moderation/pipeline/queue"
)

// importFlags let submissions name files that the site already stores.
type importFlags struct {
	MediaBucket string   `placeholder:"URL" help:"Your own bucket, from which media_from copies files, as https://KEY:SECRET@HOST/BUCKET[/PREFIX]. It is only read."`
	MediaURL    []string `name:"media-url" placeholder:"URL" help:"Address under which your site serves the files of --media-bucket. It is never fetched. Repeatable."`
}

func (f *importFlags) imports() (pipeline.Imports, error) {
	if f.MediaBucket == "" {
		if len(f.MediaURL) > 0 {
			return pipeline.Imports{}, errors.New("--media-url needs --media-bucket, from which the files are read")
		}
		return pipeline.Imports{}, nil
	}
	for _, address := range f.MediaURL {
		if u, err := url.Parse(address); err != nil || u.Scheme == "" || u.Host == "" || strings.ContainsAny(address, "?#") || u.User != nil {
			return pipeline.Imports{}, errors.New("--media-url is not an address such as https://cdn.example.com/uploads/, without a password or a query")
		}
	}
	bucket, err := objects.ConnectS3(f.MediaBucket)
	if err != nil {
		return pipeline.Imports{}, fmt.Errorf("--media-bucket: %w", err)
	}
	return pipeline.Imports{Source: bucket, URLs: f.MediaURL}, nil
}

// runIntake takes the submissions that other services put into Redis.
func runIntake(ctx context.Context, address string, p *pipeline.Pipeline, log *slog.Logger) error {
	options, err := queue.ParseRedisURL(address)
	if err != nil {
		return err
	}
	connection := options.MakeRedisClient().(redis.UniversalClient)
	defer connection.Close()
	return intake.Run(ctx, connection, p, log)
}
