package pipeline

import (
	"context"
	"slices"
	"sync"
	"time"
)

// A change made by another node is found by looking, ever less often.
const (
	firstWaitPoll = 15 * time.Millisecond
	lastWaitPoll  = 250 * time.Millisecond
)

// Wait returns the item once it has its verdict and, if that makes a page due,
// its page. When patience runs out it returns the item as it then stands.
func (p *Pipeline) Wait(ctx context.Context, id ID, patience time.Duration) (Item, error) {
	changed := p.watchers.add(id)
	defer p.watchers.remove(id, changed)
	deadline := time.Now().Add(patience)
	poll := lastWaitPoll
	if p.writer.dialect.remote {
		poll = firstWaitPoll
	}
	for ; ; poll = min(poll*3/2, lastWaitPoll) {
		item, err := p.Item(ctx, id)
		busy := item.busy(p.now())
		left := time.Until(deadline)
		if err != nil || !busy || left <= 0 {
			return item, err
		}
		select {
		case <-changed:
		case <-time.After(min(left, poll)):
		case <-ctx.Done():
			return item, ctx.Err()
		}
	}
}

type watchers struct {
	mu     sync.Mutex
	byItem map[ID][]chan struct{}
}

func (w *watchers) add(id ID) chan struct{} {
	w.mu.Lock()
	defer w.mu.Unlock()
	c := make(chan struct{}, 1)
	w.byItem[id] = append(w.byItem[id], c)
	return c
}

func (w *watchers) remove(id ID, c chan struct{}) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.byItem[id] = slices.DeleteFunc(w.byItem[id], func(other chan struct{}) bool { return other == c })
	if len(w.byItem[id]) == 0 {
		delete(w.byItem, id)
	}
}

func (w *watchers) notify(events []Event) {
	w.mu.Lock()
	defer w.mu.Unlock()
	for _, e := range events {
		for _, c := range w.byItem[e.Item] {
			select {
			case c <- struct{}{}:
			default:
			}
		}
	}
}
