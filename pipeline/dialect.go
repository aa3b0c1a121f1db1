package pipeline

import (
	"context"
	"database/sql"
	"embed"
	"fmt"
	"io/fs"

	"github.com/pressly/goose/v3"
)

//go:embed migrations
var migrations embed.FS

// A dialect holds all that differs between databases. Every other statement
// in this package keeps to the SQL that SQLite and MySQL share.
type dialect struct {
	goose      goose.Dialect
	migrations string
	begin      string
}

var sqlite = dialect{goose: goose.DialectSQLite3, migrations: "migrations/sqlite", begin: "BEGIN IMMEDIATE"}

func (d dialect) migrate(ctx context.Context, db *sql.DB) error {
	files, err := fs.Sub(migrations, d.migrations)
	if err != nil {
		return err
	}
	provider, err := goose.NewProvider(d.goose, db, files,
		goose.WithTableName("pipeline_migrations"), goose.WithDisableGlobalRegistry(true))
	if err != nil {
		return err
	}
	if _, err := provider.Up(ctx); err != nil {
		return err
	}
	current, known, err := provider.GetVersions(ctx)
	if err == nil && current > known {
		err = fmt.Errorf("its schema is version %d, and this program knows only %d; upgrade the program", current, known)
	}
	return err
}
