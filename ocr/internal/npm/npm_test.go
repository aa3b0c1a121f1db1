package npm

import (
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestDownloadFollowsNpmsSettings(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_, _ = io.WriteString(w, strings.TrimSuffix(r.URL.Path, "/@scope/models/-/models-1.0.0.tgz")+r.Header.Get("Authorization"))
	}))
	defer server.Close()
	for _, entry := range os.Environ() {
		if name, _, _ := strings.Cut(entry, "="); strings.HasPrefix(strings.ToLower(name), "npm_config_") {
			t.Setenv(name, "")
		}
	}
	t.Setenv("SECRET", "s3")
	locate := strings.NewReplacer("URL", server.URL, "HOST", server.Listener.Addr().String())

	for name, c := range map[string]struct{ env, project, user, want string }{
		"machine":          {want: "/machine"},
		"user":             {user: "registry=URL/user/", want: "/user"},
		"no path":          {user: "registry=URL", want: ""},
		"project":          {project: "registry=URL/project", user: "registry=URL/user", want: "/project"},
		"environment":      {env: "URL/env", project: "registry=URL/project", want: "/env"},
		"scope":            {env: "URL/env", user: "@scope:registry=URL/scope\n@other:registry=URL/other", want: "/scope"},
		"saved in Notepad": {user: "\ufeff; mirror\r\nfund\r\nregistry = \"URL/user\"\r\n# registry=URL/old\r\n", want: "/user"},
		"token":            {user: "registry=URL/a/b\n//HOST/a/:_authToken=${SECRET}", want: "/a/bBearer s3"},
		"another's token":  {user: "registry=URL/a\n//HOST/b/:_authToken=x\n//other.test/:_authToken=y", want: "/a"},
	} {
		t.Run(name, func(t *testing.T) {
			folder := t.TempDir()
			t.Chdir(folder)
			for file, text := range map[string]string{"package.json": "{}", ".npmrc": c.project, "user": c.user, "machine": "registry=URL/machine"} {
				if err := os.WriteFile(file, []byte(locate.Replace(text)), 0o600); err != nil {
					t.Fatal(err)
				}
			}
			t.Setenv("NPM_CONFIG_REGISTRY", locate.Replace(c.env))
			t.Setenv("npm_config_userconfig", filepath.Join(folder, "user"))
			t.Setenv("npm_config_globalconfig", filepath.Join(folder, "machine"))
			archive, _, err := Download(t.Context(), Package{"@scope/models", "1.0.0"})
			if err != nil {
				t.Fatal(err)
			}
			defer archive.Close()
			if got, err := io.ReadAll(archive); err != nil || string(got) != c.want {
				t.Errorf("the server saw %q, %v; want %q", got, err, c.want)
			}
		})
	}
}
