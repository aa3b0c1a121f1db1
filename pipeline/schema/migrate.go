package schema

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"time"

	"github.com/pressly/goose/v3"
)

// ErrNewer means that a later release has upgraded the database.
var ErrNewer = errors.New("a later release has upgraded it")

// Tables are those of one package.
type Tables struct {
	owner string
	files fs.FS
}

// registered has the tables of every package in the program, so that the first
// to open a database speaks for all, and no list of them can go stale.
var registered []Tables

// Register declares the goose files in migrations/sqlite and migrations/mysql,
// which are recorded in the table OWNER_migrations. Like [sql.Register], it is
// called while the program initialises.
//
// MySQL cannot roll a table's creation back, so write its migrations such that
// one that was cut short can run again: CREATE TABLE IF NOT EXISTS, with the
// indexes inside. Each statement must end within the connection's read timeout.
func Register(owner string, files fs.FS) Tables {
	t := Tables{owner, files}
	registered = append(registered, t)
	return t
}

// Migrate brings the tables up to date, unless [Check] refuses the database.
// Nodes that start together take turns.
func (t Tables) Migrate(ctx context.Context, db *sql.DB) error {
	return inTurn(ctx, db, func() error {
		if err := Check(ctx, db); err != nil {
			return err
		}
		return t.migrate(ctx, db)
	})
}

// Check writes nothing. It refuses a database in which any registered package's
// tables are newer than this program, or one that is still being moved to.
func Check(ctx context.Context, db *sql.DB) error {
	names, err := tableNames(ctx, db)
	if err != nil {
		return fmt.Errorf("database: %w", err)
	}
	if slices.Contains(names, reservation) {
		return errors.New("database: a move to it has not finished; wait for it, or repeat it")
	}
	for _, t := range registered {
		if slices.Contains(names, t.ledger()) {
			if err := t.check(ctx, db); err != nil {
				return fmt.Errorf("database: %w", err)
			}
		}
	}
	return nil
}

const ledgerSuffix = "_migrations"

func (t Tables) ledger() string { return t.owner + ledgerSuffix }

func (t Tables) check(ctx context.Context, db *sql.DB) error {
	provider, err := t.provider(db)
	if err != nil {
		return err
	}
	var stored sql.NullInt64
	if err := db.QueryRowContext(ctx, "SELECT MAX(version_id) FROM "+t.ledger()).Scan(&stored); err != nil {
		return err
	}
	sources := provider.ListSources()
	if known := sources[len(sources)-1].Version; stored.Int64 > known {
		return fmt.Errorf("%w: the %s tables are at version %d, and this program knows only %d; upgrade the program, or restore a backup",
			ErrNewer, t.owner, stored.Int64, known)
	}
	return nil
}

func (t Tables) provider(db *sql.DB) (*goose.Provider, error) {
	files, err := fs.Sub(t.files, "migrations/"+string(DialectOf(db)))
	if err != nil {
		return nil, err
	}
	dialect := goose.DialectSQLite3
	if DialectOf(db) == MySQL {
		dialect = goose.DialectMySQL
	}
	return goose.NewProvider(dialect, db, files, goose.WithTableName(t.ledger()), goose.WithDisableGlobalRegistry(true))
}

func (t Tables) migrate(ctx context.Context, db *sql.DB) error {
	// A crash can leave MySQL with a ledger that lacks its first row, which goose never accepts.
	var rows int
	if db.QueryRowContext(ctx, "SELECT COUNT(*) FROM "+t.ledger()).Scan(&rows) == nil && rows == 0 {
		if _, err := db.ExecContext(ctx, "DROP TABLE "+t.ledger()); err != nil {
			return fmt.Errorf("database: %w", err)
		}
	}
	provider, err := t.provider(db)
	if err == nil {
		_, err = provider.Up(ctx)
	}
	if err != nil {
		return fmt.Errorf("database: migrating the %s tables: %w", t.owner, err)
	}
	return nil
}

// inTurn runs change under a lock that ends with its connection, and so with a
// killed process. In SQLite the folder's lock has done that.
func inTurn(ctx context.Context, db *sql.DB, change func() error) error {
	if DialectOf(db) == SQLite {
		return change()
	}
	conn, err := db.Conn(ctx)
	if err != nil {
		return fmt.Errorf("database: %w", err)
	}
	defer discard(conn)
	// The name is the whole server's, and has at most 64 characters.
	// Each wait is short, so that it is not taken for a server that has frozen.
	for end := time.Now().Add(time.Hour); time.Now().Before(end); {
		var locked sql.NullBool
		err := conn.QueryRowContext(ctx, "SELECT GET_LOCK(CONCAT('migrate ', RIGHT(DATABASE(), 56)), 1)").Scan(&locked)
		if err != nil {
			return fmt.Errorf("database: %w", err)
		}
		if locked.Bool {
			return change()
		}
	}
	return errors.New("database: another node has been migrating for an hour")
}

// discard closes a connection for good, with its locks and settings.
func discard(conn *sql.Conn) { _ = conn.Raw(func(any) error { return driver.ErrBadConn }) }
