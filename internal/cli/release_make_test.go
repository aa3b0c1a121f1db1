//go:build unix

package cli_test

import (
	"archive/zip"
	"bytes"
	"database/sql"
	"encoding/json"
	"flag"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/hibiken/asynq"

	"github.com/moderation/moderation/internal/testserver"
	"github.com/moderation/moderation/pipeline"
	"github.com/moderation/moderation/pipeline/intake"
)

var newRelease = flag.String("release", "", "write this release's data to "+releases)

// TestMakeRelease drives the real daemon until every table has rows, and keeps
// its folder, a backup and its answers for [TestReleasesStillOpen].
func TestMakeRelease(t *testing.T) {
	if *newRelease == "" {
		t.Skip("it runs with -release VERSION")
	}
	out, home := filepath.Join(releases, *newRelease), t.TempDir()
	if _, err := os.Stat(out); err == nil {
		t.Fatalf("%s exists, and a release's data never changes", out)
	}
	check(t, os.WriteFile(filepath.Join(home, "words.csv"), []byte("word,category,score\n代开发票,fraud,1\ncasino,gambling,1\n加微信,spam,0.6\n"), 0o600))
	check(t, os.WriteFile(filepath.Join(home, "page.html"), []byte(
		`<h1>{{.Title}}</h1>{{.Body}}{{range .Media}}<img src="{{.URL}}">{{end}}{{if eq .Title "unprintable"}}{{.Missing}}{{end}}`), 0o600))
	hook := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {}))
	defer hook.Close()
	redis := testserver.Redis(t)
	m := maker{process: launch(t, home, append(webhookTo(hook.URL), "AUDITD_WORDS=words.csv",
		"AUDITD_TEMPLATE=page.html", "AUDITD_REDIS="+redis.URL, "AUDITD_AUTHOR_RATE=1000", "PATH="+os.Getenv("PATH"))...).ready()}
	m.Admin = m.await(`once: (\S+)\n`)
	m.token = m.Admin
	m.addPeople()
	m.addItems()
	m.addReviews()
	m.changePolicy()
	m.takeDownInBulk()
	m.sendBadTask(redis.Addr)
	m.awaitAnswer("/v1/search?q=秋天", `"hits":[{`)
	m.record()
	m.Due = m.submit(pipeline.Scheduled, `"body":"due while the daemon is down","publish_at":%q`, time.Now().Add(15*time.Second).Format(time.RFC3339))
	time.Sleep(2 * time.Second) // for the roll-ups and the consumers

	backup := filepath.Join(t.TempDir(), "backup")
	auditd(t, home, "Wrote", "backup", backup)
	m.kill() // which leaves SQLite's log, and leases, for later releases to cope with
	var folder bytes.Buffer
	zipped := zip.NewWriter(&folder)
	check(t, zipped.AddFS(os.DirFS(filepath.Join(home, "auditd-data"))))
	check(t, zipped.Close())
	checkEveryTableHasRows(t, filepath.Join(home, "auditd-data", "auditd.db"))

	facts, err := json.MarshalIndent(m.release, "", " ")
	check(t, err)
	check(t, os.MkdirAll(out, 0o755))
	for name, content := range map[string][]byte{"data.zip": folder.Bytes(), "backup.tar.zst": contentOf(t, backup), "facts.json": facts} {
		check(t, os.WriteFile(filepath.Join(out, name), content, 0o644))
	}
}

func checkEveryTableHasRows(t *testing.T, path string) {
	db, err := sql.Open("sqlite", path)
	check(t, err)
	defer db.Close()
	var tables string
	check(t, db.QueryRow("SELECT group_concat(name) FROM sqlite_schema WHERE type = 'table'").Scan(&tables))
	for table := range strings.SplitSeq(tables, ",") {
		var rows int
		if check(t, db.QueryRow("SELECT COUNT(*) FROM "+table).Scan(&rows)); rows == 0 {
			t.Fatalf("the table %s is empty; add the calls that fill it", table)
		}
	}
}

