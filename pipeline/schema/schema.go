// Package schema tells SQLite from MySQL, migrates the tables that packages keep
// in either, and copies them from one to the other. It imports nothing of the
// pipeline, so that every part can use it.
package schema

import (
	"context"
	"database/sql"

	"github.com/go-sql-driver/mysql"

	"github.com/moderation/moderation/internal/sqlrows"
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

func tableNames(ctx context.Context, db *sql.DB) ([]string, error) {
	query := "SELECT name FROM sqlite_schema WHERE type = 'table' AND name NOT GLOB 'sqlite_*'"
	if DialectOf(db) == MySQL {
		query = "SHOW TABLES"
	}
	return sqlrows.Strings(ctx, db, query)
}
