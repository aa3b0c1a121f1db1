package testserver

import (
	"crypto/rand"
	"database/sql"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"

	_ "github.com/go-sql-driver/mysql" // the "mysql" driver
)

// MySQL starts MariaDB with full durability, or MySQL 8 if TEST_MYSQLD has the
// path of its mysqld. Its URL names an empty database.
func MySQL(t testing.TB) *Server {
	t.Helper()
	path, s := os.Getenv("TEST_MYSQLD"), newServer(t)
	install, how := path, []string{"--initialize-insecure"}
	own := []string{"--mysqlx=OFF"}
	if path == "" {
		path, own = program(t, "mariadbd"), nil
		install, how = program(t, "mariadb-install-db"), []string{"--auth-root-authentication-method=normal", "--skip-test-db"}
	}
	common := []string{"--no-defaults", "--datadir=" + filepath.Join(s.dir, "data"), "--tmpdir=" + s.dir}
	if os.Geteuid() == 0 {
		common = append(common, "--user=root")
	}
	output, err := exec.Command(install, slices.Concat(common, how)...).CombinedOutput()
	if err != nil {
		t.Fatalf("%s: %v\n%s", install, err, output)
	}
	s.command = func() *exec.Cmd {
		return exec.Command(path, append(slices.Concat(common, own), "--bind-address=127.0.0.1", "--port="+s.port(),
			"--socket="+filepath.Join(s.dir, "socket"), "--max-connections=1000", "--innodb-buffer-pool-size=512M")...)
	}
	s.ready = func() bool { return s.execute("DO 0") == nil }
	s.Start(t)
	s.URL = s.NewDatabase(t)
	return s
}

// NewDatabase returns the URL of another empty database on a [MySQL] server.
func (s *Server) NewDatabase(t testing.TB) string {
	t.Helper()
	name := "test_" + rand.Text()
	check(t, s.execute("CREATE DATABASE "+name))
	return "mysql://root@" + s.Addr + "/" + name
}

func (s *Server) execute(statement string) error {
	db, err := sql.Open("mysql", "root@tcp("+s.Addr+")/")
	if err != nil {
		return err
	}
	defer db.Close()
	_, err = db.Exec(statement)
	return err
}
