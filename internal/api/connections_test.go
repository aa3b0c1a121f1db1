package api

import (
	"bufio"
	"io"
	"net"
	"net/http"
	"testing"
	"testing/synctest"
	"time"
)

// A pipeListener works on synctest's clock, as a socket does not.
type pipeListener chan net.Conn

func (l pipeListener) Accept() (net.Conn, error) {
	if conn, ok := <-l; ok {
		return conn, nil
	}
	return nil, net.ErrClosed
}
func (l pipeListener) Close() error { close(l); return nil }
func (pipeListener) Addr() net.Addr { return &net.TCPAddr{} }

// send returns once the server has taken the text.
func (l pipeListener) send(text string) net.Conn {
	client, server := net.Pipe()
	l <- server
	_, _ = io.WriteString(client, text)
	synctest.Wait()
	return client
}

func TestSlowClientsMakeRoom(t *testing.T) {
	const unfinished, upload = "GET / HTTP/1.1\r\n", "POST / HTTP/1.1\r\nHost: h\r\nContent-Length: 9\r\n\r\n"
	for _, c := range []struct {
		name, second string
		closed       int
		wait         time.Duration
	}{
		{"an idle connection goes before an older call", unfinished, 1, idleGrace},
		{"the oldest call goes if none is idle", upload, 0, callGrace},
	} {
		synctest.Test(t, func(t *testing.T) {
			l := make(pipeListener)
			server := &http.Server{Handler: http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { _, _ = io.Copy(io.Discard, r.Body) })}
			go func() { _ = server.Serve(LimitConnections(server, l, 2)) }()
			defer server.Close()

			began, earlier := time.Now(), []net.Conn{l.send(upload), l.send(c.second)}
			answer, err := http.ReadResponse(bufio.NewReader(l.send("GET / HTTP/1.1\r\nHost: h\r\n\r\n")), nil)
			if err != nil {
				t.Fatalf("%s: %v", c.name, err)
			}
			answer.Body.Close()
			if waited := time.Since(began).Truncate(time.Second); waited != c.wait {
				t.Errorf("%s: the newcomer waited %s, want %s", c.name, waited, c.wait)
			}
			for i, conn := range earlier {
				if _, err := conn.Write([]byte("x")); (err != nil) != (i == c.closed) {
					t.Errorf("%s: writing to connection %d: %v", c.name, i, err)
				}
			}
		})
	}
}
