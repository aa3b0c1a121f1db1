package search

import (
	"cmp"
	"context"
	"crypto/rand"
	"database/sql"
	"fmt"
	"slices"
	"strings"

	"github.com/moderation/moderation/pipeline"
	"github.com/moderation/moderation/pipeline/internal/sqlitefile"
)

// The table keeps no text, which SQL has. The larger buffer lets a whole batch
// become one segment, and merging eight at a time rewrites each posting less often.
const fts5Schema = `
	CREATE VIRTUAL TABLE IF NOT EXISTS articles USING fts5(title, author, text, tokenize = ascii, content = '', contentless_delete = 1);
	INSERT INTO articles (articles, rank) VALUES ('hashsize', 8388608), ('automerge', 8);
	CREATE TABLE IF NOT EXISTS identity (one INTEGER PRIMARY KEY, name TEXT NOT NULL);`

// FTS5 is an index in a file of its own, so writing it never holds the lock of
// the pipeline's database. It serves one node.
type FTS5 struct {
	path string
	db   *sql.DB
}

// OpenFTS5 opens or creates the file.
func OpenFTS5(path string) (*FTS5, error) {
	// A batch must be durable before the cursor, which is in another database, passes it.
	const connections = 4
	db, err := sqlitefile.Open(path, connections)
	if err != nil {
		return nil, err
	}
	f := &FTS5{path, db}
	// A damaged index must not keep the pipeline from starting. Run reports it.
	_, _ = f.identify(context.Background())
	return f, nil
}

// Close closes the file.
func (f *FTS5) Close() error { return f.db.Close() }

func (f *FTS5) identify(ctx context.Context) (name string, err error) {
	const read = "SELECT name FROM identity"
	if f.db.QueryRowContext(ctx, read).Scan(&name) == nil {
		return name, nil
	}
	if _, err = f.db.ExecContext(ctx, fts5Schema); err == nil {
		_, err = f.db.ExecContext(ctx, "INSERT OR IGNORE INTO identity VALUES (1, ?)", rand.Text())
	}
	if err != nil {
		return "", fmt.Errorf("%s: %w; if it is damaged, stop the node and delete it, and it will be made again", f.path, err)
	}
	return name, f.db.QueryRowContext(ctx, read).Scan(&name)
}

// apply needs no fence, as only this process writes the file.
func (f *FTS5) apply(ctx context.Context, documents []document, _ int64) error {
	tx, err := f.db.BeginTx(ctx, nil)
	if err != nil {
		return err
	}
	defer tx.Rollback()              //nolint:errcheck // has no effect after Commit
	ctx = context.WithoutCancel(ctx) // or the driver would start a goroutine for each row

	// FTS5 writes out a segment whenever a row ID is not above the last one, and
	// at each statement that could be undone alone, such as a DELETE. So all
	// deleting comes first, and inserting follows in order.
	remove, err := tx.PrepareContext(ctx, "DELETE FROM articles WHERE rowid = ?")
	if err != nil {
		return err
	}
	slices.SortFunc(documents, func(a, b document) int { return cmp.Compare(a.id, b.id) })
	for _, d := range documents {
		if _, err := remove.ExecContext(ctx, d.id); err != nil {
			return err
		}
	}
	insert, err := tx.PrepareContext(ctx, "INSERT INTO articles (rowid, title, author, text) VALUES (?, ?, ?, ?)")
	if err != nil {
		return err
	}
	for _, d := range documents {
		if d.removed {
			continue
		}
		if _, err := insert.ExecContext(ctx, d.id, d.Title, d.Author, d.Text); err != nil {
			return err
		}
	}
	return tx.Commit()
}

func (f *FTS5) rank(ctx context.Context, q query, offset, limit int) ([]pipeline.ID, error) {
	clauses := make([]string, len(q))
	for i, clause := range q {
		phrases := make([]string, len(clause))
		for j, p := range clause {
			phrases[j] = `"` + string(p) + `"`
		}
		clauses[i] = "(" + strings.Join(phrases, " OR ") + ")"
	}
	ctx, cancel := context.WithTimeout(ctx, queryTimeout)
	defer cancel()
	rows, err := f.db.QueryContext(ctx, `SELECT rowid FROM articles WHERE articles MATCH ?
		ORDER BY bm25(articles, ?, ?, 1), rowid DESC LIMIT ? OFFSET ?`, strings.Join(clauses, " AND "), titleWeight, authorWeight, limit, offset)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	var ids []pipeline.ID
	for rows.Next() {
		var id pipeline.ID
		if err := rows.Scan(&id); err != nil {
			return nil, err
		}
		ids = append(ids, id)
	}
	return ids, rows.Err()
}
