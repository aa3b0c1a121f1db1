package follow_test

import (
	"errors"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/moderation/moderation/audit"
	"github.com/moderation/moderation/audit/rulebook"
	"github.com/moderation/moderation/internal/api"
	"github.com/moderation/moderation/internal/auth"
	"github.com/moderation/moderation/pipeline"
	"github.com/moderation/moderation/pipeline/client"
	"github.com/moderation/moderation/pipeline/client/follow"
	"github.com/moderation/moderation/pipeline/embedded"
	"github.com/moderation/moderation/pipeline/policy"
)

const token = "token-of-the-follow-tests"

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func await(t *testing.T, what string, done func() bool) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); !done(); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting for %s", what)
		}
	}
}

func TestAModeratorFollowsTheDaemonAndOutlastsIt(t *testing.T) {
	ctx, log, served := t.Context(), slog.New(slog.DiscardHandler), must(audit.New(audit.Config{}))
	node := must(embedded.Open(ctx, t.TempDir(), pipeline.Config{Moderator: served, Logger: log}))
	defer node.Close()
	people := must(auth.Open(ctx, node.DB))
	if err := people.SetAdmin(ctx, token); err != nil {
		t.Fatal(err)
	}
	store := must(policy.Open(ctx, policy.Config{DB: node.DB, Moderator: served, Logger: log}))
	handler := api.New(ctx, api.Services{Pipeline: node.Pipeline, Moderator: served, People: people, Policy: store, Log: log})

	var impostor atomic.Pointer[string] // what answers in the daemon's place; "" is an outage
	var calls atomic.Int64
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		defer calls.Add(1)
		switch answer := impostor.Load(); {
		case answer == nil:
			handler.ServeHTTP(w, r)
		case *answer == "":
			w.WriteHeader(http.StatusBadGateway)
		default:
			_, _ = io.WriteString(w, *answer)
		}
	}))
	defer server.Close()
	daemon := must(client.New(client.Config{URL: server.URL, Token: token}))
	config := follow.Config{Client: daemon, File: filepath.Join(t.TempDir(), "policy.json"), Logger: log}
	agrees := func(m *audit.Moderator) bool { return m.PolicyVersion() == served.PolicyVersion() }
	publish := func(word string) {
		state := must(store.EditList(ctx, rulebook.Words, "own", []rulebook.Entry{{Text: word}}, nil))
		must(store.Publish(ctx, state.Revision, "lead", ""))
	}

	moderator := must(follow.Start(ctx, config))
	if !agrees(moderator) {
		t.Fatalf("started with %s, not %s", moderator.PolicyVersion(), served.PolicyVersion())
	}
	publish("zebra")
	await(t, "the second version", func() bool { return agrees(moderator) })
	if result := must(moderator.AuditText(ctx, "", "a z.e.b.r.a 首存送彩金")); len(result.Findings) < 2 {
		t.Errorf("the new list and the unchanged one found %+v", result.Findings)
	}
	starter := must(store.List(ctx, "", rulebook.Words, "starter"))
	body := must(daemon.OpenPolicy(ctx, "other", starter.Digest))
	defer body.Close()
	if text := string(must(io.ReadAll(body))); !strings.Contains(text, "zebra") || strings.Contains(text, "首存送彩金") {
		t.Errorf("a list that the caller has was sent again, or another was not: %.200s", text)
	}

	for _, answer := range []string{
		`<html>`, `{}`, `{"version":9,"lists":[{"kind":"words","name":"cut","size":3}]}`,
		`{"version":9,"lists":[{"kind":"words","name":"bad","size":1,"entries":[{"text":"(","mode":"regex"}]}]}`, "",
	} {
		impostor.Store(&answer)
		seen := calls.Load()
		await(t, "two polls", func() bool { return calls.Load() >= seen+2 })
		if !agrees(moderator) {
			t.Fatalf("the answer %q replaced the policy", answer)
		}
	}

	// Each gets a file of its own, which shows when it has stopped writing.
	second := config
	second.File += ".2"
	if err := os.Link(config.File, second.File); err != nil {
		t.Fatal(err)
	}
	restarted := must(follow.Start(ctx, second))
	if !agrees(restarted) {
		t.Errorf("restarted with %s, not %s", restarted.PolicyVersion(), served.PolicyVersion())
	}
	if _, err := follow.Start(ctx, follow.Config{Client: daemon, Logger: log}); !errors.Is(err, client.ErrUnavailable) {
		t.Errorf("a start with neither daemon nor file: %v", err)
	}
	publish("okapi")
	impostor.Store(nil)
	saved := func(c follow.Config) bool { return strings.Contains(string(must(os.ReadFile(c.File))), "okapi") }
	await(t, "the third version", func() bool { return agrees(moderator) && agrees(restarted) && saved(config) && saved(second) })

	config.Client = must(client.New(client.Config{URL: server.URL, Token: "revoked"}))
	if _, err := follow.Start(ctx, config); !errors.Is(err, client.ErrUnauthorized) {
		t.Errorf("a start with a bad token: %v", err)
	}
}
