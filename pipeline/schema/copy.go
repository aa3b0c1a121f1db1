package schema

import (
	"context"
	"crypto/sha256"
	"crypto/subtle"
	"database/sql"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/moderation/moderation/internal/sqlrows"
)

// An insert stays far below MySQL's limits on a packet and on parameters.
const (
	maxInsertBytes  = 1 << 20
	maxInsertValues = 20_000
)

// Mirror brings the registered tables that from has up to date, and makes them
// in to. It fails if from has a table that no registered package makes.
func Mirror(ctx context.Context, from, to *sql.DB) error {
	names, err := tableNames(ctx, from)
	if err != nil {
		return err
	}
	for _, t := range registered {
		if !slices.Contains(names, t.ledger()) {
			continue
		}
		if err := errors.Join(t.Migrate(ctx, from), t.migrate(ctx, to)); err != nil {
			return err
		}
	}
	if names, err = tableNames(ctx, from); err != nil {
		return err
	}
	made, err := tableNames(ctx, to)
	for _, name := range names {
		if err == nil && !slices.Contains(made, name) {
			err = fmt.Errorf("this program does not know the table %s, and would leave it behind", name)
		}
	}
	return err
}

// Copy replaces the rows of every table in a reserved MySQL database with those
// in from, which nothing may write meanwhile. It reads them back to compare
// them, and returns their number. [Mirror] makes the tables.
func Copy(ctx context.Context, from, to *sql.DB) (rows int64, err error) {
	names, err := tableNames(ctx, from)
	if err != nil {
		return 0, err
	}
	conn, err := to.Conn(ctx)
	if err != nil {
		return 0, err
	}
	defer discard(conn)
	if _, err := conn.ExecContext(ctx, "SET foreign_key_checks = 0"); err != nil { // tables come in any order
		return 0, err
	}
	for _, name := range names {
		if strings.HasSuffix(name, ledgerSuffix) {
			continue
		}
		n, err := copyTable(ctx, from, conn, name)
		if err != nil {
			return 0, fmt.Errorf("table %s: %w", name, err)
		}
		rows += n
	}
	return rows, nil
}

func copyTable(ctx context.Context, from *sql.DB, to *sql.Conn, name string) (int64, error) {
	var columns string
	err := from.QueryRowContext(ctx, "SELECT group_concat('`' || name || '`') FROM pragma_table_info(?)", name).Scan(&columns)
	if err != nil {
		return 0, err
	}
	table := "`" + name + "`"
	if _, err := to.ExecContext(ctx, "TRUNCATE TABLE "+table); err != nil {
		return 0, err
	}
	selection := "SELECT " + columns + " FROM " + table
	batch := insert{conn: to, head: "INSERT INTO " + table + " (" + columns + ") VALUES "}
	sent, err := readRows(ctx, from, selection, batch.add)
	if err == nil {
		err = batch.flush(ctx)
	}
	if err != nil {
		return 0, err
	}
	stored, err := readRows(ctx, to, selection, func(context.Context, row) error { return nil })
	if err == nil && stored != sent {
		err = fmt.Errorf("the %d rows that MySQL gives back differ from the %d that it was sent", stored.rows, sent.rows)
	}
	return sent.rows, err
}

// A row holds nil, int64, float64 and []byte, whichever driver read it.
type row []any

// A checksum does not depend on the order of rows. Every table has a key, so no two cancel out.
type checksum struct {
	rows int64
	sum  [sha256.Size]byte
}

func (c *checksum) add(r row) {
	digest := sha256.New()
	for _, value := range r {
		if text, ok := value.([]byte); ok {
			fmt.Fprintf(digest, "%d:%s", len(text), text)
		} else {
			fmt.Fprint(digest, value, ";")
		}
	}
	subtle.XORBytes(c.sum[:], c.sum[:], digest.Sum(nil))
	c.rows++
}

func readRows(ctx context.Context, db sqlrows.Querier, selection string, visit func(context.Context, row) error) (c checksum, err error) {
	rows, err := db.QueryContext(ctx, selection)
	if err != nil {
		return c, err
	}
	defer rows.Close()
	columns, err := rows.Columns()
	if err != nil {
		return c, err
	}
	r, places := make(row, len(columns)), make([]any, len(columns))
	for i := range r {
		places[i] = &r[i]
	}
	for rows.Next() {
		if err := rows.Scan(places...); err != nil {
			return c, err
		}
		for i, value := range r {
			if text, ok := value.(string); ok {
				r[i] = []byte(text)
			} else if blob, ok := value.([]byte); ok && blob == nil {
				r[i] = []byte{} // which would be sent as NULL
			}
		}
		c.add(r)
		if err := visit(ctx, r); err != nil {
			return c, err
		}
	}
	return c, rows.Err()
}

// An insert gathers rows into one statement.
type insert struct {
	conn        *sql.Conn
	head        string
	values      []any
	rows, bytes int
}

func (b *insert) add(ctx context.Context, r row) error {
	b.values, b.rows = append(b.values, r...), b.rows+1
	for _, value := range r {
		text, _ := value.([]byte)
		b.bytes += len(text)
	}
	if b.bytes < maxInsertBytes && len(b.values) < maxInsertValues {
		return nil
	}
	return b.flush(ctx)
}

func (b *insert) flush(ctx context.Context) error {
	if b.rows == 0 {
		return nil
	}
	places := "(?" + strings.Repeat(",?", len(b.values)/b.rows-1) + ")"
	_, err := b.conn.ExecContext(ctx, b.head+places+strings.Repeat(","+places, b.rows-1), b.values...)
	b.values, b.rows, b.bytes = b.values[:0], 0, 0
	return err
}
