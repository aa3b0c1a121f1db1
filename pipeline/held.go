package pipeline

import (
	"context"
	"database/sql"
	"regexp"
	"slices"
	"strings"
	"sync"
)

// maxInsertBytes keeps a statement well below any server's packet limit.
const maxInsertBytes = 512 << 10

// heldWrites holds back a transaction's plain inserts and some of its updates, and
// sends those of one form as one statement: before any other that names their table,
// or at the end. That saves most of a batch's round trips. If one fails, nobody knows
// whose row it was, so the writer runs the batch again without holding back.
//
// A nil *heldWrites holds nothing.
type heldWrites struct {
	conn    *sql.Conn
	groups  []*insertGroup // in order of first use, which puts parents before children
	updates []*updateGroup
	err     error // spoils the transaction, even if a change ignores it
}

type insertGroup struct {
	*insertForm
	rows, bytes int
	args        []any
}

// An updateGroup gives the same values to several rows.
type updateGroup struct {
	table, clauses string
	values, ids    []any
}

type insertForm struct{ query, table, row string }

var (
	plainInsert = regexp.MustCompile(`^(?:INSERT|REPLACE) INTO (\w+) \([^()]*\)\s+VALUES (\([^()]*\))$`)
	insertForms sync.Map // query → *insertForm, nil for any other statement
)

func formOf(query string) *insertForm {
	if form, ok := insertForms.Load(query); ok {
		return form.(*insertForm)
	}
	var form *insertForm
	if m := plainInsert.FindStringSubmatch(query); m != nil {
		form = &insertForm{query, m[1], m[2]}
	}
	insertForms.Store(query, form)
	return form
}

// insert reports whether it has taken the statement.
func (h *heldWrites) insert(query string, args []any) bool {
	if h == nil {
		return false
	}
	form := formOf(query)
	if form == nil {
		return false
	}
	size := 0
	for _, arg := range args {
		size += 24 // a number and its comma
		switch arg := arg.(type) {
		case string:
			size += len(arg)
		case []byte:
			size += len(arg)
		}
	}
	i := slices.IndexFunc(h.groups, func(g *insertGroup) bool { return g.insertForm == form })
	if i < 0 {
		i, h.groups = len(h.groups), append(h.groups, &insertGroup{insertForm: form})
	}
	g := h.groups[i]
	if g.bytes+size > maxInsertBytes {
		return false
	}
	g.rows, g.bytes, g.args = g.rows+1, g.bytes+size, append(g.args, args...)
	return true
}

// update takes a statement whose clauses end in "id". It must match the row, or
// the transaction fails. No row may have two waiting.
func (h *heldWrites) update(table, clauses string, values []any, id ID) {
	i := slices.IndexFunc(h.updates, func(g *updateGroup) bool { return g.clauses == clauses && slices.Equal(g.values, values) })
	if i < 0 {
		i, h.updates = len(h.updates), append(h.updates, &updateGroup{table: table, clauses: clauses, values: values})
	}
	h.updates[i].ids = append(h.updates[i].ids, id)
}

// sendFor sends the rows that query might see.
func (h *heldWrites) sendFor(ctx context.Context, query string) error {
	if h == nil {
		return nil
	}
	for _, g := range h.groups {
		if g.rows > 0 && strings.Contains(query, g.table) {
			h.send(ctx, g)
		}
	}
	for _, g := range h.updates {
		if len(g.ids) > 0 && strings.Contains(query, g.table) {
			h.sendUpdate(ctx, g)
		}
	}
	return h.err
}

func (h *heldWrites) sendAll(ctx context.Context) error {
	if h == nil {
		return nil
	}
	for _, g := range h.groups {
		h.send(ctx, g)
	}
	for _, g := range h.updates {
		h.sendUpdate(ctx, g)
	}
	return h.err
}

func (h *heldWrites) send(ctx context.Context, g *insertGroup) {
	if h.err == nil && g.rows > 0 {
		_, h.err = h.conn.ExecContext(ctx, g.query+strings.Repeat(", "+g.row, g.rows-1), g.args...)
		g.rows, g.bytes, g.args = 0, 0, nil
	}
}

func (h *heldWrites) sendUpdate(ctx context.Context, g *updateGroup) {
	if h.err != nil || len(g.ids) == 0 {
		return
	}
	list, ids := inList(g.ids)
	var result sql.Result
	result, h.err = h.conn.ExecContext(ctx, "UPDATE "+g.table+" FORCE INDEX (PRIMARY)"+g.clauses+" IN "+list, slices.Concat(g.values, ids)...)
	if h.err == nil {
		if matched, _ := result.RowsAffected(); matched != int64(len(g.ids)) {
			h.err = errStale
		}
	}
	g.ids = nil
}
