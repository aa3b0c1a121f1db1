package auth

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"io"
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/moderation/moderation/internal/sqlrows"
	"github.com/moderation/moderation/internal/textfile"
	"github.com/moderation/moderation/pipeline/schema"
)

const (
	maxField, maxDetail = 1024, 4096 // bytes; the rest is cut off, as the deed is done
	logPage, maxLogPage = 50, 1000
)

// An Action is a line of the log of who did what.
type Action struct {
	ID     int64     `json:"id"`
	At     time.Time `json:"at"`
	Actor  string    `json:"actor" doc:"A user or a token; empty for a stranger."`
	What   string    `json:"what"`
	Target string    `json:"target,omitempty"`
	Detail string    `json:"detail,omitempty"`
}

// Record adds an action to the log, and gives it its ID and time.
func (p *People) Record(ctx context.Context, action Action) error { return record(ctx, p.db, action) }

func record(ctx context.Context, q querier, a Action) error {
	cut := func(s string, size int) string { return strings.ToValidUTF8(s[:min(len(s), size)], "") }
	return exec(ctx, q, "INSERT INTO actions (at, actor, what, target, detail) VALUES (?, ?, ?, ?, ?)",
		time.Now().UnixMicro(), cut(a.Actor, maxField), cut(a.What, maxField), cut(a.Target, maxField), cut(a.Detail, maxDetail))
}

// A LogQuery picks actions. Its zero value gives the latest of all.
type LogQuery struct {
	Actor, What, Target string
	Before              int64 // a page's Next
	Limit               int
}

// A LogPage holds actions, the latest first.
type LogPage struct {
	Actions []Action `json:"actions"`
	Next    int64    `json:"next,omitempty" doc:"Pass it as before for the following page."`
}

// Log returns a page of the log.
func (p *People) Log(ctx context.Context, q LogQuery) (LogPage, error) {
	q.Actor, q.What, q.Target = strings.TrimSpace(q.Actor), strings.TrimSpace(q.What), strings.TrimSpace(q.Target)
	if q.Actor != "" {
		known, err := accounts(ctx, p.db, "folded = ?", fold(q.Actor))
		if err != nil {
			return LogPage{}, err
		}
		if len(known) > 0 {
			q.Actor = known[0].Name
		}
	}
	where, args := "id < ?", []any{cmp.Or(q.Before, math.MaxInt64)}
	for _, filter := range [][2]string{{"actor", q.Actor}, {"what", q.What}, {"target", q.Target}} {
		if filter[1] != "" {
			where, args = where+" AND "+filter[0]+" = ?", append(args, filter[1])
		}
	}
	limit := min(cmp.Or(max(q.Limit, 0), logPage), maxLogPage)
	actions, err := sqlrows.All(ctx, p.db, func(rows *sql.Rows) (a Action, err error) {
		var at int64
		err = rows.Scan(&a.ID, &at, &a.Actor, &a.What, &a.Target, &a.Detail)
		a.At = time.UnixMicro(at).UTC()
		return a, err
	}, "SELECT id, at, actor, what, target, detail FROM actions"+p.indexFor(q)+" WHERE "+where+" ORDER BY id DESC LIMIT ?", append(args, limit+1)...)
	if len(actions) > limit {
		return LogPage{actions[:limit], actions[limit-1].ID}, err
	}
	return LogPage{Actions: actions}, err
}

// indexFor names the index, because each planner sometimes picks one that reads half of the log.
func (p *People) indexFor(q LogQuery) string {
	var index string
	switch {
	case q.Target != "":
		index = "actions_target"
	case q.Actor != "" && q.What != "":
		index = "actions_actor_what"
	case q.Actor != "":
		index = "actions_actor"
	case q.What != "":
		index = "actions_what"
	default:
		return ""
	}
	if schema.DialectOf(p.db) == schema.MySQL {
		return " FORCE INDEX (" + index + ")"
	}
	return " INDEXED BY " + index
}

// Deeds lists the values of What that the log holds.
func (p *People) Deeds(ctx context.Context) (deeds []string, err error) {
	// One step of the index for each, where DISTINCT could read every row.
	for last := ""; ; deeds = append(deeds, last) {
		err := p.db.QueryRowContext(ctx, "SELECT what FROM actions WHERE what > ? ORDER BY what LIMIT 1", last).Scan(&last)
		if errors.Is(err, sql.ErrNoRows) {
			return deeds, nil
		}
		if err != nil {
			return nil, err
		}
	}
}

// ExportLog writes all actions that q picks as CSV that is safe in a spreadsheet.
func (p *People) ExportLog(ctx context.Context, w io.Writer, q LogQuery) error {
	out := []byte("\uFEFFid,at,actor,what,target,detail\n") // Excel takes the mark to mean UTF-8
	for q.Limit = maxLogPage; ; out = out[:0] {
		page, err := p.Log(ctx, q)
		if err != nil {
			return err
		}
		for _, a := range page.Actions {
			out = textfile.AppendRow(out, []string{strconv.FormatInt(a.ID, 10), a.At.Format(time.RFC3339), a.Actor, a.What, a.Target, strings.TrimSpace(a.Detail)})
		}
		if _, err := w.Write(out); err != nil || page.Next == 0 {
			return err
		}
		q.Before = page.Next
	}
}
