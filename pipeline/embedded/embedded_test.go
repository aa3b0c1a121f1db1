package embedded_test

import (
	"errors"
	"html/template"
	"path/filepath"
	"strings"
	"testing"

	"github.com/moderation/moderation/audit"
	"github.com/moderation/moderation/pipeline"
	"github.com/moderation/moderation/pipeline/embedded"
)

func TestOpenRefusesWhatWouldDoHarm(t *testing.T) {
	moderator, err := audit.New(audit.Config{})
	if err != nil {
		t.Fatal(err)
	}
	folder, config := filepath.Join(t.TempDir(), "数据 #1?"), pipeline.Config{Moderator: moderator}

	faulty := config
	faulty.Template = template.Must(template.New("page").Parse("{{.Tittle}}"))
	if _, err := embedded.Open(t.Context(), folder, faulty); err == nil || !strings.Contains(err.Error(), "Tittle") {
		t.Errorf("a faulty template: %v", err)
	}

	node, err := embedded.Open(t.Context(), folder, config)
	if err != nil {
		t.Fatal(err)
	}
	if _, err := embedded.Open(t.Context(), folder, config); !errors.Is(err, embedded.ErrInUse) {
		t.Errorf("a second process: %v", err)
	}

	_, err = node.DB.Exec("INSERT INTO pipeline_migrations (version_id, is_applied) VALUES (9999, 1)")
	if err := errors.Join(err, node.Close()); err != nil {
		t.Fatal(err)
	}
	if _, err := embedded.Open(t.Context(), folder, config); err == nil || !strings.Contains(err.Error(), "upgrade") {
		t.Errorf("data from a later version: %v", err)
	}
}
