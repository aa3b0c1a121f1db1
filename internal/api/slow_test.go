package api

import (
	"errors"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"testing"
	"testing/synctest"
	"time"
)

func TestAClientThatReadsNothingIsCutOff(t *testing.T) {
	failure := make(chan error, 1)
	server := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		var err error
		for piece := make([]byte, 1<<20); err == nil; {
			_, err = w.Write(piece)
		}
		failure <- err
	}))
	server.Listener = Impatient(server.Listener, 200*time.Millisecond)
	server.Start()
	defer server.Close()
	answer, err := server.Client().Get(server.URL)
	if err != nil {
		t.Fatal(err)
	}
	defer answer.Body.Close()
	if err := <-failure; !errors.Is(err, os.ErrDeadlineExceeded) {
		t.Errorf("the answer ended with %v", err)
	}
}

type pipeWriter struct {
	http.ResponseWriter
	conn net.Conn
}

func (w pipeWriter) SetReadDeadline(t time.Time) error { return w.conn.SetReadDeadline(t) }

func TestAnUploadHasToKeepMoving(t *testing.T) {
	for _, c := range []struct {
		piece int
		pause time.Duration
		want  error
	}{
		{32 << 10, 25 * time.Second, nil},
		{32 << 10, 35 * time.Second, errStalled},
		{1, time.Second, errStalled},
	} {
		synctest.Test(t, func(t *testing.T) {
			client, server := net.Pipe()
			go func() {
				defer client.Close()
				for range 100 {
					time.Sleep(c.pause)
					_, _ = client.Write(make([]byte, c.piece))
				}
			}()
			_, err := io.Copy(io.Discard, steadily(&http.Request{Body: server}, pipeWriter{conn: server}))
			if !errors.Is(err, c.want) {
				t.Errorf("%d bytes every %s: %v, want %v", c.piece, c.pause, err, c.want)
			}
			server.Close()
			time.Sleep(100 * c.pause)
		})
	}
}
