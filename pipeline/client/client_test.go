package client_test

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"image"
	"image/png"
	"io"
	"iter"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/moderation/moderation/audit"
	"github.com/moderation/moderation/internal/api"
	"github.com/moderation/moderation/internal/auth"
	"github.com/moderation/moderation/pipeline"
	"github.com/moderation/moderation/pipeline/client"
	"github.com/moderation/moderation/pipeline/embedded"
	"github.com/moderation/moderation/pipeline/search"
)

const token = "test-token"

var hello = client.Submission{Author: "author-1", Body: "hello"}

func must[T any](value T, err error) T {
	check(err)
	return value
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}

func collect[T any](all iter.Seq2[T, error]) (values []T) {
	for value, err := range all {
		values = append(values, must(value, err))
	}
	return values
}

func picture() *bytes.Reader {
	var file bytes.Buffer
	check(png.Encode(&file, image.NewGray(image.Rect(0, 0, 8, 8))))
	return bytes.NewReader(file.Bytes())
}

// A daemon is the real handler on a real pipeline. It has no OCR, so the audit
// of a picture fails.
type daemon struct {
	*httptest.Server
	node *embedded.Node
	stop func()
}

func startDaemon() *daemon {
	ctx, cancel := context.WithCancel(context.Background())
	folder, log := must(os.MkdirTemp("", "client-")), slog.New(slog.DiscardHandler)
	moderator := must(audit.New(audit.Config{Lexicon: audit.Lexicon{Words: []audit.Entry{{Text: "doubtful", Score: new(0.6)}}}}))
	server := httptest.NewUnstartedServer(nil)
	base := "http://" + server.Listener.Addr().String()
	node := must(embedded.Open(ctx, folder, pipeline.Config{
		Moderator: moderator, Logger: log, AuthorRate: -1, RetryDelay: time.Millisecond, PagesURL: base + api.PagesPath,
	}))
	tokens := must(auth.Open(ctx, node.DB))
	check(tokens.SetAdmin(ctx, token))
	var running sync.WaitGroup
	index := must(search.OpenFTS5(filepath.Join(folder, "search.db")))
	engine := search.New(node.Pipeline, index, log)
	running.Go(func() { engine.Run(ctx) })
	server.Config.Handler = api.New(ctx, api.Services{Pipeline: node.Pipeline, Moderator: moderator, People: tokens, Log: log, Search: engine})
	server.Start()
	running.Go(func() { check(node.Run(ctx)) })
	return &daemon{server, node, func() {
		cancel()
		server.Close()
		running.Wait()
		index.Close()
		check(errors.Join(node.Close(), os.RemoveAll(folder)))
	}}
}

func start(t *testing.T) (*daemon, *client.Client) {
	t.Parallel()
	d := startDaemon()
	t.Cleanup(d.stop)
	return d, must(client.New(client.Config{URL: d.URL + "/", Token: token}))
}

func TestAnItemsLife(t *testing.T) {
	_, c := start(t)
	ctx, none := t.Context(), client.Decision{}
	check(c.Ready(ctx))
	id := must(c.Submit(ctx, client.Submission{Author: "author-1", Body: "doubtful", Draft: true})).ID
	expect := func(want client.State, _ client.Item) client.Item {
		t.Helper()
		item := must(c.Wait(ctx, id))
		if item.State != want {
			t.Fatalf("got %+v, want %s", item, want)
		}
		return item
	}
	expect(client.Draft, must(c.Item(ctx, id)))
	expect(client.InReview, must(c.SubmitDraft(ctx, id, none)))
	expect(client.Draft, must(c.Cancel(ctx, id, none)))
	expect(client.Draft, must(c.Reschedule(ctx, id, time.Now().Add(time.Hour), none)))
	expect(client.InReview, must(c.SubmitDraft(ctx, id, none)))
	cases := collect(c.Cases(ctx, client.CaseFilter{Scene: "article"}))
	expect(client.Scheduled, must(c.Approve(ctx, id, client.Decision{Revision: cases[0].Revision})))
	expect(client.Published, must(c.Reschedule(ctx, id, time.Time{}, none)))
	edit := expect(client.Published, must(c.Edit(ctx, id, client.Edit{Body: "still doubtful"}))).Edit
	if edit.State != client.InReview || must(c.Revision(ctx, id, edit.Number)).Findings[0].Start != len("still ") {
		t.Errorf("edit: %+v", edit)
	}
	expect(client.Published, must(c.Reject(ctx, id, client.Decision{Revision: edit.Number})))
	expect(client.TakenDown, must(c.Takedown(ctx, id, client.Decision{Reason: "a complaint"})))
	expect(client.Published, must(c.Restore(ctx, id, none)))
	expect(client.Published, must(c.Edit(ctx, id, client.Edit{Body: "fine"})))
	expect(client.Draft, must(c.Withdraw(ctx, id, none)))
	check(c.Delete(ctx, id))
	if !slices.ContainsFunc(must(c.History(ctx, id)), func(e client.Event) bool { return e.State == client.Deleted }) {
		t.Error("the history has no deletion")
	}
}

func TestMediaAndDeadJobs(t *testing.T) {
	_, c := start(t)
	ctx, file := t.Context(), picture()
	media := must(c.Upload(ctx, file, file.Size()))
	stored := must(c.OpenMedia(ctx, media.ID))
	defer stored.Close()
	if size := must(io.Copy(io.Discard, stored)); size != media.Size || must(c.Link(ctx, media.ID, time.Hour)).ExpiresAt.Before(time.Now().Add(time.Hour/2)) {
		t.Errorf("%d bytes of %+v, or a short link", size, media)
	}
	item := must(c.Wait(ctx, must(c.Submit(ctx, client.Submission{Author: "author-1", Media: []client.ID{media.ID}})).ID))
	jobs := collect(c.DeadJobs(ctx))
	if len(jobs) != 1 || !strings.Contains(jobs[0].Attempts[0].Error, "OCR") || must(c.RetryJob(ctx, jobs[0].ID)).ID != item.ID {
		t.Errorf("%+v", jobs)
	}
}

