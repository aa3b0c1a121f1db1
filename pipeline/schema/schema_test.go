package schema_test

import (
	"database/sql"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/moderation/moderation/internal/sqlrows"
	"github.com/moderation/moderation/internal/testserver"
	"github.com/moderation/moderation/pipeline/internal/sqlitefile"
	"github.com/moderation/moderation/pipeline/mysqldb"
	"github.com/moderation/moderation/pipeline/schema"

	// These register their tables.
	_ "github.com/moderation/moderation/internal/auth"
	_ "github.com/moderation/moderation/pipeline/backtest"
	_ "github.com/moderation/moderation/pipeline/policy"
)

var servers testserver.Shared

func TestMain(m *testing.M) {
	status := m.Run()
	servers.Close()
	os.Exit(status)
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func migrate(t *testing.T, db *sql.DB) *sql.DB {
	t.Helper()
	for _, tables := range schema.Registered() {
		if err := tables.Migrate(t.Context(), db); err != nil {
			t.Fatal(err)
		}
	}
	return db
}

func open(t *testing.T) (sqlite, mysql *sql.DB) {
	sqlite = must(sqlitefile.Open(filepath.Join(t.TempDir(), "db"), 2))
	mysql = must(mysqldb.Open(t.Context(), servers.Database(t)))
	t.Cleanup(func() { _, _ = sqlite.Close(), mysql.Close() })
	return migrate(t, sqlite), migrate(t, mysql)
}

func list(t *testing.T, db *sql.DB, query string) []string {
	all := must(sqlrows.All(t.Context(), db, func(rows *sql.Rows) (text string, err error) {
		err = rows.Scan(&text)
		return text, err
	}, query))
	slices.Sort(all)
	return all
}

func TestDialectsHaveTheSameColumns(t *testing.T) {
	sqlite, mysql := open(t)
	a := list(t, sqlite, `SELECT t.name || '.' || c.name || ' ' || iif(c."notnull" OR c.pk, 'NO', 'YES')
		FROM sqlite_schema t, pragma_table_info(t.name) c WHERE t.type = 'table' AND t.name NOT GLOB 'sqlite_*'`)
	b := list(t, mysql, "SELECT CONCAT(table_name, '.', column_name, ' ', is_nullable) FROM information_schema.columns WHERE table_schema = DATABASE()")
	for _, column := range slices.Concat(a, b) {
		if slices.Contains(a, column) != slices.Contains(b, column) {
			t.Errorf("only one dialect has %s", column)
		}
	}
}

// A crash leaves MySQL with tables that the ledger does not know of, or with an empty ledger.
func TestMySQLMigratesAgainAfterACrash(t *testing.T) {
	_, db := open(t)
	tables := list(t, db, "SHOW TABLES")
	for _, kept := range []int{1, 0} {
		for _, name := range tables {
			if strings.HasSuffix(name, "_migrations") {
				must(db.Exec("DELETE FROM "+name+" WHERE version_id >= ?", kept))
			}
		}
		must(db.Exec("DROP TABLE takedown_cap, cookies"))
		if got := list(t, migrate(t, db), "SHOW TABLES"); !slices.Equal(got, tables) || len(list(t, db, "SELECT id FROM site")) != 1 {
			t.Errorf("the tables are %v", got)
		}
	}
}

func TestNoPackageMigratesBesideNewerTables(t *testing.T) {
	_, db := open(t)
	must(db.Exec("DROP TABLE pipeline_migrations"))
	must(db.Exec("INSERT INTO policy_migrations (version_id, is_applied) VALUES (9999, 1)"))
	for _, tables := range schema.Registered() {
		if err := tables.Migrate(t.Context(), db); !errors.Is(err, schema.ErrNewer) {
			t.Errorf("got %v", err)
		}
	}
	if slices.Contains(list(t, db, "SHOW TABLES"), "pipeline_migrations") {
		t.Error("a table was made")
	}
}

func TestCopyKeepsEveryValue(t *testing.T) {
	sqlite, mysql := open(t)
	must(sqlite.Exec("CREATE TABLE `values` (id INTEGER PRIMARY KEY, `real` REAL, data BLOB, flag BOOLEAN)"))
	must(mysql.Exec("CREATE TABLE `values` (id BIGINT PRIMARY KEY, `real` DOUBLE, data LONGBLOB, flag BOOLEAN)"))
	must(sqlite.Exec("INSERT INTO `values` VALUES (-1, 0.1 + 0.2, x'', TRUE), (0, 1e-300, NULL, FALSE), (9223372036854775807, 3, x'ff005c27', NULL), " +
		"(1, NULL, '🍂 ', 1), (2, 1e21, zeroblob(7000000), 0)"))
	must(sqlite.Exec("WITH n(i) AS (SELECT 3 UNION ALL SELECT i + 1 FROM n WHERE i < 20000) INSERT INTO `values` SELECT i, 1.0 / i, '', 0 FROM n"))
	for range 2 {
		must(schema.Copy(t.Context(), sqlite, mysql))
	}
	got := list(t, mysql, "SELECT CONCAT(id, ' ', COALESCE(HEX(data), 'NULL')) FROM `values` WHERE id < 2 OR id > 20000")
	if want := "[-1  0 NULL 1 F09F8D8220 9223372036854775807 FF005C27]"; fmt.Sprint(got) != want {
		t.Errorf("got %v, want %s", got, want)
	}

	must(mysql.Exec("ALTER TABLE `values` MODIFY `real` FLOAT"))
	if _, err := schema.Copy(t.Context(), sqlite, mysql); err == nil || !strings.Contains(err.Error(), "differ") {
		t.Errorf("a column that rounds: %v", err)
	}
}
