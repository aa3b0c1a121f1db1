//go:build unix

package cli_test

import (
	"archive/zip"
	"bytes"
	"crypto/sha256"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/moderation/moderation/audit"
	"github.com/moderation/moderation/internal/testserver"
	"github.com/moderation/moderation/pipeline"
	"github.com/moderation/moderation/pipeline/embedded"
)

const releases = "testdata/releases"

// A release is what is known of the data that one version of auditd left.
type release struct {
	User, Password           string
	Admin, Producer, Revoked string // tokens
	Waiting                  string // the path of an item in review
	Scheduled, Due           string // likewise: for the year 2200, and for just after the daemon was killed
	Unused                   string // an upload that no item names
	Repeat                   string // a submission with the idempotency key "key"
	Repeated                 pipeline.ID
	Delivered                int64          // an event that the webhook had been sent
	Answers                  map[string]any // by path
}

func TestReleasesStillOpen(t *testing.T) {
	t.Parallel()
	versions, err := os.ReadDir(releases)
	check(t, err)
	for _, version := range versions {
		kept, err := filepath.Abs(filepath.Join(releases, version.Name()))
		check(t, err)
		var r release
		check(t, json.Unmarshal(contentOf(t, filepath.Join(kept, "facts.json")), &r))

		t.Run(version.Name()+"/folder", func(t *testing.T) { r.check(t, unzip(t, kept)) })
		t.Run(version.Name()+"/before cleaning", func(t *testing.T) { r.checkBeforeCleaning(t, unzip(t, kept)) })
		t.Run(version.Name()+"/its backup", func(t *testing.T) {
			home := t.TempDir()
			auditd(t, home, "Restored", "restore", filepath.Join(kept, "backup.tar.zst"))
			r.check(t, home)
		})
		t.Run(version.Name()+"/backed up today", func(t *testing.T) {
			home := unzip(t, kept)
			auditd(t, home, "Wrote", "backup", "b")
			auditd(t, home, "is whole", "restore", "--check", "b")
			auditd(t, home, "not empty", "restore", "b")
			auditd(t, home, "Restored", "restore", "b", "--data", "new")
			r.check(t, home, "AUDITD_DATA=new")
		})
		t.Run(version.Name()+"/moved", func(t *testing.T) {
			home, database, bucket := unzip(t, kept), testserver.MySQL(t).URL, testserver.MinIO(t).URL
			auditd(t, home, "Copied and compared", "move", "--database", database, "--s3", bucket)
			auditd(t, home, "already", "move", "--database", database, "--s3", bucket)
			auditd(t, home, "has been moved", "backup", "b")
			r.check(t, t.TempDir(), "AUDITD_DATABASE="+database, "AUDITD_S3="+bucket)
		})
	}
}

// check starts the daemon on a release's data, and reads and uses all of it.
func (r release) check(t *testing.T, home string, env ...string) {
	delivered := make(chan []byte, 1000)
	hook := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, request *http.Request) {
		body, _ := io.ReadAll(request.Body)
		delivered <- body
	}))
	defer hook.Close()
	p := launch(t, home, append(env, webhookTo(hook.URL)...)...).ready()
	defer p.kill()
	p.token = r.Admin
	p.awaitAnswer("/v1/search?q=秋天", `"hits":[{`)
	for path, then := range r.Answers {
		if err := stillHolds(then, p.answer(path)); err != nil {
			t.Errorf("GET %s: %v", path, err)
		}
	}

	var fresh, due pipeline.Item
	check(t, json.Unmarshal([]byte(p.says("POST /v1/items?wait=30s", `{"author":"ann","body":"pills"}`, `"state":"rejected"`)), &fresh))
	check(t, json.Unmarshal(p.call("GET", r.Due, ""), &due))
	if due.PublishAt.Before(fresh.CreatedAt) { // unless this machine's clock is behind the release
		p.awaitAnswer(r.Due, `"state":"published"`)
	}
	p.says("POST "+r.Scheduled+"/reschedule?wait=30s", `{}`, `"state":"published"`)
	p.says("POST "+r.Waiting+"/approve?wait=30s", `{}`, `"state":"published"`)
	p.says("GET /p/"+filepath.Base(r.Waiting)+".html", "", "请加微信")
	p.says("POST /v1/policy/versions/1/rollback", `{}`, `"version":3`)
	if item, err := p.item("POST", "/v1/items", r.Repeat, "key"); err != nil || item.ID != r.Repeated {
		t.Errorf("an idempotency key gives item %s, want %s: %v", item.ID, r.Repeated, err)
	}
	if !p.signIn(r.User, r.Password) || p.signIn(r.User, "not "+r.Password) {
		t.Error("the user does not sign in with their password alone")
	}
	p.token = r.Producer
	p.says("GET /v1/me", "", `"website"`)
	p.token = r.Revoked
	p.says("GET /v1/me", "", "401")

	select {
	case first := <-delivered:
		var message struct{ Data pipeline.Event }
		if check(t, json.Unmarshal(first, &message)); message.Data.Seq <= r.Delivered {
			t.Errorf("the webhook has lost its place, and is sent %s", first)
		}
	case <-time.After(time.Minute):
		t.Error("the webhook is sent nothing")
	}
}

