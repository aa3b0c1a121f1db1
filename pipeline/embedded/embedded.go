// Package embedded opens a pipeline that keeps everything in one folder and
// needs no server: SQLite, files, and jobs run in this process. Each of
// the three can be replaced by a server that several nodes share.
package embedded

import (
	"cmp"
	"context"
	"crypto/rand"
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
)

// ErrInUse means that another process has the folder open.
var ErrInUse = errors.New("in use by another process")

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
	node := &Node{lock: flock.New(filepath.Join(folder, "lock")), DB: config.DB, queue: config.Queue}
	if err := node.open(ctx, folder, config); err != nil {
		return nil, errors.Join(fmt.Errorf("opening %s: %w", folder, err), node.Close())
	}
	return node, nil
}

func (n *Node) open(ctx context.Context, folder string, config pipeline.Config) error {
	if err := os.MkdirAll(folder, 0o700); err != nil {
		return err
	}
	locked, err := n.lock.TryLock()
	if err != nil || !locked {
		return cmp.Or(err, ErrInUse)
	}
	if n.DB == nil {
		if n.DB, err = sqlitefile.Open(filepath.Join(folder, "auditd.db"), connections); err != nil {
			return err
		}
		config.DB = n.DB
	}
	if config.Objects == nil {
		if config.Objects, err = objects.OpenDir(filepath.Join(folder, "objects")); err != nil {
			return err
		}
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
		if config.NodeName, err = nodeName(filepath.Join(folder, "node")); err != nil {
			return err
		}
	}
	n.Name = config.NodeName
	n.Pipeline, err = pipeline.New(ctx, config)
	return err
}

// nodeName is kept in the folder because a container's host name does not last.
func nodeName(path string) (string, error) {
	if name, _ := os.ReadFile(path); len(name) > 0 {
		return string(name), nil
	}
	name := rand.Text()
	return name, os.WriteFile(path, []byte(name), 0o600)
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
	return errors.Join(err, n.lock.Close())
}
