//go:build unix

package cli_test

import (
	"net/http"
	"strings"
	"testing"

	"github.com/moderation/moderation/internal/testserver"
	"github.com/moderation/moderation/pipeline"
)

func TestAnAPINodeWaitsForAWorkerNode(t *testing.T) {
	t.Parallel()
	database, redis := testserver.MySQL(t), testserver.Redis(t)
	shared := []string{"AUDITD_DATABASE=" + database.URL, "AUDITD_REDIS=" + redis.URL, "AUDITD_ADMIN_TOKEN=test-token-long-enough", "AUDITD_S3=" + testserver.MinIO(t).URL}
	api := launch(t, t.TempDir(), append(shared, "AUDITD_ROLE=api")...).ready()
	const body = `{"author": "writer", "body": "hello"}`
	first, err := api.item(http.MethodPost, "/v1/items?wait=600ms", body, "k")
	if err != nil {
		t.Fatal(err)
	}
	if item, err := api.item(http.MethodGet, "/v1/items/"+first.ID.String(), "", ""); err != nil || item.State != pipeline.Auditing {
		t.Fatalf("without a worker: %s, %v", item.State, err)
	}
	worker := launch(t, t.TempDir(), append(shared, "AUDITD_ROLE=worker")...).ready()
	if item, err := api.item(http.MethodPost, "/v1/items?wait=1m", body, "k"); err != nil || item.State != pipeline.Published {
		t.Errorf("with a worker: %s, %v", item.State, err)
	}
	if _, err := worker.send(http.MethodPost, "/v1/items", body, "k"); err == nil {
		t.Error("the worker serves the API")
	}

	stranger := launch(t, t.TempDir(), shared[:3]...)
	if err := stranger.Wait(); err == nil || !strings.Contains(stranger.output(), "kept elsewhere") {
		t.Errorf("a node without the bucket: %v: %s", err, stranger.output())
	}

	redis.Stop()
	if text, err := worker.send(http.MethodGet, "/readyz", "", ""); err != nil || !strings.Contains(string(text), `"down":["queue"]`) {
		t.Errorf("without Redis: %s, %v", text, err)
	}
	database.Stop()
	if _, err := api.send(http.MethodGet, "/readyz", "", ""); err == nil || !strings.Contains(err.Error(), "503") {
		t.Errorf("without the database: %v", err)
	}
	if output := api.output() + worker.output(); strings.Contains(output, testserver.MinIOSecret) {
		t.Errorf("the log has the secret:\n%s", output)
	}
}
