//go:build linux

package system

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/moderation/moderation/pipeline"
)

var smallDisk = flag.String("disk", "", "an empty file system of some 30 MB, which TestFullDisk fills")

func TestFullDisk(t *testing.T) {
	if *smallDisk == "" {
		t.Skip("needs -disk FOLDER")
	}
	folder, err := os.MkdirTemp(*smallDisk, "") //nolint:usetesting // it has to be on that disk
	check(t, err)
	t.Cleanup(func() { os.RemoveAll(folder) })
	filler := filepath.Join(folder, "filler")
	n := serve(t, "--data", filepath.Join(folder, "data"))

	var accepted []pipeline.ID
	submit := func() error {
		var item pipeline.Item
		err := n.call(request{path: "/v1/items", body: submission(int64(len(accepted)), "")}, &item)
		if err == nil {
			accepted = append(accepted, item.ID)
		}
		return err
	}
	expectRefusal := func(what string, err error) {
		t.Helper()
		if r, _ := errors.AsType[refusal](err); r.status != http.StatusServiceUnavailable || !strings.Contains(r.body, "disk is full") {
			t.Errorf("%s on a full disk: %v", what, err)
		}
	}
	allPublished := func() {
		t.Helper()
		await(t, time.Minute, "submissions to be accepted again", func() bool { return submit() == nil })
		for _, id := range accepted {
			var page string
			await(t, time.Minute, "page "+id.String(), func() bool { return n.call(request{path: "/p/" + id.String() + ".html"}, &page) == nil })
			if !strings.HasSuffix(strings.TrimSpace(page), "</html>") {
				t.Fatalf("page %s is cut short", id)
			}
		}
	}

	for _, crash := range []bool{false, true} {
		allPublished()
		fill(t, filler, 3<<20)
		for err = nil; err == nil; {
			err = submit()
		}
		expectRefusal("a submission", err)
		fill(t, filler, 0)
		expectRefusal("an upload", n.call(request{path: "/v1/media", body: picture(t, 1)}, nil))
		expectRefusal("a list", n.call(request{method: http.MethodPatch, path: "/v1/policy/draft/lists/words/new",
			body: `{"add": [{"text": "` + strings.Join(randomWords(60_000), `"}, {"text": "`) + `"}]}`}, nil))
		time.Sleep(50 * time.Second) // past every lease
		check(t, n.call(request{path: "/p/" + accepted[0].String() + ".html"}, nil))
		check(t, n.call(request{path: "/v1/audit/text", body: `{"text": "hello"}`}, nil))
		if crash {
			n.kill()
		}
		check(t, os.Remove(filler))
		if crash {
			n.start(t)
		}
	}
	allPublished()
	await(t, time.Minute, "the search index", func() bool {
		var found string
		check(t, n.call(request{path: fmt.Sprintf("/v1/search?q=%%22article+%d%%22", len(accepted)-1)}, &found))
		return strings.Contains(found, accepted[len(accepted)-1].String())
	})
	log, err := os.ReadFile(filepath.Join(n.dir, "log"))
	check(t, err)
	t.Logf("%d articles were accepted and published; the log has %d lines", len(accepted), strings.Count(string(log), "\n"))
}

// fill grows a file until its disk has only so many bytes left.
func fill(t *testing.T, path string, leave int64) {
	file, err := os.OpenFile(path, os.O_CREATE|os.O_APPEND|os.O_WRONLY, 0o600)
	check(t, err)
	defer file.Close()
	if _, err := io.CopyN(file, rand.NewChaCha8([32]byte{}), 200<<20); !errors.Is(err, syscall.ENOSPC) {
		t.Fatalf("the disk is not small: %v", err)
	}
	info, err := file.Stat()
	check(t, err)
	check(t, file.Truncate(info.Size()-leave))
}
