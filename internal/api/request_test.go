package api_test

import (
	"strings"
	"testing"

	"github.com/moderation/moderation/pipeline"
)

func TestARefusalNamesThePlaceAndDoesNotRepeatTheRequest(t *testing.T) {
	d, private := start(t), strings.Repeat("private ", 1000)
	for _, c := range []struct {
		status     int
		body, want string
	}{
		{400, `{"body": "` + private + "\",\n\"作者\": oops}", "line 2, column 7: invalid character 'o'"},
		{422, `{"author": "a", "body": "` + private + `", "` + strings.Repeat("k", 9000) + `": 1}`, `"unexpected property","location":"body.kkk`},
		{422, `{"author": "a", "body": "b", "media": [` + strings.Repeat("1,", 999) + `1]}`, "20 of 1000 errors"},
		{400, `{"media": [` + strings.Repeat("1,", 250_000) + `1]}`, "more than 250000 keys and values"},
		{413, `{"author": "a", "body": "` + strings.Repeat(",", pipeline.MaxBodyBytes+1) + `"}`, "body"}, // these commas part no values
	} {
		got := d.call(c.status, "POST /v1/items", c.body).body
		if !strings.Contains(got, c.want) || strings.Contains(got, "private") || len(got) > 2000 {
			t.Errorf("want %s, got %d bytes: %.500s", c.want, len(got), got)
		}
	}
}
