//go:build linux

package system

import (
	"net/url"
	"strings"
	"testing"

	"github.com/minio/minio-go/v7"
	"github.com/minio/minio-go/v7/pkg/credentials"

	"github.com/moderation/moderation/internal/testserver"
)

// servers are what the nodes of a cluster share.
type servers struct {
	mysql, redis, minio *testserver.Server
	s3                  *minio.Client
	bucket              string
}

func startServers(tb testing.TB) *servers {
	s := &servers{mysql: testserver.MySQL(tb), redis: testserver.Redis(tb), minio: testserver.MinIO(tb)}
	address, err := url.Parse(s.minio.URL)
	check(tb, err)
	s.bucket = strings.TrimPrefix(address.Path, "/")
	s.s3, err = minio.New(s.minio.Addr, &minio.Options{Creds: credentials.NewStaticV4(testserver.MinIOKey, testserver.MinIOSecret, "")})
	check(tb, err)
	return s
}

func (s *servers) flags() []string {
	return []string{"--database", s.mysql.URL, "--redis", s.redis.URL, "--s3", s.minio.URL}
}
