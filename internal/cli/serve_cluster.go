package cli

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/http"

	"github.com/redis/go-redis/v9"

	"github.com/moderation/moderation/pipeline"
	"github.com/moderation/moderation/pipeline/embedded"
	"github.com/moderation/moderation/pipeline/mysqldb"
	"github.com/moderation/moderation/pipeline/objects"
	"github.com/moderation/moderation/pipeline/queue"
)

// clusterFlags replace parts of the data folder with servers that nodes share.
type clusterFlags struct {
	Database string `placeholder:"URL" help:"MySQL or MariaDB, as mysql://USER:PASSWORD@HOST/DATABASE. Default: SQLite in the data folder."`
	Redis    string `placeholder:"URL" help:"Hand out jobs through Redis: redis://, redis-sentinel:// or redis-cluster://."`
	S3       string `name:"s3" env:"AUDITD_S3" placeholder:"URL" help:"Bucket for media and pages, as https://KEY:SECRET@HOST/BUCKET. Default: the data folder."`
	Role     string `enum:"all,api,worker" default:"all" help:"What this node does: api, worker or all. Default: ${default}."`
}

// works reports whether this node runs jobs.
func (f *clusterFlags) works() bool { return f.Role != "api" }

// stranded reports whether the role leaves work to other nodes, with which this one shares too little.
func (f *clusterFlags) stranded() bool { return f.Role != "all" && (f.Database == "" || f.S3 == "") }

// restrict leaves a worker only the routes that watch over it.
func (f *clusterFlags) restrict(api http.Handler) http.Handler {
	if f.Role != "worker" {
		return api
	}
	mux := http.NewServeMux()
	mux.Handle("/readyz", api)
	mux.Handle("/metrics", api)
	return mux
}

// openNode opens the folder, with the servers that the flags name.
func (f *clusterFlags) openNode(ctx context.Context, folder string, config pipeline.Config) (node *embedded.Node, err error) {
	if f.stranded() {
		return nil, fmt.Errorf("--role %s needs other nodes, and so --database and --s3 to share with them", f.Role)
	}
	if f.S3 != "" {
		if config.Objects, err = objects.OpenS3(ctx, f.S3); err != nil {
			return nil, fmt.Errorf("--s3: %w", err)
		}
	}
	if f.Database != "" {
		if config.DB, err = mysqldb.Open(ctx, f.Database); err != nil {
			return nil, fmt.Errorf("--database: %w", err)
		}
	}
	if f.Redis != "" {
		redis.SetLogger(redisLog{config.Logger})
		if config.Queue, err = queue.NewRedis(f.Redis, config.Logger); err != nil {
			if config.DB != nil {
				config.DB.Close()
			}
			return nil, fmt.Errorf("--redis: %w", err)
		}
	}
	node, err = embedded.Open(ctx, folder, config)
	if errors.Is(err, pipeline.ErrOtherSite) {
		err = fmt.Errorf("%w; check --database, --s3 and --redis", err)
	}
	return node, err
}

// redisLog quietens the client, whose failures also come back as errors.
type redisLog struct{ log *slog.Logger }

func (l redisLog) Printf(ctx context.Context, format string, args ...any) {
	l.log.DebugContext(ctx, fmt.Sprintf(format, args...))
}
