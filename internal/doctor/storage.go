package doctor

import (
	"context"
	"crypto/rand"
	"database/sql"
	"errors"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"strings"

	"github.com/minio/minio-go/v7"
	_ "modernc.org/sqlite" // the "sqlite" driver

	"github.com/moderation/moderation/pipeline"
	"github.com/moderation/moderation/pipeline/mysqldb"
	"github.com/moderation/moderation/pipeline/objects"
	"github.com/moderation/moderation/pipeline/schema"
)

// MySQL signs in, and has the server judge a change that is prepared but never run.
func MySQL(ctx context.Context, address string) Result {
	db, err := mysqldb.Open(ctx, address)
	if err != nil {
		return Failed(err, "check --database, that the server is up, and that the database exists: CREATE DATABASE NAME")
	}
	defer db.Close()
	var server, logFormat string
	var readOnly, logged bool
	var flush int
	err = db.QueryRowContext(ctx, "SELECT VERSION(), CAST(@@read_only AS CHAR) IN ('1', 'ON'), @@innodb_flush_log_at_trx_commit, @@log_bin, @@binlog_format").
		Scan(&server, &readOnly, &flush, &logged, &logFormat)
	switch {
	case err != nil:
		return Failed(err, "use MariaDB or MySQL 8")
	case readOnly:
		return Result{Fault, server + " is read-only", "give --database the primary, not a replica"}
	case logged && logFormat == "STATEMENT":
		return Result{Fault, "the binary log is in STATEMENT format", "set binlog_format = ROW on the server"}
	}
	change, err := db.PrepareContext(ctx, "CREATE TABLE doctor (id INT)")
	if err != nil {
		return Failed(err, "GRANT ALL ON NAME.* TO the user")
	}
	defer change.Close()
	if flush != 1 {
		return Result{Fault, "a power cut can lose accepted items", "set innodb_flush_log_at_trx_commit = 1 on the server"}
	}
	return OK("%s lets the user make tables, and its commits are durable", server)
}

// Bucket copies an object that does not exist. A server checks the
// right to write before it looks for the source, and nothing is written.
func Bucket(ctx context.Context, address string) Result {
	bucket, err := objects.ConnectS3(address)
	if err != nil {
		return Failed(err, "correct --s3")
	}
	absent := "media/" + rand.Text()
	switch err := bucket.Copy(ctx, absent, absent+"-copy", "text/plain"); {
	case errors.Is(err, fs.ErrNotExist):
		return OK("the bucket can be read and written")
	case s3Code(err) == minio.NoSuchBucket:
		return Result{Warning, "there is no such bucket, so the daemon will try to create it", "check its name in --s3"}
	default:
		return unexpected(err, "check --s3, that the server is up, and that the key may list the bucket and get, put and delete its objects")
	}
}

// MediaBucket asks for an object that does not exist.
func MediaBucket(ctx context.Context, address string) Result {
	bucket, err := objects.ConnectS3(address)
	if err != nil {
		return Failed(err, "correct --media-bucket")
	}
	switch err := statObject(ctx, bucket, rand.Text()); {
	case errors.Is(err, fs.ErrNotExist):
		return OK("the bucket can be read")
	case s3Code(err) == minio.AccessDenied: // which Amazon also says of a missing object, to a key that may not list
		return Result{Warning, "access is denied", "check that the key may get objects and list the bucket"}
	default:
		return unexpected(err, "check --media-bucket, and that the server is up")
	}
}

func unexpected(err error, fix string) Result {
	if err == nil {
		err = errors.New("the server claims to have an object that was never stored")
	}
	return Failed(withoutPath(err), fix)
}

func s3Code(err error) string {
	response, _ := errors.AsType[minio.ErrorResponse](err)
	return response.Code
}

func statObject(ctx context.Context, bucket *objects.S3, key string) error {
	object, err := bucket.Open(ctx, key)
	if err != nil {
		return err
	}
	return object.Close()
}

// Site reads the database and the objects, each from the folder unless it has an address.
func Site(ctx context.Context, folder, database, s3 string) Result {
	err := checkSite(ctx, folder, database, s3)
	switch {
	case errors.Is(err, pipeline.ErrOtherSite):
		return Failed(err, "give the --data, --database and --s3 that the site has always had; auditd move takes a folder to servers")
	case err != nil:
		return Failed(withoutPath(err), "mend any fault above; a newer database needs a newer auditd, and a damaged one auditd restore")
	}
	return OK("the database and the stored files are new, or belong together")
}

func checkSite(ctx context.Context, folder, database, s3 string) error {
	stat := func(key string) error {
		_, err := os.Stat(filepath.Join(folder, "objects", key))
		return err
	}
	if s3 != "" {
		bucket, err := objects.ConnectS3(s3)
		if err != nil {
			return err
		}
		stat = func(key string) error {
			err := statObject(ctx, bucket, key)
			if s3Code(err) == minio.NoSuchBucket {
				return fs.ErrNotExist
			}
			return err
		}
	}
	var db *sql.DB
	var err error
	if file := filepath.Join(folder, "auditd.db"); database != "" {
		db, err = mysqldb.Open(ctx, database)
	} else if !isMissing(file) {
		db, err = peekSQLite(file)
	}
	if err != nil {
		return err
	}
	if db != nil {
		defer db.Close()
		if err := schema.Check(ctx, db); err != nil {
			return err
		}
	}
	return pipeline.CheckSite(ctx, db, stat)
}

// peekSQLite opens a database without leaving a log beside it, as even a reader otherwise would.
func peekSQLite(path string) (*sql.DB, error) {
	path, err := filepath.Abs(path)
	if err != nil {
		return nil, err
	}
	source := url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(path), "/"), RawQuery: "mode=ro&_pragma=busy_timeout(10000)"}
	if isMissing(path + "-wal") {
		source.RawQuery += "&immutable=1"
	}
	return sql.Open("sqlite", source.String())
}
