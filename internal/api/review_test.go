package api_test

import (
	"fmt"
	"testing"

	"github.com/moderation/moderation/pipeline"
)

func TestReviewingThroughTheAPI(t *testing.T) {
	d := start(t)
	for _, author := range []string{"author-1", "author-2", "a/b c"} {
		d.call(202, "POST /v1/items?wait=1m", fmt.Sprintf(`{"author": %q, "body": "doubtful"}`, author))
	}
	first := decode[pipeline.QueuePage](d.call(200, "GET /v1/queue?scene=article&limit=2", ""))
	rest := decode[pipeline.QueuePage](d.call(200, "GET /v1/queue?after="+first.Next, ""))
	if len(first.Entries) != 2 || len(rest.Entries) != 1 || rest.Entries[0].Author != "a/b c" {
		t.Fatalf("pages: %+v, %+v", first, rest)
	}
	d.call(422, "GET /v1/queue?after=x", "")
	if scenes := decode[struct{ Scenes []pipeline.SceneQueue }](d.call(200, "GET /v1/queue/scenes", "")).Scenes; scenes[0].Waiting != 3 {
		t.Errorf("scenes: %+v", scenes)
	}

	c := decode[struct{ Case pipeline.Case }](d.call(200, "POST /v1/queue/claim", "")).Case
	item := "/v1/items/" + c.Item.String()
	if dossier := decode[pipeline.Dossier](d.call(200, "GET "+item+"/dossier", "")); dossier.Case.ID != c.ID || dossier.Copies.Count != 2 {
		t.Errorf("dossier: %+v", dossier)
	}
	d.call(409, "POST "+item+"/report", `{"reader": "reader-1"}`)
	d.call(409, "POST "+item+"/approve", `{"case": "1"}`)
	ruled := decode[pipeline.Ruled](d.call(200, "POST "+item+"/approve?wait=1m", fmt.Sprintf(`{"case": "%s", "copies": true}`, c.ID)))
	if ruled.State != pipeline.Published || ruled.Copies != 2 {
		t.Errorf("ruled: %+v", ruled)
	}
	d.call(422, "POST "+item+"/report", `{"reader": " "}`)
	d.call(204, "POST "+item+"/report", `{"reader": "reader-1"}`)
	seen := decode[pipeline.Dossier](d.call(200, "GET "+item+"/dossier", ""))
	d.call(204, "POST "+item+"/report", `{"reader": "reader-2"}`)
	d.call(409, "POST "+item+"/approve", fmt.Sprintf(`{"stamp": %d}`, seen.Stamp))
	if record := decode[pipeline.AuthorRecord](d.call(200, "GET /v1/authors/record?author=a/b+c", "")); record.Live != 1 {
		t.Errorf("record: %+v", record)
	}
}
