package testserver

import (
	"slices"
	"sync"
	"testing"
)

// Shared starts MariaDB and MinIO once for all of a package's tests, which must
// not stop them. The zero value is ready; call Close from TestMain.
type Shared struct {
	mu           sync.Mutex
	mysql, minio *Server
	cleanups     []func()
}

// Database returns the URL of an empty database.
func (s *Shared) Database(t testing.TB) string { return s.server(t, &s.mysql, MySQL).NewDatabase(t) }

// Bucket returns the URL of an empty bucket.
func (s *Shared) Bucket(t testing.TB) string { return s.server(t, &s.minio, MinIO).NewBucket(t) }

// Close stops the servers.
func (s *Shared) Close() {
	for _, cleanup := range slices.Backward(s.cleanups) {
		cleanup()
	}
}

func (s *Shared) server(t testing.TB, server **Server, start func(testing.TB) *Server) *Server {
	s.mu.Lock()
	defer s.mu.Unlock()
	if *server == nil {
		*server = start(outliving{t, s})
	}
	return *server
}

// outliving puts off a test's cleanups until Close.
type outliving struct {
	testing.TB
	shared *Shared
}

func (o outliving) Cleanup(f func()) { o.shared.cleanups = append(o.shared.cleanups, f) }
