package api

import (
	"container/list"
	"net"
	"net/http"
	"sync"
	"sync/atomic"
	"time"
)

// How long a connection is safe from being closed for a newcomer.
const (
	idleGrace = time.Second // until it has sent a request's headers
	callGrace = 5 * time.Second
)

// LimitConnections returns a listener that gives server at most limit
// connections at once, and sets server.ConnState. A listener that only waited
// for a free place, as netutil's does, would let silent clients lock out all
// others. This one closes the connection that has been idle longest or, if
// there is none, that of the oldest call.
func LimitConnections(server *http.Server, l net.Listener, limit int) net.Listener {
	limited := &limitedListener{Listener: l, limit: limit, open: map[net.Conn]*list.Element{}}
	server.ConnState = limited.track
	return limited
}

type limitedListener struct {
	net.Listener
	limit  int
	closed atomic.Bool

	mutex      sync.Mutex
	open       map[net.Conn]*list.Element
	idle, busy list.List // of occupant, oldest first
}

type occupant struct {
	conn      net.Conn
	safeUntil time.Time
}

func (l *limitedListener) Accept() (net.Conn, error) {
	conn, err := l.Listener.Accept()
	for err == nil && !l.makeRoom() {
		if l.closed.Load() {
			conn.Close()
			return nil, net.ErrClosed
		}
		time.Sleep(10 * time.Millisecond)
	}
	return conn, err
}

func (l *limitedListener) Close() error {
	l.closed.Store(true)
	return l.Listener.Close()
}

func (l *limitedListener) makeRoom() bool {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	if len(l.open) < l.limit {
		return true
	}
	for _, oldest := range [...]*list.Element{l.idle.Front(), l.busy.Front()} {
		if oldest == nil {
			continue
		}
		if o := oldest.Value.(occupant); time.Now().After(o.safeUntil) {
			l.forget(o.conn)
			o.conn.Close()
			return true
		}
	}
	return false
}

func (l *limitedListener) track(conn net.Conn, state http.ConnState) {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	if !l.forget(conn) && state != http.StateNew {
		return // it was closed to make room
	}
	switch state {
	case http.StateNew, http.StateIdle:
		l.open[conn] = l.idle.PushBack(occupant{conn, time.Now().Add(idleGrace)})
	case http.StateActive:
		l.open[conn] = l.busy.PushBack(occupant{conn, time.Now().Add(callGrace)})
	case http.StateHijacked, http.StateClosed:
	}
}

func (l *limitedListener) forget(conn net.Conn) (known bool) {
	place, known := l.open[conn]
	if known {
		l.idle.Remove(place) // a list ignores the elements of another
		l.busy.Remove(place)
		delete(l.open, conn)
	}
	return known
}
