//go:build linux

package system

import (
	"cmp"
	"context"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

const secret = "hunter2"

func expectNoSecret(t *testing.T, text string) {
	t.Helper()
	if strings.Contains(text, secret) {
		t.Errorf("the secret is in:\n%s", text)
	}
}

// refusing is a server that turns down every client, in whatever protocol.
func refusing(t *testing.T) (addr string) {
	server := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusForbidden) }))
	server.Config.ReadTimeout = 100 * time.Millisecond
	server.Start()
	t.Cleanup(server.Close)
	return server.Listener.Addr().String()
}

func TestNoSecretInAFailedStart(t *testing.T) {
	path, err := binary()
	check(t, err)
	host := refusing(t)
	// USER:PASSWORD begins like the server's address, so that a parser can take it for that.
	login := func(separator string) string { return host + separator + secret + "@" + host }

	type start struct{ args, config string }
	starts := []start{
		{args: "--database mysql://" + login("") + "/db"},
		{args: "--database mysql://" + host + "/db?password=" + secret},
		{args: "--database " + strings.Replace(login(""), "@", "@tcp(", 1) + ")/db"},
		{args: "--redis redis://" + login("")},
		{args: "--redis redis-cluster://" + login("")},
		{args: "--redis redis-sentinel://" + login("") + "?master=m&sentinel_password=" + secret},
		{args: "--s3 http://" + login("") + "/bucket"},
		{args: "--kafka " + login("")},
		{args: "--kafka-password " + secret},
		{args: "--public-url http://" + login("")},
		{args: "--media-bucket http://" + host + "/bucket --media-url http://" + login("")},
		{args: "--webhook http://" + login("") + " --webhook-secret " + secret},
		{args: "--admin-token " + secret + "é"},
		{args: "--admin-token " + secret + " --public-url https://example.com"},
		{args: "--databse=mysql://" + login("") + "/db"},
		{args: "mysql://" + login("") + "/db"},
		{args: "--admin-token -" + secret},
		{args: "--webhook-secret first " + secret},
		{config: `database = mysql://` + login("") + `/db`},
		{config: `admin_token = "` + secret},
		{config: `admin_tokn = "` + secret + `"`},
		{config: "[remote]\nurl = 'ftp://" + login("") + "'"},
	}
	for flag, scheme := range map[string]string{"database": "mysql", "redis": "redis", "s3": "http", "media-bucket": "http", "search": "http"} {
		for _, separator := range []string{"/", "?", "#", "%"} {
			starts = append(starts, start{args: "--" + flag + " " + scheme + "://" + login(separator) + "/0"})
		}
		starts = append(starts, start{args: "--" + flag + " " + login("")})
	}
	for _, separator := range []string{"/", "?", "#", "%"} {
		starts = append(starts, start{args: "--webhook-secret " + strings.Repeat("A", 32) + " --webhook http://" + login(separator)})
	}
	for _, s := range starts {
		t.Run(strings.ReplaceAll(cmp.Or(s.args, s.config), host, "HOST"), func(t *testing.T) {
			t.Parallel()
			ctx, cancel := context.WithTimeout(t.Context(), 20*time.Second)
			defer cancel()
			daemon := exec.CommandContext(ctx, path, strings.Fields("serve --listen 127.0.0.1:0 --log-level debug --config site.toml "+s.args)...)
			daemon.Dir = t.TempDir()
			check(t, os.WriteFile(filepath.Join(daemon.Dir, "site.toml"), []byte(s.config), 0o600))
			output, _ := daemon.CombinedOutput()
			if expectNoSecret(t, string(output)); daemon.ProcessState.ExitCode() != 2 {
				t.Errorf("it ended with %s:\n%s", daemon.ProcessState, output)
			}
		})
	}
}

func TestNoSecretWhileServersRefuse(t *testing.T) {
	host := refusing(t)
	login := "http://user:" + secret + "@" + host
	n := serve(t, "--log-level", "debug", "--search", login, "--media-bucket", login+"/bucket",
		"--webhook", login+"/"+secret+"?key="+secret, "--webhook", "tls=https://"+host+"/"+secret, "--webhook-secret", strings.Repeat(secret, 8),
		"--kafka", host, "--kafka-user", "user", "--kafka-password", secret)
	check(t, n.call(request{path: "/v1/items", body: submission(1, "")}, nil))
	for _, r := range []request{{path: "/v1/search?q=a"}, {path: "/v1/items", body: submission(2, `, "media_from": ["a.png"]`)}} {
		err := n.call(r, nil)
		if err == nil {
			t.Fatalf("%s succeeded", r.path)
		}
		expectNoSecret(t, err.Error())
	}
	var consumers string
	await(t, time.Minute, "three consumers to fail", func() bool {
		check(t, n.call(request{path: "/v1/consumers"}, &consumers))
		return strings.Count(consumers, `"error"`) == 3
	})
	log, err := os.ReadFile(filepath.Join(n.dir, "log"))
	check(t, err)
	expectNoSecret(t, consumers+strings.ReplaceAll(string(log), token, secret))
}
