// Package embedded opens a pipeline that keeps everything in one folder and
// needs no server: SQLite, files, and jobs run in this process. Each of
// the three can be replaced by a server that several nodes share.
// [Backup], [Restore] and [Move] work on such a folder.
package embedded

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"os"
	"path/filepath"

	"github.com/gofrs/flock"

	"github.com/moderation/moderation/pipeline"
	"github.com/moderation/moderation/pipeline/internal/sqlitefile"
	"github.com/moderation/moderation/pipeline/objects"
	"github.com/moderation/moderation/pipeline/queue"
	"github.com/moderation/moderation/pipeline/schema"
)

const connections = 8

// A Node is a pipeline with the folder that it holds.
type Node struct {
	*pipeline.Pipeline

	// DB is the pipeline's database. The host may keep tables of its own there.
	DB *sql.DB

	// Name tells the node from others, and lasts as long as its folder.
	Name string

	lock  *flock.Flock
	queue pipeline.Queue
}

// Open locks or creates the folder, and fills in whichever of config's DB,
// Objects and Queue are nil. The node closes the database and the queue.
func Open(ctx context.Context, folder string, config pipeline.Config) (*Node, error) {
	node := &Node{DB: config.DB, queue: config.Queue}
	if err := node.open(ctx, folder, config); err != nil {
		return nil, errors.Join(fmt.Errorf("opening %s: %w", folder, err), node.Close())
	}
	return node, nil
}

func (n *Node) open(ctx context.Context, folder string, config pipeline.Config) error {
	var err error
	if n.lock, err = lockFolder(folder); err != nil {
		return err
	}
	if n.DB == nil || config.Objects == nil {
		if err := checkSettled(folder); err != nil {
			return err
		}
	}
	if n.DB == nil {
		if n.DB, err = sqlitefile.Open(filepath.Join(folder, databaseFile), connections); err != nil {
			return err
		}
		config.DB = n.DB
	}
	if err := schema.Check(ctx, n.DB); err != nil { // before the folder is tidied
		return err
	}
	if config.Objects == nil {
		dir, err := objects.OpenDir(filepath.Join(folder, objectsFolder))
		if err != nil {
			return err
		}
		config.Objects = sparingDir{dir, folder}
	}
	if config.Queue == nil {
		config.Queue = queue.NewLocal(cmp.Or(config.Logger, slog.Default()))
	}
	if config.TempDir == "" {
		config.TempDir = filepath.Join(folder, "tmp")
		if err := errors.Join(os.RemoveAll(config.TempDir), os.Mkdir(config.TempDir, 0o700)); err != nil {
			return err
		}
	}
	if config.NodeName == "" {
		if config.NodeName, err = nodeName(folder); err != nil {
			return err
		}
	}
	n.Name = config.NodeName
	n.Pipeline, err = pipeline.New(ctx, config)
	return err
}

// Close releases the folder. Call it after Run has returned.
func (n *Node) Close() error {
	if n.Pipeline != nil {
		n.Pipeline.Close()
	}
	var err error
	if closer, ok := n.queue.(io.Closer); ok {
		err = closer.Close()
	}
	if n.DB != nil {
		err = errors.Join(err, n.DB.Close())
	}
	if n.lock != nil {
		err = errors.Join(err, n.lock.Close())
	}
	return err
}
