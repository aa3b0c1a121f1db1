package config

import (
	"cmp"
	"fmt"
	"os"
	"time"

	"github.com/moderation/moderation/audit/remote"
)

// remoteKeyVariable lets the key stay out of the file.
const remoteKeyVariable = "AUDITD_REMOTE_API_KEY"

type remoteTable struct {
	URL     string `toml:"url"`
	APIKey  string `toml:"api_key"`
	Model   string `toml:"model"`
	Timeout string `toml:"timeout"`
	Images  *bool  `toml:"images"`
}

func (t *remoteTable) config() (*remote.Config, error) {
	c := &remote.Config{
		URL: t.URL, APIKey: cmp.Or(os.Getenv(remoteKeyVariable), t.APIKey), Model: t.Model,
		TextOnly: t.Images != nil && !*t.Images,
	}
	if t.Timeout != "" {
		var err error
		if c.Timeout, err = time.ParseDuration(t.Timeout); err != nil || c.Timeout <= 0 {
			return nil, fmt.Errorf(`remote: timeout %q is not a time such as "10s"`, t.Timeout)
		}
	}
	return c, nil
}
