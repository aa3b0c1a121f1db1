package testserver

import (
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"testing"
)

// OpenSearch starts a single node, which takes about 20 seconds.
func OpenSearch(t testing.TB) *Server {
	t.Helper()
	path, err := filepath.EvalSymlinks(program(t, "opensearch"))
	check(t, err)
	s, home, transport := newServer(t), filepath.Dir(filepath.Dir(path)), &Server{Addr: FreeAddr(t)}
	check(t, os.MkdirAll(filepath.Join(home, "plugins"), 0o755))

	config := filepath.Join(s.dir, "config")
	check(t, os.CopyFS(config, os.DirFS(filepath.Join(home, "config"))))
	options, err := os.ReadFile(filepath.Join(config, "jvm.options"))
	check(t, err)
	writesToHome := regexp.MustCompile(`(?m)^.*logs/.*$`)
	check(t, os.WriteFile(filepath.Join(config, "jvm.options"), writesToHome.ReplaceAll(options, nil), 0o644))
	check(t, filepath.WalkDir(s.dir, func(path string, _ fs.DirEntry, _ error) error {
		return os.Chmod(path, 0o777) // it refuses to run as root
	}))

	env := append(os.Environ(), "OPENSEARCH_PATH_CONF="+config, "OPENSEARCH_TMPDIR="+s.dir,
		"OPENSEARCH_JAVA_OPTS=-Xms512m -Xmx512m -XX:TieredStopAtLevel=1")
	condaJava := filepath.Join(home, "..", "..", "lib", "jvm")
	if _, err := os.Stat(filepath.Join(condaJava, "bin", "java")); err == nil {
		env = append(env, "OPENSEARCH_JAVA_HOME="+condaJava)
	}
	s.URL = "http://" + s.Addr
	s.command = func() *exec.Cmd {
		cmd := exec.Command(path, "-Ediscovery.type=single-node", "-Enetwork.host=127.0.0.1",
			"-Ehttp.port="+s.port(), "-Etransport.port="+transport.port(), "-Ecluster.routing.allocation.disk.threshold_enabled=false",
			"-Epath.data="+filepath.Join(s.dir, "data"), "-Epath.logs="+filepath.Join(s.dir, "logs"))
		cmd.Env, cmd.Dir = env, s.dir
		dropRoot(cmd)
		return cmd
	}
	s.ready = func() bool { return s.answers("/_cluster/health?wait_for_status=yellow&timeout=1s") }
	s.Start(t)
	return s
}
