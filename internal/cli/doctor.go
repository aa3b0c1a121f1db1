package cli

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"net"
	"os"

	"github.com/redis/go-redis/v9"

	"github.com/moderation/moderation/internal/doctor"
	"github.com/moderation/moderation/ocr"
	"github.com/moderation/moderation/pipeline"
	"github.com/moderation/moderation/pipeline/embedded"
)

var silent = slog.New(slog.DiscardHandler)

// doctorCmd takes all that serve does, so that one file or environment serves both.
type doctorCmd struct{ serveCmd }

func (c *doctorCmd) Run(ctx context.Context) error {
	redis.SetLogger(redisLog{silent})
	fmt.Println(version())
	if doctor.Run(ctx, os.Stdout, c.checks()) > 0 {
		return exitStatus(exitFlagged)
	}
	return nil
}

func (c *doctorCmd) checks() (checks []doctor.Check) {
	add := func(name string, run func(context.Context) doctor.Result) {
		checks = append(checks, doctor.Check{Name: name, Run: run})
	}
	server := func(name, address string, run func(context.Context, string) doctor.Result) {
		if address != "" {
			add(name, func(ctx context.Context) doctor.Result { return run(ctx, address) })
		}
	}
	engine := ocr.Config{Engine: ocr.Engine(c.OCR), Dir: c.OCRDir}
	add("settings", c.checkSettings)
	add("pictures", func(ctx context.Context) doctor.Result { return doctor.Pictures(ctx, engine) })
	add("video", func(ctx context.Context) doctor.Result { return doctor.Video(ctx, engine) })
	if c.remote != nil {
		add("remote", func(ctx context.Context) doctor.Result { return doctor.Remote(ctx, *c.remote) })
	}
	add("listen", func(context.Context) doctor.Result { return doctor.Listen(c.Listen) })
	add("data", func(context.Context) doctor.Result { return doctor.Folder(c.Data) })
	server("database", c.Database, doctor.MySQL)
	server("s3", c.S3, doctor.Bucket)
	add("site", func(ctx context.Context) doctor.Result { return doctor.Site(ctx, c.Data, c.Database, c.S3) })
	server("redis", c.Redis, doctor.Redis)
	server("media-bucket", c.MediaBucket, doctor.MediaBucket)
	server("search", c.Search, doctor.OpenSearch)
	if kafka, _ := c.kafka(); kafka != nil { // an error is one of the settings
		add("kafka", func(ctx context.Context) doctor.Result { return doctor.Kafka(ctx, kafka) })
	}
	for _, address := range c.Webhook {
		name := "webhook"
		if m := namedURL.FindStringSubmatch(address); m != nil {
			name, address = "webhook:"+m[1], m[2]
		}
		server(name, address, doctor.Webhook)
	}
	return checks
}

func (c *doctorCmd) checkSettings(ctx context.Context) doctor.Result {
	if c.stranded() {
		return doctor.Failed(fmt.Errorf("--role %s needs other nodes", c.Role), "give --database and --s3, to share with them")
	}
	if err := c.rehearse(ctx); err != nil {
		return doctor.Failed(err, "correct that setting, or the file that it names")
	}
	return doctor.OK("the flags are valid, and the files that they name load")
}

// rehearse opens a node as serve does, but in a folder of its own and without servers.
func (c *doctorCmd) rehearse(ctx context.Context) error {
	rules, lists := c.policyConfig(nil)
	config := pipeline.Config{Moderator: rules.Moderator, JobTimeout: c.JobTimeout, Logger: silent}
	template, page := c.readTemplate()
	_, imports := c.imports()
	_, webhooks := c.webhooks()
	_, kafka := c.kafka()
	listening, err := net.ResolveTCPAddr("tcp", c.Listen)
	if err != nil {
		return fmt.Errorf("--listen: %w", err)
	}
	if listening.IP == nil {
		listening.IP = net.IPv4zero
	}
	base, address := c.baseURL(listening, silent)
	if err := cmp.Or(lists, page, imports, webhooks, kafka, address, c.checkConnections(), c.checkAdminToken(listening), c.apply(&config, base)); err != nil {
		return err
	}
	folder, err := os.MkdirTemp("", "auditd-doctor-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(folder)
	config.Template = template
	node, err := embedded.Open(ctx, folder, config)
	if err != nil {
		return err
	}
	return node.Close()
}
