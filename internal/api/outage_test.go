package api_test

import (
	"net/http"
	"strings"
	"testing"

	"github.com/moderation/moderation/internal/api"
	"github.com/moderation/moderation/internal/testserver"
	"github.com/moderation/moderation/pipeline"
	"github.com/moderation/moderation/pipeline/mysqldb"
	"github.com/moderation/moderation/pipeline/objects"
)

func TestAnOutageIsA503ThatNamesNoServer(t *testing.T) {
	t.Parallel()
	database, store := testserver.MySQL(t), testserver.MinIO(t)
	d := startWith(t, pipeline.Config{
		DB: must(mysqldb.Open(t.Context(), database.URL)), Objects: must(objects.OpenS3(t.Context(), store.URL)),
	}, api.Services{})
	const post = `{"author": "writer", "body": "hello"}`
	item := decode[pipeline.Item](d.call(http.StatusAccepted, "POST /v1/items?wait=1m", post))
	unavailable := func(request, body string) {
		if answer := d.call(http.StatusServiceUnavailable, request, body); strings.Contains(answer.body, "127.0.0.1") {
			t.Errorf("%s: %s", request, answer.body)
		}
	}

	store.Stop()
	unavailable("GET "+item.URL, "")

	database.Stop()
	for _, path := range []string{item.URL, "/v1/items/" + item.ID.String(), "/v1/items", "/v1/events", "/readyz"} {
		unavailable("GET "+path, "")
	}
	unavailable("POST /v1/items", post)
}
