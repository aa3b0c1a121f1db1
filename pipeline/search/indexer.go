package search

import (
	"context"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/moderation/moderation/pipeline"
)

// ConsumerPrefix begins the name under which an index follows the events.
const ConsumerPrefix = "search:"

const (
	indexPause     = 250 * time.Millisecond // large batches cost far less for each article
	indexYield     = 5 * time.Second
	identityPoll   = 3 * time.Second
	maxBatchBytes  = 4 << 20
	articlesAtOnce = 32
	retirement     = 7 * 24 * time.Hour // after which an index that nobody keeps is taken for gone
)

// Run keeps the index current until ctx ends. The cursor is named after the
// index's identity, so an index that was lost fills again from the first event.
func (e *Engine) Run(ctx context.Context) {
	var following string
	stop := func() {}
	defer func() { stop() }()
	for failing := false; ; {
		identity, err := e.index.identify(ctx)
		switch {
		case err != nil && !failing && ctx.Err() == nil:
			e.log.Warn("cannot open the search index, and will keep trying", "error", err)
		case err == nil && identity != following:
			stop()
			following, stop = identity, e.follow(ctx, identity)
		}
		failing = err != nil
		select {
		case <-time.After(identityPoll):
		case <-ctx.Done():
			return
		}
	}
}

func (e *Engine) follow(ctx context.Context, identity string) (stop func()) {
	ctx, cancel := context.WithCancel(ctx)
	var running sync.WaitGroup
	running.Go(func() {
		// Cursors are left behind by indexes that are replaced, so a new one clears up.
		if err := e.pipeline.ForgetConsumers(ctx, ConsumerPrefix, retirement); err != nil && ctx.Err() == nil {
			e.log.Warn("cannot remove the cursors of retired indexes", "error", err)
		}
		e.pipeline.Follow(ctx, pipeline.Consumer{Name: ConsumerPrefix + identity, Handle: e.mirror, Pause: indexPause, Yield: indexYield})
	})
	return func() {
		cancel()
		running.Wait()
	}
}

// mirror makes the index say what SQL says now of the items in events,
// whatever happened to them.
func (e *Engine) mirror(ctx context.Context, events []pipeline.Event) error {
	asOf, err := e.pipeline.LastEvent(ctx)
	if err != nil {
		return err
	}
	ids, err := e.pipeline.ChangedArticles(ctx, events[0].Seq, events[len(events)-1].Seq)
	if err != nil {
		return err
	}
	var batch []document
	size := 0
	for some := range slices.Chunk(ids, articlesAtOnce) {
		articles, err := e.pipeline.Articles(ctx, some)
		if err != nil {
			return err
		}
		for _, id := range some {
			a, published := articles[id]
			batch = append(batch, document{id: id, removed: !published, Title: spaced(a.Title), Author: spaced(a.Author), Text: spaced(a.Text)})
			if size += len(a.Text); size >= maxBatchBytes || id == ids[len(ids)-1] {
				if err := e.index.apply(ctx, batch, asOf); err != nil {
					return err
				}
				batch, size = nil, 0
			}
		}
	}
	return nil
}

// Rebuild has every article indexed again, in the indexes of all nodes. It
// returns at once, and searches are answered meanwhile.
func (e *Engine) Rebuild(ctx context.Context) error {
	consumers, err := e.pipeline.Consumers(ctx)
	for _, c := range consumers {
		if err == nil && strings.HasPrefix(c.Name, ConsumerPrefix) {
			err = e.pipeline.Seek(ctx, c.Name, 0)
		}
	}
	return err
}
