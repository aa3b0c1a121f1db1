package bench

import (
	"log"
	"os"
	"path/filepath"
	"testing"
)

// buildDir holds the command for all benchmarks of a run: linking it takes longer than most of them.
var buildDir string

func TestMain(m *testing.M) {
	var err error
	if buildDir, err = os.MkdirTemp("", "auditd-bench"); err != nil {
		log.Fatal(err)
	}
	defer func() { _ = os.RemoveAll(buildDir) }()
	m.Run()
}

// program returns the path of the command to measure, and builds it at first need.
func program(b *testing.B) string {
	if *auditd == "" {
		path := filepath.Join(buildDir, "auditd")
		execute(b, "go", "build", "-C", "..", "-o", path, "./cmd/auditd")
		*auditd = path
	}
	return *auditd
}
