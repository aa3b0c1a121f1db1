//go:build unix

package cli_test

import (
	"bytes"
	"crypto/sha256"
	"database/sql"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/minio/minio-go/v7"
	"github.com/minio/minio-go/v7/pkg/credentials"
	"github.com/redis/go-redis/v9"
	"github.com/twmb/franz-go/pkg/kfake"

	"github.com/moderation/moderation/internal/testserver"
)

const doctorSecret = "c2VjcmV0c2VjcmV0c2VjcmV0c2VjcmV0c2VjcmV0"

// examine runs auditd doctor in a folder, and expects a line for each pattern.
// Without ffmpeg on PATH it is quicker, and always ends with a fault.
func examine(t *testing.T, folder string, env []string, want ...string) (status int) {
	t.Helper()
	cmd := exec.Command(os.Args[0], "doctor")
	cmd.Dir = folder
	cmd.Env = append([]string{asDaemon + "=1", "AUDITD_LISTEN=127.0.0.1:0", "GORACE=atexit_sleep_ms=0", "HOME=" + folder}, env...)
	out, _ := cmd.CombinedOutput()
	for _, pattern := range want {
		if !regexp.MustCompile(`(?m)^` + strings.ReplaceAll(pattern, " ", " +")).Match(out) {
			t.Errorf("no line %q in:\n%s", pattern, out)
		}
	}
	if bytes.Contains(out, []byte(doctorSecret)) || bytes.Contains(out, []byte(testserver.MinIOSecret)) {
		t.Errorf("a secret is shown:\n%s", out)
	}
	if faults := regexp.MustCompile(`(?m)^(FAULT|warn) `).FindAll(out, -1); len(faults) != bytes.Count(out, []byte(" Fix: ")) {
		t.Errorf("a fault has no fix:\n%s", out)
	}
	return cmd.ProcessState.ExitCode()
}

