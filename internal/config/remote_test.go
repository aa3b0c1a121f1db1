package config_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/moderation/moderation/audit/remote"
	"github.com/moderation/moderation/internal/config"
)

func load(t *testing.T, text string) (*config.File, error) {
	path := filepath.Join(t.TempDir(), "auditd.toml")
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return config.Load(path, nil)
}

func TestRemote(t *testing.T) {
	t.Setenv("AUDITD_REMOTE_API_KEY", "from the variable")
	if file, err := load(t, ""); err != nil || file.Remote != nil {
		t.Errorf("without the table: %+v, %v", file, err)
	}
	want := remote.Config{URL: "https://host/v1", APIKey: "from the variable", Timeout: 3 * time.Second, TextOnly: true}
	file, err := load(t, "\ufeff[remote]\r\nurl = 'https://host/v1'\r\napi_key = 'k'\r\ntimeout = '3s'\r\nimages = false\r\n")
	if err != nil || *file.Remote != want {
		t.Errorf("%+v, %v", file, err)
	}
	for line, want := range map[string]string{
		"timeout = 10":     "has a unit",
		"timeout = '0s'":   "not a time",
		"key = 'secret'":   "[remote] has url",
		"api_key = secret": "line 2",
	} {
		if _, err := load(t, "[remote]\n"+line); err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "secret") {
			t.Errorf("%s: %v", line, err)
		}
	}
}
