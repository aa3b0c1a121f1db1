package schema

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"slices"
)

// ErrNotEmpty means that a database cannot be moved to.
var ErrNotEmpty = errors.New("the database is in use")

// reservation is a table that exists only during a move. Its row names the source.
const reservation = "unfinished_move"

// Reserve keeps nodes off an empty MySQL database until [Release], however often
// the process dies meanwhile. The same source may reserve it again. Nothing is
// written unless accept, which is told whether that is so, returns nil.
func Reserve(ctx context.Context, db *sql.DB, source string, accept func(again bool) error) error {
	return inTurn(ctx, db, func() error {
		names, err := tableNames(ctx, db)
		if err != nil {
			return err
		}
		var holder sql.NullString
		if slices.Contains(names, reservation) {
			err = db.QueryRowContext(ctx, "SELECT MAX(source) FROM "+reservation).Scan(&holder)
		} else if len(names) > 0 {
			err = fmt.Errorf("%w: it has tables, such as %s; give an empty one", ErrNotEmpty, names[0])
		}
		if err != nil {
			return err
		}
		if holder.Valid && holder.String != source {
			return fmt.Errorf("%w: another folder is being moved to it", ErrNotEmpty)
		}
		if err := accept(holder.Valid); err != nil {
			return err
		}
		if _, err := db.ExecContext(ctx, "CREATE TABLE IF NOT EXISTS "+reservation+" (source VARBINARY(255) PRIMARY KEY) ENGINE = InnoDB"); err != nil {
			return err
		}
		_, err = db.ExecContext(ctx, "REPLACE INTO "+reservation+" VALUES (?)", source)
		return err
	})
}

// Release lets nodes use a reserved database. Repeating it is harmless.
func Release(ctx context.Context, db *sql.DB) error {
	_, err := db.ExecContext(ctx, "DROP TABLE IF EXISTS "+reservation)
	return err
}