// checkBeforeCleaning reads what a running daemon deletes once it is old.
func (r release) checkBeforeCleaning(t *testing.T, home string) {
	moderator, err := audit.New(audit.Config{})
	check(t, err)
	node, err := embedded.Open(t.Context(), filepath.Join(home, "auditd-data"), pipeline.Config{Moderator: moderator})
	check(t, err)
	defer node.Close()
	var unused pipeline.ID
	check(t, unused.UnmarshalText([]byte(r.Unused)))
	file, err := node.OpenMedia(t.Context(), unused)
	check(t, err)
	check(t, file.Close())
	if dead, err := node.DeadJobs(t.Context(), pipeline.Cursor{}); err != nil || !strings.Contains(fmt.Sprint(dead), "Missing") {
		t.Errorf("the dead jobs are %v, %v", dead, err)
	}
}

func TestANewerSchemaIsLeftUntouched(t *testing.T) {
	t.Parallel()
	versions, err := os.ReadDir(releases)
	check(t, err)
	home := unzip(t, filepath.Join(releases, versions[0].Name()))
	path := filepath.Join(home, "auditd-data", "auditd.db")
	query := func(statement string) (result string) {
		db, err := sql.Open("sqlite", path)
		check(t, err)
		check(t, errors.Join(db.QueryRow(statement).Scan(&result), db.Close()))
		return result
	}
	for ledger := range strings.SplitSeq(query("SELECT group_concat(name) FROM sqlite_schema WHERE name GLOB '*_migrations'"), ",") {
		query("INSERT INTO " + ledger + " (version_id, is_applied) VALUES (9999, 1) RETURNING id")
		before, want := contentOf(t, path), "the "+strings.TrimSuffix(ledger, "_migrations")+" tables are at version 9999"
		daemon := launch(t, home)
		daemon.await("(" + want + ")")
		_ = daemon.Wait()
		auditd(t, home, want, "backup", "b")
		if _, err := os.Stat(path + "-wal"); err == nil || !bytes.Equal(before, contentOf(t, path)) {
			t.Errorf("with a newer %s, the database was written", ledger)
		}
		query("DELETE FROM " + ledger + " WHERE version_id = 9999 RETURNING id")
	}
}

// stillHolds lets an answer gain fields, and a list entries, but lose or change none.
func stillHolds(then, now any) error {
	switch then := then.(type) {
	case map[string]any:
		fields, _ := now.(map[string]any)
		for name, value := range then {
			if err := stillHolds(value, fields[name]); err != nil {
				return fmt.Errorf("%s: %w", name, err)
			}
		}
	case []any:
		rest, _ := now.([]any)
		for _, value := range then {
			i := slices.IndexFunc(rest, func(entry any) bool { return stillHolds(value, entry) == nil })
			if i < 0 {
				return fmt.Errorf("%v is no longer in %v", value, rest)
			}
			rest = rest[i+1:]
		}
	default:
		if then != now {
			return fmt.Errorf("%v is now %v", then, now)
		}
	}
	return nil
}

// answer is the JSON at a path without the daemon's address, a file's digest, or a refusal's status.
func (p *process) answer(path string) (answer any) {
	text, err := p.send("GET", path, "", "")
	if err != nil {
		status, _, _ := strings.Cut(err.Error(), ":")
		return status
	}
	if json.Unmarshal(bytes.ReplaceAll(text, []byte(p.url), nil), &answer) != nil {
		return fmt.Sprintf("SHA-256 %x", sha256.Sum256(text))
	}
	return answer
}

func (p *process) call(method, path, body string) []byte {
	p.t.Helper()
	text, err := p.send(method, path, body, "")
	if err != nil {
		p.t.Fatalf("%s %s: %v", method, path, err)
	}
	return text
}

func (p *process) signIn(name, password string) bool {
	browser := http.Client{CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
	answer, err := browser.PostForm(p.url+"/console/sign-in", url.Values{"name": {name}, "password": {password}})
	check(p.t, err)
	defer answer.Body.Close()
	return answer.StatusCode == http.StatusSeeOther
}

func webhookTo(address string) []string {
	return []string{"AUDITD_WEBHOOK=" + address, "AUDITD_WEBHOOK_SECRET=whsec_" + strings.Repeat("abcd", 8)}
}

// auditd runs a command, which must print want.
func auditd(t *testing.T, home, want string, args ...string) {
	t.Helper()
	command := exec.Command(os.Args[0], args...)
	command.Dir, command.Env = home, []string{asDaemon + "=1"}
	if output, err := command.CombinedOutput(); !strings.Contains(string(output), want) {
		t.Fatalf("auditd %v: %v: no %q in %s", args, err, want, output)
	}
}

// unzip returns a new folder that has a release's data folder under its default name.
func unzip(t *testing.T, kept string) (home string) {
	folder, err := zip.OpenReader(filepath.Join(kept, "data.zip"))
	check(t, err)
	defer folder.Close()
	home = t.TempDir()
	check(t, os.CopyFS(filepath.Join(home, "auditd-data"), folder))
	return home
}

func contentOf(t *testing.T, path string) []byte {
	content, err := os.ReadFile(path)
	check(t, err)
	return content
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