type maker struct {
	*process
	release
	paths []string // whose answers are kept
}

func (m *maker) post(path, body string) (answer struct{ ID, Token json.RawMessage }) {
	m.t.Helper()
	if text := m.call("POST", path, body); len(text) > 0 {
		check(m.t, json.Unmarshal(text, &answer))
	}
	return answer
}

func unquote(value json.RawMessage) string { return strings.Trim(string(value), `"`) }

func (m *maker) keep(paths ...string) { m.paths = append(m.paths, paths...) }

func (m *maker) submit(want pipeline.State, fields string, args ...any) string {
	m.t.Helper()
	item, err := m.item("POST", "/v1/items?wait=1m", `{"author":"作者 ann",`+fmt.Sprintf(fields, args...)+`}`, "")
	if err != nil || item.State != want {
		m.t.Fatalf("%s is %s, want %s: %v", fields, item.State, want, err)
	}
	path := "/v1/items/" + item.ID.String()
	m.keep(path, path+"/history", path+"/revisions/1", "/p/"+item.ID.String()+".html")
	return path
}

func (m *maker) upload(sample string) string {
	return unquote(m.post("/v1/media", string(contentOf(m.t, sample))).ID)
}

func (m *maker) addPeople() {
	m.call("PUT", "/v1/roles/monitor", `{"permissions":["overview"]}`)
	m.User, m.Password = "审核员 Mei", "a password of the fixture"
	m.post("/v1/users", fmt.Sprintf(`{"name":%q,"role":"reviewer","password":%q}`, m.User, m.Password))
	m.signIn(m.User, m.Password)
	m.signIn("nobody", "a wrong password")
	m.Producer = unquote(m.post("/v1/tokens", `{"name":"website","role":"producer"}`).Token)
	m.Revoked = unquote(m.post("/v1/tokens", `{"name":"old","role":"monitor"}`).Token)
	m.call("DELETE", "/v1/tokens/old", "")
	m.keep("/v1/users", "/v1/roles", "/v1/tokens", "/v1/log?limit=500")
}

func (m *maker) addItems() {
	picture, video := m.upload("../demo/samples/hills.jpg"), m.upload("../../testdata/samples/clip.mp4")
	m.Unused = m.upload("../demo/samples/hills.jpg")
	m.post("/v1/media/"+picture+"/link", "")
	article := m.submit(pipeline.Published, `"title":"秋天 🍂","format":"markdown","body":"**山里**的早晨 \\ 'x'","media":[%q],"external_id":"post-1","metadata":{"tags":["a"]}`, picture)
	m.keep("/v1/media/"+picture, "/p/"+filepath.Base(article)+"-"+picture+".jpg", "/v1/items?external_id=post-1")

	blocked := m.submit(pipeline.Rejected, `"media":[%q]`, video)
	item, err := m.item("GET", blocked, "", "")
	check(m.t, err)
	m.keep("/v1/media/"+video, blocked+"/evidence/"+item.Findings[0].Evidence.ID)

	m.submit(pipeline.Approved, `"scene":"comment","body":"well said"`)
	m.submit(pipeline.Draft, `"draft":true,"body":"not yet"`)
	m.submit(pipeline.InReview, `"title":"unprintable"`)
	m.Scheduled = m.submit(pipeline.Scheduled, `"body":"for another century","publish_at":"2200-01-01T00:00:00Z"`)
	m.call("PUT", m.submit(pipeline.Published, `"body":"first words"`)+"?wait=1m", `{"body":"second words"}`)
	m.post(m.submit(pipeline.Published, `"body":"regretted"`)+"/takedown?wait=1m", `{"reason":"违规"}`)
	m.call("DELETE", m.submit(pipeline.Published, `"body":"erased"`), "")

	m.Repeat = `{"author":"bob","body":"sent twice"}`
	item, err = m.item("POST", "/v1/items?wait=1m", m.Repeat, "key")
	check(m.t, err)
	m.Repeated = item.ID
	m.keep("/v1/events?limit=500", "/v1/search?q=秋天")
}

