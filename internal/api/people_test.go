package api_test

import (
	"net/http"
	"net/url"
	"strings"
	"testing"

	"github.com/moderation/moderation/internal/auth"
	"github.com/moderation/moderation/pipeline"
)

func TestPeopleAndTheirDeeds(t *testing.T) {
	d := start(t)
	name := url.PathEscape("一组/夜班 ?")
	d.call(http.StatusCreated, "POST /v1/users", `{"name": "一组/夜班 ?", "role": "reviewer", "password": "a long password"}`)
	d.call(http.StatusUnprocessableEntity, "POST /v1/users", `{"name": "b", "role": "reviewer", "password": "short"}`)
	d.call(http.StatusOK, "PUT /v1/roles/night", `{"permissions": ["review"]}`)
	d.call(http.StatusOK, "PATCH /v1/users/"+name, `{"role": "night", "disabled": true}`)
	d.call(http.StatusNotFound, "PATCH /v1/users/admin", `{"role": "night"}`)
	d.call(http.StatusConflict, "DELETE /v1/roles/night", "")
	if users := d.call(http.StatusOK, "GET /v1/users", "").body; !strings.Contains(users, `"role":"night","disabled":true`) || strings.Contains(users, "argon") {
		t.Errorf("got %s", users)
	}

	robot := "Authorization: Bearer " + decode[auth.NewToken](d.call(http.StatusCreated, "POST /v1/tokens", `{"name": "robot", "role": "night"}`)).Secret
	id := decode[pipeline.Item](d.call(http.StatusAccepted, "POST /v1/items?wait=1m", `{"author": "a", "body": "doubtful"}`)).ID.String()
	d.call(http.StatusForbidden, "POST /v1/items/"+id+"/takedown", `{"reason": "spam"}`, robot)
	d.call(http.StatusOK, "POST /v1/items/"+id+"/approve", `{"revision": 1}`, robot)
	d.call(http.StatusNoContent, "DELETE /v1/tokens/robot", "")
	d.call(http.StatusUnauthorized, "GET /v1/me", "", robot)

	var deeds []string
	for _, a := range decode[auth.LogPage](d.call(http.StatusOK, "GET /v1/log?actor=admin", "")).Actions {
		deeds = append(deeds, a.What)
	}
	if got := strings.Join(deeds, " "); got != "revoke-token add-token change-user set-role add-user" {
		t.Errorf("got %s", got)
	}
	file := d.call(http.StatusOK, "GET /v1/log.csv?target=items/"+id, "").body
	if strings.Count(file, "\n") != 2 || !strings.HasSuffix(file, ",robot,approve-item,items/"+id+",\n") {
		t.Errorf("got %s", file)
	}
}
