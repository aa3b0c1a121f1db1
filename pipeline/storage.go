package pipeline

// A site's database and object store hold each other's random names. A node
// with another store would publish pages that no other node can serve or take
// down; one with another database would delete media that it takes for unused.

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"strings"
)

const (
	siteKey     = "site/name"
	storePrefix = "site/store-"
)

// ErrOtherSite means that a node's database, objects and queue do not belong together.
var ErrOtherSite = errors.New("all nodes of a site must share one database, object store and queue")

type siteRow struct{ name, store string }

func (r *siteRow) columns() []any { return []any{&r.name, &r.store} }

func (p *Pipeline) checkStorage(ctx context.Context) error {
	if err := p.settleSite(ctx, "name", rand.Text()); err != nil {
		return err
	}
	site := &p.node.site
	owner, err := p.readMark(ctx, siteKey)
	switch {
	case err != nil && !errors.Is(err, fs.ErrNotExist):
		return err
	case err == nil && owner != site.name:
		return fmt.Errorf("%w: the object store belongs to another database (see its object %s)", ErrOtherSite, siteKey)
	}
	if err := p.config.Queue.Join(ctx, site.name); err != nil {
		return err
	}
	if site.store == "" {
		if err := p.claimStore(ctx); err != nil {
			return err
		}
	}
	_, err = p.readMark(ctx, storePrefix+site.store)
	if errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("%w: this database's media and pages are kept elsewhere; give every node the same bucket, "+
			"or copy all objects if they have moved", ErrOtherSite)
	}
	return err
}

// claimStore marks this node's store, and offers it as the site's. If nodes with
// different stores do so at once, only one store has the mark that SQL keeps.
func (p *Pipeline) claimStore(ctx context.Context) error {
	store := rand.Text()
	for _, key := range []string{siteKey, storePrefix + store} {
		if err := p.config.Objects.Put(ctx, key, strings.NewReader(p.node.site.name), "text/plain"); err != nil {
			return err
		}
	}
	return p.settleSite(ctx, "store", store)
}

// settleSite sets a column unless some node has, and reads the row.
func (p *Pipeline) settleSite(ctx context.Context, column, value string) error {
	return p.writer.write(ctx, func(tx *transaction) error {
		err := tx.exec("UPDATE site SET "+column+" = ? WHERE "+column+" = ''", value)
		if err == nil {
			p.node.site, err = queryOne[siteRow](tx.ctx, tx.sql, "SELECT name, store FROM site")
		}
		return err
	})
}

func (p *Pipeline) readMark(ctx context.Context, key string) (string, error) {
	object, err := p.config.Objects.Open(ctx, key)
	if err != nil {
		return "", err
	}
	defer object.Close()
	mark, err := io.ReadAll(io.LimitReader(object, maxName))
	return string(mark), err
}
