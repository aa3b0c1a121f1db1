package api

// A file may take any time to send or to fetch, so its connection has no
// deadline. It has to keep moving instead.

import (
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"time"
)

const minUploadRate = 1 << 10 // bytes a second

var errStalled = fmt.Errorf("the upload stalled for %s, or came at under %d bytes a second", requestTimeout, minUploadRate)

// A steadyReader has requestTimeout in hand, which waiting uses up and each byte earns back.
type steadyReader struct {
	body       io.Reader
	connection *http.ResponseController
	patience   time.Duration
}

func steadily(r *http.Request, w http.ResponseWriter) io.Reader {
	return &steadyReader{r.Body, http.NewResponseController(w), requestTimeout}
}

func (r *steadyReader) Read(p []byte) (int, error) {
	began := time.Now()
	_ = r.connection.SetReadDeadline(began.Add(r.patience))
	n, err := r.body.Read(p)
	r.patience = min(r.patience-time.Since(began)+time.Duration(n)*time.Second/minUploadRate, requestTimeout)
	if errors.Is(err, os.ErrDeadlineExceeded) {
		return n, errStalled
	}
	if err == io.EOF {
		_ = r.connection.SetReadDeadline(time.Time{}) // or it would cancel the work that follows
	}
	return n, err
}

// Impatient returns a listener whose connections give up on a client that takes
// nothing of an answer for the given time. As the kernel's buffers take a little
// more after the client has stopped, that can come to three times as long.
func Impatient(l net.Listener, stall time.Duration) net.Listener { return impatientListener{l, stall} }

type impatientListener struct {
	net.Listener
	stall time.Duration
}

func (l impatientListener) Accept() (net.Conn, error) {
	conn, err := l.Listener.Accept()
	if tcp, ok := conn.(*net.TCPConn); ok {
		conn = &impatientConn{tcp, tcp, l.stall}
	}
	return conn, err
}

// An impatientConn hides its socket's ReadFrom, which would go around Write.
type impatientConn struct {
	net.Conn
	socket *net.TCPConn
	stall  time.Duration
}

func (c *impatientConn) Write(p []byte) (written int, err error) {
	for {
		_ = c.SetWriteDeadline(time.Now().Add(c.stall))
		n, err := c.Conn.Write(p[written:])
		if written += n; !errors.Is(err, os.ErrDeadlineExceeded) {
			return written, err
		}
		if n == 0 {
			_ = c.socket.SetLinger(0) // or the kernel would keep trying with megabytes
			return written, err
		}
	}
}

// CloseWrite lets net/http deliver a refusal to a client that is still sending.
func (c *impatientConn) CloseWrite() error { return c.socket.CloseWrite() }
