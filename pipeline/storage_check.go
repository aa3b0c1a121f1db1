package pipeline

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io/fs"

	"github.com/moderation/moderation/pipeline/schema"
)

// CheckSite returns an [ErrOtherSite] if a database and an object store do not
// belong together, and writes to neither. A nil db is an empty one, and stat
// returns an [io/fs.ErrNotExist] for a key that the store lacks.
func CheckSite(ctx context.Context, db *sql.DB, stat func(key string) error) error {
	site, err := peekSite(ctx, db)
	switch {
	case err != nil:
		return err
	case site.store != "":
		if err = stat(storePrefix + site.store); errors.Is(err, fs.ErrNotExist) {
			return fmt.Errorf("%w: this database's media and pages are kept elsewhere", ErrOtherSite)
		}
	case site.name == "":
		if err = stat(siteKey); err == nil {
			return fmt.Errorf("%w: the object store belongs to another database", ErrOtherSite)
		}
	}
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return err
}

// peekSite returns a zero row if the database has not been migrated.
func peekSite(ctx context.Context, db *sql.DB) (site siteRow, err error) {
	if db == nil {
		return site, nil
	}
	query := "SELECT COUNT(*) FROM sqlite_master WHERE name = 'site'"
	if schema.DialectOf(db) == schema.MySQL {
		query = "SELECT COUNT(*) FROM information_schema.tables WHERE table_schema = DATABASE() AND table_name = 'site'"
	}
	var migrated bool
	if err := db.QueryRowContext(ctx, query).Scan(&migrated); err != nil || !migrated {
		return site, err
	}
	err = db.QueryRowContext(ctx, "SELECT name, store FROM site").Scan(site.columns()...)
	return site, err
}