func need(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func digests(t *testing.T, folder string) map[string][32]byte {
	all := map[string][32]byte{}
	need(t, filepath.WalkDir(folder, func(path string, _ fs.DirEntry, err error) error {
		content, _ := os.ReadFile(path)
		all[path] = sha256.Sum256(content)
		return err
	}))
	return all
}

func TestDoctorOnOneMachine(t *testing.T) {
	t.Parallel()
	folder := t.TempDir()
	status := examine(t, folder, []string{"PATH=" + os.Getenv("PATH")}, "ok settings", "warn pictures tesseract read", "ok video", "ok data .* can be made", "ok site")
	if status != 0 || len(digests(t, folder)) != 1 {
		t.Errorf("exit status %d, and the folder has %d files", status, len(digests(t, folder))-1)
	}

	daemon := launch(t, folder).ready()
	examine(t, folder, []string{"AUDITD_LISTEN=" + strings.TrimPrefix(daemon.url, "http://")}, "warn listen .* in use", "ok data", "ok site")
	need(t, daemon.Process.Signal(os.Interrupt))
	need(t, daemon.Wait())

	need(t, os.WriteFile(filepath.Join(folder, "page.html"), []byte("{{.Nothing}}"), 0o600))
	before := digests(t, folder)
	status = examine(t, folder, []string{"AUDITD_TEMPLATE=page.html", "AUDITD_OCR_DIR=none"},
		"FAULT settings .*Nothing", "FAULT pictures .*ocr install", `FAULT video .*\n Fix: apt install ffmpeg`, "ok site")
	if status != 1 || !maps.Equal(before, digests(t, folder)) {
		t.Errorf("exit status %d, or the folder has changed", status)
	}

	need(t, os.RemoveAll(filepath.Join(folder, "auditd-data/objects")))
	examine(t, folder, []string{"AUDITD_WORDS=none.txt", "AUDITD_OCR_DIR=none"}, "FAULT settings .*none.txt", "FAULT site .*kept elsewhere")
	examine(t, folder, []string{"AUDITD_MAX_CONNECTIONS=0", "AUDITD_OCR_DIR=none"}, "FAULT settings --max-connections")
}

func TestDoctorOnServers(t *testing.T) {
	t.Parallel()
	database, store, queue := testserver.MySQL(t), testserver.MinIO(t), testserver.Redis(t)
	kafka, err := kfake.NewCluster(kfake.SeedTopics(1, "auditd.events"), kfake.AllowAutoTopicCreation())
	need(t, err)
	defer kafka.Close()
	broker := kafka.ListenAddrs()[0]
	web := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch route := r.Method + " " + r.URL.Path; {
		case route == "POST /v1/moderations":
			_, _ = io.WriteString(w, `{"results":[{"flagged":false,"category_scores":{"hate":0}}]}`)
		case route == "GET /":
			_, _ = io.WriteString(w, `{"version":{"number":"3.5.0"}}`)
		case r.Method == http.MethodGet || r.Method == http.MethodHead:
			http.NotFound(w, r)
		default:
			t.Errorf("the doctor sent %s", route)
		}
	}))
	defer web.Close()
	folder := t.TempDir()
	need(t, os.WriteFile(filepath.Join(folder, "config.toml"), fmt.Appendf(nil, "[remote]\nurl = '%s/v1'\napi_key = '%s'", web.URL, doctorSecret), 0o600))
	withSecret := func(scheme, host, rest string) string { return scheme + "://user:" + doctorSecret + "@" + host + rest }
	with := func(changes ...string) []string {
		return append([]string{
			"AUDITD_OCR_DIR=none", "AUDITD_CONFIG=config.toml", "AUDITD_DATABASE=" + database.URL, "AUDITD_S3=" + store.URL, "AUDITD_REDIS=" + queue.URL,
			"AUDITD_MEDIA_BUCKET=" + store.URL, "AUDITD_SEARCH=" + withSecret("http", web.Listener.Addr().String(), ""), "AUDITD_KAFKA=" + broker,
			"AUDITD_WEBHOOK=billing=" + web.URL + "/" + doctorSecret, "AUDITD_WEBHOOK_SECRET=whsec_" + doctorSecret,
		}, changes...)
	}
	examine(t, folder, with(), "ok settings", "ok remote", "ok database", "ok s3", "ok site", "ok redis", "ok media-bucket", "ok search", "ok kafka", "ok webhook:billing")

	db, err := sql.Open("mysql", "root@tcp("+database.Addr+")/"+path.Base(database.URL)+"?multiStatements=true")
	need(t, err)
	defer db.Close()
	s3, err := minio.New(store.Addr, &minio.Options{Creds: credentials.NewStaticV4(testserver.MinIOKey, testserver.MinIOSecret, "")})
	need(t, err)
	keys, bucket := redis.NewClient(&redis.Options{Addr: queue.Addr}), path.Base(store.URL)
	defer keys.Close()
	var tables int
	need(t, db.QueryRow("SELECT COUNT(*) FROM information_schema.tables WHERE table_schema = DATABASE()").Scan(&tables))
	if _, stored := <-s3.ListObjects(t.Context(), bucket, minio.ListObjectsOptions{}); tables > 0 || stored || keys.DBSize(t.Context()).Val() > 0 {
		t.Error("the doctor has left something on a server")
	}

	// Servers that answer, but would not serve.
	_, err = db.Exec("CREATE USER user@localhost IDENTIFIED BY '" + doctorSecret + "'; GRANT SELECT ON * TO user@localhost")
	need(t, err)
	need(t, s3.SetBucketPolicy(t.Context(), bucket, fmt.Sprintf(`{"Version":"2012-10-17","Statement":[{"Effect":"Allow","Principal":"*",
		"Action":["s3:GetObject","s3:ListBucket","s3:GetBucketLocation"],"Resource":["arn:aws:s3:::%s","arn:aws:s3:::%[1]s/*"]}]}`, bucket)))
	need(t, keys.ConfigSet(t.Context(), "maxmemory-policy", "allkeys-lru").Err())
	readOnly := "http://" + store.Addr + "/" + bucket
	examine(t, folder, with("AUDITD_DATABASE="+withSecret("mysql", database.Addr, "/"+path.Base(database.URL)), "AUDITD_S3="+readOnly,
		"AUDITD_MEDIA_BUCKET="+readOnly, "AUDITD_KAFKA_TOPIC=other", "AUDITD_SEARCH="+web.URL+"/prefix/index"),
		"FAULT database .*CREATE command denied", "FAULT s3 Access Denied", "ok media-bucket", "warn redis", "warn kafka", "FAULT search")

	// A bucket that another database has claimed, and one that is missing.
	launch(t, t.TempDir(), "AUDITD_S3="+store.URL).ready().kill()
	examine(t, folder, with("AUDITD_MEDIA_BUCKET="+store.URL+"-none"), "FAULT site .*another database", "FAULT media-bucket .*does not exist")

	// Wrong passwords, and servers that are down.
	web.Close()
	kafka.Close()
	examine(t, folder, with("AUDITD_CONFIG=", "AUDITD_DATABASE="+withSecret("mysql", database.Addr, "/mysql"), "AUDITD_S3="+withSecret("http", store.Addr, "/"+bucket),
		"AUDITD_REDIS="+withSecret("redis", queue.Addr, "")),
		"FAULT database", "FAULT s3", "FAULT redis", "FAULT search .*refused", "FAULT kafka .*refused", "FAULT webhook:billing .*refused")
}