func TestListsRunOverPages(t *testing.T) {
	d, c := start(t)
	ctx := t.Context()
	for i := range 55 {
		must(c.Submit(ctx, client.Submission{Author: "a&b 安", Body: "hello", Draft: true}))
		check(d.node.KeepRefusedTask(ctx, "task", "type", []byte{byte(i)}, errors.New("malformed")))
	}
	must(c.Submit(ctx, hello))
	if items := collect(c.Items(ctx, client.ItemFilter{Author: "a&b 安", Since: time.Now().Add(-time.Hour)})); len(items) != 55 {
		t.Errorf("%d items", len(items))
	}
	check(c.DeleteRefusedTask(ctx, collect(c.RefusedTasks(ctx))[0].ID))
	tasks := collect(c.RefusedTasks(ctx))
	payload := must(c.OpenRefusedTask(ctx, tasks[0].ID))
	defer payload.Close()
	if got := must(io.ReadAll(payload)); len(tasks) != 54 || !bytes.Equal(got, []byte{1}) {
		t.Errorf("%d tasks, the first with %q", len(tasks), got)
	}
	if events := must(c.Events(ctx, 2, 3)); len(events) != 3 || events[0].Seq != 3 {
		t.Errorf("%+v", events)
	}
}

func TestSearch(t *testing.T) {
	_, c := start(t)
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	item := must(c.Submit(ctx, hello))
	for len(must(c.Search(ctx, "hello", 0, 0)).Hits) == 0 {
		time.Sleep(10 * time.Millisecond)
	}
	if hit := must(c.Search(ctx, "hello", 0, 1)).Hits[0]; hit.ID != item.ID || !hit.Highlights.Snippet[0].Match {
		t.Errorf("%+v", hit)
	}
	check(c.SeekConsumer(ctx, must(c.Consumers(ctx))[0].Name, 0))
	check(c.RebuildIndex(ctx))
}

func failure[T any](_ T, err error) error { return err }

func TestErrors(t *testing.T) {
	d, c := start(t)
	ctx := t.Context()
	stranger := must(client.New(client.Config{URL: d.URL, Token: "wrong"}))
	for i, tc := range []struct{ got, want error }{
		{failure(stranger.Submit(ctx, hello)), client.ErrUnauthorized},
		{failure(c.Item(ctx, "1")), client.ErrNotFound},
		{failure(c.Item(ctx, "")), client.ErrNotFound},
		{failure(c.Item(ctx, "../cases")), client.ErrNotFound},
		{failure(c.AuditText(ctx, "nowhere", "hello")), client.ErrInvalid},
		{failure(c.AuditText(ctx, "", "\xff")), client.ErrInvalid},
		{failure(c.AuditText(ctx, "", strings.Repeat("a", 2<<20))), client.ErrTooLarge},
		{failure(c.Upload(ctx, strings.NewReader("text"), 4)), client.ErrUnsupported},
	} {
		if !errors.Is(tc.got, tc.want) {
			t.Errorf("case %d: got %v, want %v", i, tc.got, tc.want)
		}
	}
}

// The client has types of its own, so that it links none of the daemon.
func TestTypesHaveTheDaemonsFields(t *testing.T) {
	d, _ := start(t)
	var described struct {
		Components struct {
			Schemas map[string]struct{ Properties map[string]json.RawMessage }
		}
	}
	answer := httptest.NewRecorder()
	d.Config.Handler.ServeHTTP(answer, httptest.NewRequest(http.MethodGet, "/openapi.json", nil))
	check(json.Unmarshal(answer.Body.Bytes(), &described))
	for _, value := range []any{
		client.Submission{}, client.Edit{}, client.Item{}, client.PendingEdit{}, client.Revision{}, client.Media{}, client.Link{},
		client.Result{}, client.Finding{}, client.Case{}, client.DeadJob{}, client.RefusedTask{}, client.Event{},
		client.Progress{}, client.Results{}, client.Hit{},
	} {
		ours := reflect.TypeOf(value)
		theirs := described.Components.Schemas[ours.Name()].Properties
		for _, field := range reflect.VisibleFields(ours) {
			name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
			if _, ok := theirs[name]; !ok && name != "" && name != "-" {
				t.Errorf("the daemon's %s has no %s", ours.Name(), name)
			}
			delete(theirs, name)
		}
		for name := range theirs {
			t.Errorf("%s lacks %s", ours, name)
		}
	}
}

func TestTheClientIsLight(t *testing.T) {
	linked := must(exec.CommandContext(t.Context(), "go", "list", "-deps", "-f", "{{if not .Standard}}{{.ImportPath}}{{end}}", ".").Output())
	if packages := strings.Fields(string(linked)); len(packages) != 3 {
		t.Errorf("want only itself, retryafter and backoff; got %q", packages)
	}
}

func TestAuditMarkupReadsWhatAReaderSees(t *testing.T) {
	_, c := start(t)
	const source = "doubt<span>ful</span>"
	if plain, marked := must(c.AuditText(t.Context(), "", source)), must(c.AuditMarkup(t.Context(), "", client.HTML, source)); plain.Verdict != client.Pass || marked.Verdict != client.Review {
		t.Errorf("as text %s, as HTML %s", plain.Verdict, marked.Verdict)
	}
}
