//go:build linux

package system

import (
	"errors"
	"flag"
	"fmt"
	"image"
	"image/png"
	"io"
	"math/rand/v2"
	"net"
	"os"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/moderation/moderation/pipeline"
)

var slow = flag.Bool("slow", false, "run TestSlowClients, which takes about a minute and a half")

func TestSlowClients(t *testing.T) {
	if !*slow {
		t.Skip("needs -slow")
	}
	n := serve(t)
	var upload pipeline.Media
	var link pipeline.Link
	var item pipeline.Item
	check(t, n.call(request{path: "/v1/media", body: noise(t)}, &upload))
	check(t, n.call(request{path: "/v1/media/" + upload.ID.String() + "/link", body: "{}"}, &link))
	check(t, n.call(request{path: "/v1/items?wait=1m", body: `{"author": "a", "body": "` + strings.Repeat("walk ", 200_000) + `"}`}, &item))

	head := func(line string, length int) string {
		return fmt.Sprintf("%s HTTP/1.1\r\nHost: %s\r\nAuthorization: Bearer %s\r\nContent-Type: application/x-www-form-urlencoded\r\nContent-Length: %d\r\n\r\n",
			line, n.addr, token, length)
	}
	senders := map[string]string{
		"nothing":         "",
		"half a header":   "GET /readyz HTTP/1.1\r\nHost: ",
		"without a token": strings.Replace(head("POST /v1/items", 9000), token, "wrong", 1),
	}
	for _, line := range []string{
		"POST /v1/items", "POST /v1/audit/text", "POST /v1/media", "POST /v1/policy/draft/lists/words/a/import",
		"POST /v1/policy/draft/try-picture", "POST /console/first-user", "GET /p/1.html", "GET /readyz", "POST /nowhere",
	} {
		senders[line] = head(line, 9000)
	}
	var readers []string
	for _, path := range []string{
		"/v1/media/" + upload.ID.String(), strings.TrimPrefix(link.URL, "http://"+n.addr), "/p/" + item.ID.String() + ".html",
		"/v1/items", "/openapi.json", "/console/", "/metrics",
	} {
		readers = append(readers, head("GET "+path, 0))
	}

	const limit = 2 * time.Minute
	var clients sync.WaitGroup
	// Each client writes until the daemon hangs up, and reads nothing.
	pester := func(name, first, again string, pause time.Duration) {
		conn, err := net.Dial("tcp", n.addr)
		check(t, err)
		clients.Go(func() {
			defer conn.Close()
			start := time.Now()
			_ = conn.SetDeadline(start.Add(limit))
			_, err := io.WriteString(conn, first)
			for ; err == nil; _, err = io.WriteString(conn, again) {
				time.Sleep(pause)
			}
			if t.Logf("%3.0f s: %s", time.Since(start).Seconds(), name); errors.Is(err, os.ErrDeadlineExceeded) {
				t.Errorf("%s was never cut off", name)
			}
		})
	}
	for name, first := range senders {
		pester("sending "+name, first, "a", time.Second)
	}
	for _, get := range readers {
		pester("reading "+strings.Fields(get)[1], strings.Repeat(get, 10_000), get, time.Second)
	}
	time.Sleep(5 * time.Second)
	check(t, n.call(request{path: "/v1/items?wait=10s", body: submission(1, "")}, &item))
	if item.State != pipeline.Published {
		t.Errorf("meanwhile an article is %s", item.State)
	}
	clients.Wait()
}

// noise is a PNG of 16 MB, more than a socket holds.
func noise(t *testing.T) string {
	dots := image.NewGray(image.Rect(0, 0, 4000, 4000))
	_, _ = rand.NewChaCha8([32]byte{}).Read(dots.Pix)
	var file strings.Builder
	check(t, (&png.Encoder{CompressionLevel: png.NoCompression}).Encode(&file, dots))
	return file.String()
}
