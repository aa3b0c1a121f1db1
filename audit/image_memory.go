package audit

import (
	"container/list"
	"context"
	"crypto/sha256"
	"image"
	"reflect"
	"sync"

	"github.com/moderation/moderation/audit/internal/picture"
)

// maxMemoryBytes holds the text of some ten thousand adverts.
const maxMemoryBytes = 32 << 20

// A readingMemory keeps what engines read lately, by the pixels that they were
// shown. It knows nothing of lists or policies, so it outlives them. The zero
// value is empty.
type readingMemory struct {
	mu       sync.Mutex
	readings map[readingKey]*keptReading
	recent   list.List // of the finished ones, the latest used first
	bytes    int
}

type readingKey struct {
	engine Engine
	pixels [sha256.Size]byte
}

type keptReading struct {
	key   readingKey
	done  chan struct{}
	lines []Line
	place *list.Element // nil while under way, and after a failure
}

// around returns an engine that asks the given one only about new pictures.
func (m *readingMemory) around(engine Engine) Engine {
	if !reflect.ValueOf(engine).Comparable() { // it cannot be recognised again, nor be a key
		engine = &struct{ Engine }{engine}
	}
	return rememberingEngine{engine, m}
}

type rememberingEngine struct {
	Engine
	memory *readingMemory
}

// Read returns lines that are shared, and must not be modified.
func (e rememberingEngine) Read(ctx context.Context, view image.Image) ([]Line, error) {
	key := readingKey{e.Engine, picture.Digest(view)}
	for {
		r, mine := e.memory.claim(key)
		if mine {
			return e.fill(ctx, r, view)
		}
		select {
		case <-r.done:
			if r.place != nil {
				return r.lines, nil
			} // the failure may have been the other caller's own, such as its deadline
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
}

func (e rememberingEngine) fill(ctx context.Context, r *keptReading, view image.Image) (_ []Line, err error) {
	succeeded := false
	defer func() { e.memory.finish(r, succeeded) }() // even after a panic, nobody is left waiting
	r.lines, err = e.Engine.Read(ctx, view)
	succeeded = err == nil
	return r.lines, err
}

// claim returns the reading for a key, and whether the caller is to make it.
func (m *readingMemory) claim(key readingKey) (*keptReading, bool) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if r, ok := m.readings[key]; ok {
		if r.place != nil {
			m.recent.MoveToFront(r.place)
		}
		return r, false
	}
	if m.readings == nil {
		m.readings = map[readingKey]*keptReading{}
	}
	m.readings[key] = &keptReading{key: key, done: make(chan struct{})}
	return m.readings[key], true
}

func (m *readingMemory) finish(r *keptReading, succeeded bool) {
	m.mu.Lock()
	defer m.mu.Unlock()
	defer close(r.done)
	if !succeeded {
		delete(m.readings, r.key)
		return
	}
	r.place = m.recent.PushFront(r)
	for m.bytes += r.size(); m.bytes > maxMemoryBytes; {
		oldest := m.recent.Remove(m.recent.Back()).(*keptReading)
		m.bytes -= oldest.size()
		delete(m.readings, oldest.key)
	}
}

func (r *keptReading) size() int {
	const readingBytes, lineBytes, wordBytes = 400, 24, 64
	size := readingBytes
	for _, line := range r.lines {
		size += lineBytes
		for _, word := range line.Words {
			size += wordBytes + len(word.Text)
		}
	}
	return size
}
