package bench

import (
	"bytes"
	"context"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"os/exec"
	"slices"
	"testing"
	"time"

	"github.com/hibiken/asynq"

	"github.com/moderation/moderation/audit"
	"github.com/moderation/moderation/internal/testserver"
	"github.com/moderation/moderation/pipeline"
	"github.com/moderation/moderation/pipeline/client"
	"github.com/moderation/moderation/pipeline/intake"
)

const (
	token   = "token-of-the-benchmarks"
	callers = 16
)

// A daemon is auditd serve with its embedded database.
type daemon struct {
	*client.Client
	url string
	pid int
	web *http.Client
}

func serve(b *testing.B, flags []string) *daemon {
	free, err := net.Listen("tcp", "127.0.0.1:0")
	check(b, err)
	check(b, free.Close())
	addr := free.Addr().String()
	var log bytes.Buffer
	cmd := exec.CommandContext(b.Context(), program(b),
		slices.Concat([]string{"serve", "--data", b.TempDir(), "--listen", addr, "--admin-token", token, "--author-rate", "0"}, flags)...)
	cmd.Stderr = &log
	check(b, cmd.Start())
	b.Cleanup(func() {
		if _ = cmd.Wait(); b.Failed() { // the context has killed it
			b.Log(&log)
		}
	})
	d := &daemon{url: "http://" + addr, pid: cmd.Process.Pid, web: &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: callers}}}
	d.Client, err = client.New(client.Config{URL: d.url, Token: token})
	check(b, err)
	_, err = d.AuditText(b.Context(), "", "ready?") // the client tries again until it is
	check(b, err)
	return d
}

// auditMarkup is the client's AuditText with a format. It decodes no findings, as the caller shares the cores.
func (d *daemon) auditMarkup(ctx context.Context, format audit.Format, text string) (verdict string, err error) {
	body, err := json.Marshal(map[string]string{"text": text, "format": string(format)})
	if err != nil {
		return "", err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, d.url+"/v1/audit/text", bytes.NewReader(body))
	if err != nil {
		return "", err
	}
	request.Header.Set("Authorization", "Bearer "+token)
	answer, err := d.web.Do(request)
	if err != nil {
		return "", err
	}
	defer answer.Body.Close()
	if body, err = io.ReadAll(answer.Body); err != nil || answer.StatusCode != http.StatusOK {
		return "", fmt.Errorf("%s: %s (%w)", answer.Status, body, err)
	}
	_, rest, _ := bytes.Cut(body, []byte(`"verdict":"`))
	name, _, _ := bytes.Cut(rest, []byte(`"`))
	return string(name), nil
}

func (d *daemon) upload(ctx context.Context, path string) (client.ID, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return "", err
	}
	media, err := d.Upload(ctx, bytes.NewReader(data), int64(len(data)))
	return media.ID, err
}

// openHTTP asks for the verdict on a text. A picture or a video has to be uploaded and submitted.
func openHTTP(b *testing.B, s setup) driver {
	d := serve(b, s.flags())
	return func(b *testing.B, l load) result {
		ctx, items := b.Context(), l.upTo(10_000, 16)
		return timed(b, d.pid, len(items), func() (int, error) {
			return inParallel(callers, items, func(item string) (string, error) {
				if l.class == audit.ClassText {
					return d.auditMarkup(ctx, l.format, item)
				}
				id, err := d.upload(ctx, item)
				if err != nil {
					return "", err
				}
				submitted, err := d.Submit(ctx, client.Submission{Author: "bench", Scene: "comment", Media: []client.ID{id}})
				if err == nil {
					submitted, err = d.Wait(ctx, submitted.ID)
				}
				return string(submitted.Verdict), err
			})
		})
	}
}

// openAsynq submits through Redis, and follows the event feed until every item is stored with its verdict.
func openAsynq(b *testing.B, s setup) driver {
	redis := testserver.Redis(b)
	d, queue := serve(b, append(s.flags(), "--redis", redis.URL)), asynq.NewClient(asynq.RedisClientOpt{Addr: redis.Addr})
	b.Cleanup(func() { queue.Close() })
	var seen int64
	return func(b *testing.B, l load) result {
		ctx, cancel := context.WithTimeout(b.Context(), 3*time.Minute)
		defer cancel()
		items := l.upTo(1000, 6)
		return timed(b, d.pid, len(items), func() (flagged int, err error) {
			for _, item := range items {
				task, err := d.task(ctx, l, item)
				if err == nil {
					_, err = queue.EnqueueContext(ctx, task)
				}
				if err != nil {
					return 0, err
				}
			}
			return d.awaitVerdicts(ctx, &seen, len(items))
		})
	}
}

func (d *daemon) task(ctx context.Context, l load, item string) (*asynq.Task, error) {
	s := pipeline.Submission{Author: "bench", Scene: "comment", IdempotencyKey: rand.Text()}
	if l.class == audit.ClassText {
		s.Body, s.Format = item, pipeline.Format(l.format)
		return intake.NewTask(s)
	}
	uploaded, err := d.upload(ctx, item)
	if err != nil {
		return nil, err
	}
	s.Media = make([]pipeline.ID, 1)
	if err := s.Media[0].UnmarshalText([]byte(uploaded)); err != nil {
		return nil, err
	}
	return intake.NewTask(s)
}

func (d *daemon) awaitVerdicts(ctx context.Context, seen *int64, left int) (flagged int, err error) {
	for e, err := range d.Follow(ctx, *seen) {
		if err != nil {
			return 0, err
		}
		switch *seen = e.Seq; pipeline.EventType(e.Type) {
		case pipeline.EventHeld: // as an item is whose audit failed
			if item, err := d.Item(ctx, e.Item); err != nil || item.Verdict == "" {
				return 0, fmt.Errorf("an item got no verdict: %s (%w)", e.Reason, err)
			}
			flagged++
		case pipeline.EventBlocked:
			flagged++
		case pipeline.EventPassed:
		default:
			continue
		}
		if left--; left == 0 {
			break
		}
	}
	return flagged, nil
}