func (m *maker) addReviews() {
	m.Waiting = m.submit(pipeline.InReview, `"body":"请加微信"`)
	m.post(m.submit(pipeline.InReview, `"body":"加微信 one"`)+"/approve?wait=1m", `{"reason":"harmless"}`)
	m.post(m.submit(pipeline.InReview, `"body":"加微信 two"`)+"/skip", "")
	m.post(m.submit(pipeline.InReview, `"body":"加微信 three"`)+"/claim", "")
	m.post(m.submit(pipeline.InReview, `"body":"加微信 four"`)+"/escalate", `{"reason":"unsure"}`)
	m.post(m.submit(pipeline.Rejected, `"body":"代*开*发*票"`)+"/appeal", `{"reason":"a quotation"}`)
	reported := m.submit(pipeline.Published, `"body":"disliked"`)
	m.post(reported+"/report", `{"reader":"r1","reason":"rude"}`)
	m.keep("/v1/cases", reported+"/dossier")
}

func (m *maker) changePolicy() {
	m.submit(pipeline.Published, `"body":"cheap pills"`)
	m.call("PATCH", "/v1/policy/draft/lists/words/drugs", `{"add":[{"text":"pills"}]}`)
	backtest := "/v1/backtests/" + unquote(m.post("/v1/backtests", `{}`).ID)
	m.awaitAnswer(backtest, `"state":"done"`)
	m.post("/v1/policy/draft/publish", `{"revision":2,"note":"no pills"}`)
	m.awaitAnswer("/v1/rescans/2/hits", "taken_down")
	m.call("PATCH", "/v1/policy/draft/lists/words/drugs", `{"add":[{"text":"unpublished"}]}`)
	m.call("PUT", "/v1/takedown-cap", `{"daily":7}`)
	m.keep(backtest, "/v1/policy/versions", "/v1/policy/export", "/v1/policy/export?version=1", "/v1/policy/export?version=draft",
		"/v1/rescans/2", "/v1/rescans/2/hits", "/v1/takedown-cap")
}

func (m *maker) takeDownInBulk() {
	m.submit(pipeline.Published, `"body":"a wave of zebras"`)
	bulk := "/v1/takedowns/" + unquote(m.post("/v1/takedowns", `{"word":"zebras"}`).ID)
	m.awaitAnswer(bulk, `"state":"ready"`)
	var preview struct{ Version int }
	check(m.t, json.Unmarshal(m.call("GET", bulk, ""), &preview))
	m.post(bulk+"/confirm", fmt.Sprintf(`{"version":%d}`, preview.Version))
	m.awaitAnswer(bulk, `"state":"done"`)
	m.keep(bulk, bulk+"/items")
}

func (m *maker) sendBadTask(redis string) {
	client := asynq.NewClient(asynq.RedisClientOpt{Addr: redis})
	defer client.Close()
	_, err := client.Enqueue(asynq.NewTask(intake.TaskType, []byte("\xff\x00 not JSON")), asynq.Queue(intake.Queue))
	check(m.t, err)
	m.awaitAnswer("/v1/refused-tasks", "task_id")
	m.keep("/v1/refused-tasks")
}

// ageing are the fields that time or later items change.
var ageing = []string{"escalated", "claimed_by", "claimed_until", "weight", "used", "obstacle", "next", "record"}

func (m *maker) record() {
	time.Sleep(5 * time.Second) // for the re-scan of media
	var feed struct{ Next int64 }
	check(m.t, json.Unmarshal(m.call("GET", "/v1/events?limit=500", ""), &feed))
	m.Delivered, m.Answers = feed.Next, map[string]any{}
	for _, path := range m.paths {
		m.Answers[path] = withoutAgeing(m.answer(path))
	}
}

func withoutAgeing(answer any) any {
	switch answer := answer.(type) {
	case map[string]any:
		for _, field := range ageing {
			delete(answer, field)
		}
		for _, value := range answer {
			withoutAgeing(value)
		}
	case []any:
		for _, value := range answer {
			withoutAgeing(value)
		}
	}
	return answer
}
