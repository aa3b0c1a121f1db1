package remote

import (
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
)

// A refusal is an answer with a status other than 200.
type refusal struct {
	status  int
	message string
	unpaid  bool
}

func (e *endpoint) parseRefusal(status int, answer []byte) *refusal {
	var parsed struct {
		Error struct{ Message, Code string }
	}
	_ = json.Unmarshal(answer, &parsed) // a proxy's page has no message, and the status is enough
	r := &refusal{status: status, message: parsed.Error.Message, unpaid: parsed.Error.Code == "insufficient_quota"}
	if status == http.StatusUnauthorized || status == http.StatusForbidden {
		r.message = "check the API key" // the endpoint's own words quote a part of it
	} else if e.APIKey != "" {
		r.message = strings.ReplaceAll(r.message, e.APIKey, "[key]")
	}
	return r
}

func (r *refusal) Error() string {
	status := fmt.Sprintf("%d %s", r.status, http.StatusText(r.status))
	if r.message == "" {
		return status
	}
	return fmt.Sprintf("%s: %.300q", status, r.message)
}

func (r *refusal) passing() bool {
	return r.status >= 500 || r.status == http.StatusRequestTimeout || r.status == http.StatusTooManyRequests && !r.unpaid
}

func (r *refusal) blamesInput() bool {
	return r.status == http.StatusBadRequest || r.status == http.StatusRequestEntityTooLarge || r.status == http.StatusUnprocessableEntity
}
