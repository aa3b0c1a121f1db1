package ocr

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"errors"
	"fmt"
	"hash/crc32"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/moderation/moderation/ocr/internal/npm"
)

// smallPackage returns a package with one pinned file, and its archive.
func smallPackage(t *testing.T) ([]pinnedPackage, []byte) {
	t.Helper()
	content := []byte("weights")
	var archive bytes.Buffer
	zipper := gzip.NewWriter(&archive)
	members := tar.NewWriter(zipper)
	for _, name := range []string{"package/other", "package/model"} {
		err := members.WriteHeader(&tar.Header{Name: name, Size: int64(len(content))})
		if _, failed := members.Write(content); err != nil || failed != nil {
			t.Fatal(err, failed)
		}
	}
	if err := errors.Join(members.Close(), zipper.Close()); err != nil {
		t.Fatal(err)
	}
	return []pinnedPackage{{
		npm.Package{Name: "@scope/models", Version: "1.0.0"},
		int64(archive.Len()), fmt.Sprintf("%x", sha256.Sum256(archive.Bytes())),
		[]pinnedFile{{detectorFile, "package/model", crc32.ChecksumIEEE(content)}},
	}}, archive.Bytes()
}

// useRegistry starts a registry and returns its count of requests.
func useRegistry(t *testing.T, status int, archive []byte) *atomic.Int32 {
	var requests atomic.Int32
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		requests.Add(1)
		w.WriteHeader(status)
		_, _ = w.Write(archive)
	}))
	t.Cleanup(server.Close)
	t.Setenv("npm_config_@scope:registry", server.URL)
	return &requests
}

func TestInstallDownloadsOnceAndMends(t *testing.T) {
	packages, archive := smallPackage(t)
	requests := useRegistry(t, http.StatusOK, archive)
	folder := filepath.Join(t.TempDir(), "new", "ppocr")
	install := func() {
		if err := errors.Join(InstallConfig{}.install(t.Context(), folder, packages), checkInstallation(folder, packages)); err != nil {
			t.Error(err)
		}
	}
	var installers sync.WaitGroup
	for range 4 {
		installers.Go(install)
	}
	installers.Wait()
	if files, _ := os.ReadDir(folder); requests.Load() != 1 || len(files) != 1 {
		t.Errorf("%d downloads gave %v; want one, and one file", requests.Load(), files)
	}

	if err := os.WriteFile(filepath.Join(folder, detectorFile), []byte("weighty"), 0o600); err != nil {
		t.Fatal(err)
	}
	if err := checkInstallation(folder, packages); err == nil || !strings.Contains(err.Error(), "auditd ocr install --ocr-dir") {
		t.Errorf("a damaged file: %v; want the command that mends it", err)
	}
	install()
}

func TestAFailedInstallLeavesNothing(t *testing.T) {
	packages, archive := smallPackage(t)
	for name, c := range map[string]struct {
		status  int
		archive []byte
		want    string
	}{
		"absent":     {http.StatusNotFound, nil, "404 Not Found"},
		"cut short":  {http.StatusOK, archive[:len(archive)-1], "checksum"},
		"lengthened": {http.StatusOK, append(bytes.Clone(archive), 0), "checksum"},
		"a web page": {http.StatusOK, []byte("<html>Sign in</html>"), "checksum"},
	} {
		t.Run(name, func(t *testing.T) {
			useRegistry(t, c.status, c.archive)
			folder := filepath.Join(t.TempDir(), "ppocr")
			if err := (InstallConfig{}).install(t.Context(), folder, packages); err == nil || !strings.Contains(err.Error(), c.want) {
				t.Errorf("error = %v; want one with %q", err, c.want)
			}
			if isPresent(folder) || isPresent(folder+".partial") {
				t.Error("a folder was left behind")
			}
		})
	}
}

func TestInstallFromLocalFiles(t *testing.T) {
	packages, archive := smallPackage(t)
	requests := useRegistry(t, http.StatusOK, archive)
	for _, c := range []struct{ saved, given, wantError string }{
		{"scope-models-1.0.0.tgz", ".", ""},
		{"models-1.0.0.tgz", ".", ""},
		{"models (1).tgz", "models (1).tgz", ""},
		{"other.tgz", ".", "npm pack @scope/models@1.0.0"},
	} {
		downloads, folder := t.TempDir(), filepath.Join(t.TempDir(), "ppocr")
		if err := os.WriteFile(filepath.Join(downloads, c.saved), archive, 0o600); err != nil {
			t.Fatal(err)
		}
		err := InstallConfig{From: []string{filepath.Join(downloads, c.given)}}.install(t.Context(), folder, packages)
		if installed := checkInstallation(folder, packages) == nil; installed != (c.wantError == "") || !strings.Contains(fmt.Sprint(err), c.wantError) {
			t.Errorf("%+v: installed = %v, error = %v", c, installed, err)
		}
	}
	if requests.Load() > 0 {
		t.Error("the registry was asked")
	}
}
