package console_test

import (
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/moderation/moderation/internal/auth"
)

// withToken sends "METHOD PATH" to the API, and returns the status and the body.
func (s *site) withToken(token, request, body string) (int, string) {
	s.Helper()
	method, path, _ := strings.Cut(request, " ")
	r := must(http.NewRequestWithContext(s.Context(), method, s.url+path, strings.NewReader(body)))
	r.Header.Set("Authorization", "Bearer "+token)
	response, err := http.DefaultClient.Do(r)
	if err != nil {
		s.Fatal(err)
	}
	defer response.Body.Close()
	return response.StatusCode, string(must(io.ReadAll(response.Body)))
}

// send fills in the named fields of a form, and presses its button.
func (b *browser) send(form string, namesAndValues ...string) {
	b.Helper()
	for i := 0; i < len(namesAndValues); i += 2 {
		b.fill(fmt.Sprintf("%s [name=%s]", form, namesAndValues[i]), namesAndValues[i+1])
	}
	b.follow(form + " button")
}

func TestPeopleFromTheFirstStart(t *testing.T) {
	s := startSite(t)
	if !strings.Contains(s.output(), "Open "+s.url+"/console/ and give the admin token") {
		t.Error("the first start does not say how to sign in")
	}
	b := s.stranger()
	b.open("/console/users")
	b.inspect("first-user")
	b.send(".door", "token", "a guess", "name", "owner", "password", password, "again", password)
	b.sees("That is not the admin token.")
	b.send(".door", "token", adminToken, "password", password, "again", password)
	b.until(`location.pathname === "/console/users" && !/session|browser/.test(document.cookie)`)

	b.send("#add", "name", "Owner", "password", password)
	b.sees(`has, or had, the name "owner"`)
	b.send("#add", "name", hostile, "password", password)
	b.send("#add", "name", "审核一组", "role", "lead", "password", password)
	b.inspect("users")
	b.open("/console/users?user=owner")
	b.send("#state")
	b.sees("owner is the last administrator")

	b.open("/console/roles")
	b.fill("th [name=name]", hostile)
	b.click(`[form=role-new][value="log.read"]`)
	b.follow("#role-new button")
	b.inspect("roles")
	role := strings.ToLower(hostile)
	b.open("/console/users?user=" + url.QueryEscape(hostile))
	b.send("#role", "role", role)
	b.open("/console/users?user=" + url.QueryEscape(hostile))
	b.inspect("user")
	b.send("#password", "password", "the second password")

	b.open("/console/tokens")
	b.send("#add", "name", "site "+hostile)
	b.examine("token-made")
	token := evaluate[string](b, `document.querySelector(".secret").textContent`)
	if status, me := s.withToken(token, "GET /v1/me", ""); status != http.StatusOK || !strings.Contains(me, `"role":"producer"`) {
		t.Errorf("the new token: %d %s", status, me)
	}
	b.follow("button[value^=site]")
	b.inspect("tokens")
	if status, _ := s.withToken(token, "GET /v1/me", ""); status != http.StatusUnauthorized {
		t.Errorf("the revoked token: %d", status)
	}

	b.follow(".me button")
	b.sees("You have signed out.")
	b.inspect("sign-in")
	b.send(".door", "name", hostile, "password", password)
	b.sees("The name or the password is wrong.")
	b.examine("sign-in-refused")
	b.send(".door", "password", "the second password")
	b.until(`location.pathname === "/console/log"`) // all that the role may see
	b.sees("Revoked a token", "reviewer → "+role, "Was refused a sign-in")
	b.inspect("log")
	if file := evaluate[string](b, `{ const get = new XMLHttpRequest(); get.open("GET", document.querySelector("[download]").href, false); get.send(); get.responseText }`); !strings.Contains(file, ",admin,add-user,owner,administrator") {
		t.Errorf("the export: %s", file)
	}

	b.open("/console/account")
	b.inspect("account")
	b.send("main form", "present", "the second password", "password", "the third password", "again", "the third password")
	b.sees("Your password is changed.")
	call[auth.Account](s, "PATCH /v1/users/"+url.PathEscape(hostile), []byte(`{"disabled": true}`))
	b.open("/console/account")
	for range 6 {
		b.send(".door", "name", "owner", "password", "a wrong guess")
	}
	b.sees("Too many wrong passwords. Try again in ")

	// The operator recovers the account.
	reset := exec.Command(os.Args[0], "users", "reset", "owner", "--server", s.url)
	reset.Env = append(os.Environ(), asDaemon+"=1", "AUDITD_ADMIN_TOKEN="+adminToken)
	output, err := reset.CombinedOutput()
	_, recovered, found := strings.Cut(strings.TrimSpace(string(output)), "this once: ")
	if err != nil || !found {
		t.Fatalf("%v: %s", err, output)
	}
	b.send(".door", "password", recovered, "next", "//elsewhere.invalid/")
	b.until(fmt.Sprintf(`location.href === "%s/console/" && document.querySelector(".me bdi").textContent === "owner"`, s.url))
}
