package testserver

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"
)

// Redis starts a server that saves nothing, so Stop and Start wipe it.
func Redis(t testing.TB) *Server {
	t.Helper()
	return startRedis(t, "")
}

func startRedis(t testing.TB, settings string, args ...string) *Server {
	t.Helper()
	path, s := program(t, "redis-server"), newServer(t)
	config := filepath.Join(s.dir, "redis.conf")
	check(t, os.WriteFile(config, fmt.Appendf(nil, "port %s\nbind 127.0.0.1\ndir %q\n%s\n", s.port(), s.dir, settings), 0o600))
	if len(args) == 0 {
		args = []string{"--save", "", "--repl-diskless-sync-delay", "0"}
	}
	s.URL = "redis://" + s.Addr
	s.command = func() *exec.Cmd { return exec.Command(path, append([]string{config}, args...)...) }
	s.ready = func() bool { return s.ask("PING") == "PONG" }
	s.Start(t)
	return s
}

// RedisSentinel starts a master, a replica and a sentinel. Stopping the master
// makes the sentinel promote the replica.
func RedisSentinel(t testing.TB) (url string, master *Server) {
	t.Helper()
	master = Redis(t)
	replica := startRedis(t, "replicaof 127.0.0.1 "+master.port())
	replica.await(t, "master_link_status:up", "INFO", "replication")
	// By default, a failover that finds the replica slow to answer is not tried again for six minutes.
	sentinel := startRedis(t, "sentinel monitor main 127.0.0.1 "+master.port()+" 1\n"+
		"sentinel down-after-milliseconds main 1000\nsentinel failover-timeout main 5000", "--sentinel")
	sentinel.await(t, "slaves=1", "INFO", "sentinel")
	return "redis-sentinel://" + sentinel.Addr + "/2?master=main", master
}

// RedisCluster starts three masters that share the slots.
func RedisCluster(t testing.TB) (url string) {
	t.Helper()
	const slots, size = 16384, 3
	var nodes []*Server
	var addrs []string
	for i := range size {
		bus := (&Server{Addr: FreeAddr(t)}).port()
		node := startRedis(t, "cluster-enabled yes\ncluster-port "+bus)
		node.await(t, "OK", "CLUSTER", "ADDSLOTSRANGE", i*slots/size, (i+1)*slots/size-1)
		for _, earlier := range nodes {
			earlier.await(t, "OK", "CLUSTER", "MEET", "127.0.0.1", node.port(), bus)
		}
		nodes, addrs = append(nodes, node), append(addrs, node.Addr)
	}
	for _, node := range nodes {
		node.await(t, "cluster_state:ok", "CLUSTER", "INFO")
	}
	return "redis-cluster://" + strings.Join(addrs, ",")
}

// ask returns the answer to a Redis command, or "".
func (s *Server) ask(command ...any) string {
	client := redis.NewClient(&redis.Options{Addr: s.Addr, Protocol: 2, MaxRetries: -1})
	defer client.Close()
	answer, _ := client.Do(context.Background(), command...).Text()
	return answer
}

func (s *Server) await(t testing.TB, want string, command ...any) {
	t.Helper()
	for deadline := time.Now().Add(startTimeout); !strings.Contains(s.ask(command...), want); time.Sleep(50 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("Redis never answered %v with %s", command, want)
		}
	}
}
