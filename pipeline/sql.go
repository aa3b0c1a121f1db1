package pipeline

import (
	"context"
	"database/sql"
	"encoding/json"
	"sync"
	"time"
)

// statements runs queries on a pool or a connection, and parses each only once.
type statements struct {
	on interface {
		PrepareContext(ctx context.Context, query string) (*sql.Stmt, error)
	}
	cache sync.Map    // query → *sql.Stmt
	held  *heldWrites // nil unless writes are being held back
}

func (s *statements) prepare(ctx context.Context, query string) (*sql.Stmt, error) {
	if err := s.held.sendFor(ctx, query); err != nil {
		return nil, err
	}
	if stmt, ok := s.cache.Load(query); ok {
		return stmt.(*sql.Stmt), nil
	}
	stmt, err := s.on.PrepareContext(ctx, query)
	if err != nil {
		return nil, err
	}
	first, lost := s.cache.LoadOrStore(query, stmt)
	if lost {
		stmt.Close()
	}
	return first.(*sql.Stmt), nil
}

// exec returns the number of rows changed.
func (s *statements) exec(ctx context.Context, query string, args ...any) (int64, error) {
	stmt, err := s.prepare(ctx, query)
	if err != nil {
		return 0, err
	}
	result, err := stmt.ExecContext(ctx, args...)
	if err != nil {
		return 0, err
	}
	return result.RowsAffected()
}

func (s *statements) close() {
	for _, stmt := range s.cache.Range {
		stmt.(*sql.Stmt).Close()
	}
}

// A record lists the destinations of a row's columns.
type record[T any] interface {
	*T
	columns() []any
}

func queryAll[T any, P record[T]](ctx context.Context, s *statements, query string, args ...any) ([]T, error) {
	stmt, err := s.prepare(ctx, query)
	if err != nil {
		return nil, err
	}
	rows, err := stmt.QueryContext(ctx, args...)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	all := []T{}
	for rows.Next() {
		var row T
		if err := rows.Scan(P(&row).columns()...); err != nil {
			return nil, err
		}
		all = append(all, row)
	}
	return all, rows.Err()
}

// queryOne returns [ErrNotFound] if there is no row.
func queryOne[T any, P record[T]](ctx context.Context, s *statements, query string, args ...any) (row T, err error) {
	all, err := queryAll[T, P](ctx, s, query, args...)
	if err != nil {
		return row, err
	}
	if len(all) == 0 {
		return row, ErrNotFound
	}
	return all[0], nil
}

// number is a row of one integer.
type number int64

func (n *number) columns() []any { return []any{(*int64)(n)} }

// blob is a row of one string of bytes.
type blob struct{ bytes []byte }

func (b *blob) columns() []any { return []any{&b.bytes} }

// instant scans microseconds since 1970 into a time; 0 is the zero time.
type instant time.Time

func (t *instant) Scan(column any) error {
	var n sql.NullInt64
	err := n.Scan(column)
	if n.Int64 != 0 {
		*t = instant(time.UnixMicro(n.Int64).UTC())
	}
	return err
}

// jsonColumn scans JSON into what it points at; NULL and "" leave that alone.
type jsonColumn struct{ into any }

func (c jsonColumn) Scan(column any) error {
	var text sql.Null[[]byte]
	if err := text.Scan(column); err != nil || len(text.V) == 0 {
		return err
	}
	return json.Unmarshal(text.V, c.into)
}

func micros(t time.Time) int64 {
	if t.IsZero() {
		return 0
	}
	return t.UnixMicro()
}
