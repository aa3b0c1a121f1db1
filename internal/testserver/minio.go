package testserver

import (
	"context"
	"crypto/rand"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/minio/minio-go/v7"
	"github.com/minio/minio-go/v7/pkg/credentials"
)

// The credentials of every [MinIO] server.
const (
	MinIOKey    = "tester"
	MinIOSecret = "not-a-real-secret"
)

// MinIO starts an object store. Its URL names an empty bucket.
func MinIO(t testing.TB) *Server {
	t.Helper()
	path, s := program(t, "minio"), newServer(t)
	s.command = func() *exec.Cmd {
		cmd := exec.Command(path, "server", filepath.Join(s.dir, "data"), "--address", s.Addr, "--certs-dir", filepath.Join(s.dir, "certs"))
		cmd.Env = append(os.Environ(), "MINIO_UPDATE=off", "MINIO_BROWSER=off", "MINIO_CALLHOME_ENABLE=off",
			"MINIO_ROOT_USER="+MinIOKey, "MINIO_ROOT_PASSWORD="+MinIOSecret)
		return cmd
	}
	s.ready = func() bool { return s.answers("/minio/health/cluster") }
	s.Start(t)
	s.URL = s.NewBucket(t)
	return s
}

// NewBucket returns the URL of another empty bucket on a [MinIO] server.
func (s *Server) NewBucket(t testing.TB) string {
	t.Helper()
	client, err := minio.New(s.Addr, &minio.Options{Creds: credentials.NewStaticV4(MinIOKey, MinIOSecret, "")})
	check(t, err)
	name := strings.ToLower(rand.Text())
	check(t, client.MakeBucket(context.Background(), name, minio.MakeBucketOptions{}))
	return "http://" + MinIOKey + ":" + MinIOSecret + "@" + s.Addr + "/" + name
}
