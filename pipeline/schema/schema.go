// Package schema tells SQLite from MySQL, and migrates the tables that a package
// keeps in either. It imports nothing of the pipeline, so that every part can use it.
package schema

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"errors"
	"fmt"
	"io/fs"
	"time"

	"github.com/go-sql-driver/mysql"
	"github.com/pressly/goose/v3"
)

// A Dialect is a kind of database.
type Dialect string

// The dialects.
const (
	SQLite Dialect = "sqlite"
	MySQL  Dialect = "mysql" // and MariaDB
)

// DialectOf tells a database's dialect by its driver.
func DialectOf(db *sql.DB) Dialect {
	if _, ok := db.Driver().(*mysql.MySQLDriver); ok {
		return MySQL
	}
	return SQLite
}

// Migrate applies the goose files in migrations/sqlite or migrations/mysql, and
// records them in the table OWNER_migrations. Nodes that start together take turns.
//
// MySQL cannot roll a table's creation back, so write its migrations such that
// one that was cut short can run again: CREATE TABLE IF NOT EXISTS, with the
// indexes inside. Each statement must end within the connection's read timeout.
func Migrate(ctx context.Context, db *sql.DB, owner string, files fs.FS) error {
	if err := migrate(ctx, db, owner, files); err != nil {
		return fmt.Errorf("database: migrating the %s tables: %w", owner, err)
	}
	return nil
}

func migrate(ctx context.Context, db *sql.DB, owner string, files fs.FS) error {
	files, err := fs.Sub(files, "migrations/"+string(DialectOf(db)))
	if err != nil {
		return err
	}
	dialect := goose.DialectSQLite3
	if DialectOf(db) == MySQL {
		dialect = goose.DialectMySQL
		unlock, err := lock(ctx, db)
		if err != nil {
			return err
		}
		defer unlock()
	}
	provider, err := goose.NewProvider(dialect, db, files,
		goose.WithTableName(owner+"_migrations"), goose.WithDisableGlobalRegistry(true))
	if err != nil {
		return err
	}
	if _, err := provider.Up(ctx); err != nil {
		return err
	}
	current, known, err := provider.GetVersions(ctx)
	if err == nil && current > known {
		err = fmt.Errorf("their schema is version %d, and this program knows only %d; upgrade the program", current, known)
	}
	return err
}

// lock takes a lock that ends with its connection, and so with a killed process.
func lock(ctx context.Context, db *sql.DB) (unlock func(), err error) {
	conn, err := db.Conn(ctx)
	if err != nil {
		return nil, err
	}
	unlock = func() { _ = conn.Raw(func(any) error { return driver.ErrBadConn }) } // closes it for good
	var locked sql.NullBool
	// The name is the whole server's, and has at most 64 characters.
	// Each wait is short, so that it is not taken for a server that has frozen.
	for end := time.Now().Add(time.Hour); err == nil && !locked.Bool && time.Now().Before(end); {
		err = conn.QueryRowContext(ctx, "SELECT GET_LOCK(CONCAT('migrate ', RIGHT(DATABASE(), 56)), 1)").Scan(&locked)
	}
	if err == nil && !locked.Bool {
		err = errors.New("another node has been migrating for an hour")
	}
	if err != nil {
		unlock()
	}
	return unlock, err
}
