package backtest

import (
	"cmp"
	"context"
	"database/sql"
	"embed"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"sync"
	"time"

	"github.com/moderation/moderation/audit"
	"github.com/moderation/moderation/internal/sqlrows"
	"github.com/moderation/moderation/pipeline"
	"github.com/moderation/moderation/pipeline/schema"
)

//go:embed migrations
var migrations embed.FS

var tables = schema.Register("backtest", migrations)

// The bounds of a [Request].
const (
	MaxDays  = 3660
	MaxItems = 10_000_000
)

const (
	defaultDays  = 30
	defaultLimit = 100_000
	keptReports  = 50

	saveEvery = 500 * time.Millisecond
	silence   = 30 * time.Second // after which a backtest's node counts as gone
	nodeGone  = "the node that ran it stopped"
)

// A Service runs backtests, one at a time on all nodes together, and keeps
// their progress and reports in SQL, where any node reads them.
type Service struct {
	db       *sql.DB
	pipeline *pipeline.Pipeline
	log      *slog.Logger

	mu      sync.Mutex // orders Start and Close
	open    context.Context
	close   context.CancelFunc
	running sync.WaitGroup
}

// Open brings the service's table up to date.
func Open(ctx context.Context, db *sql.DB, p *pipeline.Pipeline, log *slog.Logger) (*Service, error) {
	if err := tables.Migrate(ctx, db); err != nil {
		return nil, err
	}
	s := &Service{db: db, pipeline: p, log: cmp.Or(log, slog.Default())}
	s.open, s.close = context.WithCancel(context.WithoutCancel(ctx))
	return s, nil
}

// Close ends the backtest that this node runs, if any. Call it before closing the pipeline.
func (s *Service) Close() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.close()
	s.running.Wait()
}

// Start begins to compare draft with the policy in force, both as they are now.
// It returns [pipeline.ErrConflict] while another backtest runs.
func (s *Service) Start(ctx context.Context, draft *audit.Moderator, request Request) (Backtest, error) {
	if request.Days < 0 || request.Days > MaxDays || request.Limit < 0 || request.Limit > MaxItems {
		return Backtest{}, fmt.Errorf("%w: a backtest covers 1 to %d days, and 1 to %d items", pipeline.ErrInvalid, MaxDays, MaxItems)
	}
	request.Days, request.Limit = cmp.Or(request.Days, defaultDays), cmp.Or(request.Limit, defaultLimit)
	r := &run{pipeline: s.pipeline, before: s.pipeline.Moderator().Snapshot(), after: draft.Snapshot()}
	r.report = Backtest{
		State: Running, Request: request, InForce: r.before.PolicyVersion(), Draft: r.after.PolicyVersion(), StartedAt: time.Now().UTC(),
	}

	s.mu.Lock()
	defer s.mu.Unlock()
	if s.open.Err() != nil {
		return Backtest{}, pipeline.ErrClosed
	}
	var err error
	if r.report.ID, err = s.insert(ctx, r.snapshot()); err != nil {
		return Backtest{}, err
	}
	begun := r.snapshot()
	s.running.Go(func() { s.carryOut(r) })
	return begun, nil
}

func (s *Service) insert(ctx context.Context, b Backtest) (id int64, err error) {
	report, err := json.Marshal(b)
	if err != nil {
		return 0, err
	}
	_, err = s.db.ExecContext(ctx, "UPDATE backtests SET running = NULL, state = ? WHERE running = 1 AND heard_at < ?", Failed, time.Now().Add(-silence).UnixMicro())
	if err != nil {
		return 0, err
	}
	result, err := s.db.ExecContext(ctx, "INSERT INTO backtests (running, state, draft, heard_at, report) VALUES (1, ?, ?, ?, ?)",
		Running, b.Draft, time.Now().UnixMicro(), string(report))
	if err != nil {
		if s.db.QueryRowContext(ctx, "SELECT id FROM backtests WHERE running = 1").Scan(&id) == nil {
			err = fmt.Errorf("%w: backtest %d is still running; wait for it, or stop it", pipeline.ErrConflict, id)
		}
		return 0, err
	}
	return result.LastInsertId()
}

func (s *Service) carryOut(r *run) {
	ctx, cancel := context.WithCancel(s.open)
	defer cancel()
	ended := make(chan error)
	go func() { ended <- r.replayAll(ctx) }()
	for tick := time.Tick(saveEvery); ; {
		select {
		case <-tick:
			if wanted := s.save(r.snapshot()); !wanted {
				cancel()
			}
		case err := <-ended:
			b := r.snapshot()
			switch b.State = Failed; {
			case err == nil:
				b.State, b.Expected = Done, b.Items
			case ctx.Err() == nil:
				s.log.Error("a backtest failed", "backtest", b.ID, "error", err)
				b.Error = "the items could not be read; the server's log has the cause"
			}
			s.save(b)
			return
		}
	}
}

// save reports false if the backtest has been stopped. An outage only delays its progress.
func (s *Service) save(b Backtest) (wanted bool) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(s.open), silence/2)
	defer cancel()
	var changed int64
	report, err := json.Marshal(b)
	if err == nil {
		changed, err = s.exec(ctx, "UPDATE backtests SET running = ?, state = ?, heard_at = ?, report = ? WHERE id = ? AND running = 1",
			sql.NullBool{Bool: true, Valid: b.State == Running}, b.State, time.Now().UnixMicro(), string(report), b.ID)
	}
	if err == nil && b.State != Running {
		_, err = s.exec(ctx, "DELETE FROM backtests WHERE id <= (SELECT id FROM (SELECT id FROM backtests ORDER BY id DESC LIMIT 1 OFFSET ?) oldest)", keptReports)
	}
	if err != nil {
		s.log.Warn("cannot save a backtest", "backtest", b.ID, "error", err)
	}
	return err != nil || changed > 0
}

func (s *Service) exec(ctx context.Context, query string, args ...any) (changed int64, err error) {
	result, err := s.db.ExecContext(ctx, query, args...)
	if err != nil {
		return 0, err
	}
	return result.RowsAffected()
}

// Stop ends a backtest, on whichever node it runs. One that has ended stays as it is.
func (s *Service) Stop(ctx context.Context, id int64) (Backtest, error) {
	if _, err := s.exec(ctx, "UPDATE backtests SET running = NULL, state = ? WHERE id = ? AND running = 1", Stopped, id); err != nil {
		return Backtest{}, err
	}
	return s.Backtest(ctx, id)
}

// Backtest returns one, with its examples.
func (s *Service) Backtest(ctx context.Context, id int64) (Backtest, error) {
	b, err := s.one(ctx, "WHERE id = ?", id)
	if err != nil {
		return b, fmt.Errorf("backtest %d: %w", id, err)
	}
	for i := range b.Examples {
		e := &b.Examples[i]
		revision, err := s.pipeline.Revision(ctx, e.Item, e.Revision)
		if err != nil && !errors.Is(err, pipeline.ErrNotFound) {
			return Backtest{}, err
		}
		e.Excerpt = revision.Excerpt(e.Part, e.Start)
	}
	return b, nil
}

// Latest returns, without its examples, the newest finished backtest of the
// draft with this [audit.Moderator.PolicyVersion], or [pipeline.ErrNotFound].
func (s *Service) Latest(ctx context.Context, draft string) (Backtest, error) {
	b, err := s.one(ctx, "WHERE draft = ? AND state = ? ORDER BY id DESC LIMIT 1", draft, Done)
	b.Examples = nil
	return b, err
}

// Backtests lists the last 50, newest first, without their examples.
func (s *Service) Backtests(ctx context.Context) ([]Backtest, error) {
	all, err := s.load(ctx, "ORDER BY id DESC LIMIT ?", keptReports)
	for i := range all {
		all[i].Examples = nil
	}
	return all, err
}

func (s *Service) one(ctx context.Context, where string, args ...any) (Backtest, error) {
	all, err := s.load(ctx, where, args...)
	if err != nil || len(all) == 0 {
		return Backtest{}, cmp.Or(err, pipeline.ErrNotFound)
	}
	return all[0], nil
}

func (s *Service) load(ctx context.Context, where string, args ...any) ([]Backtest, error) {
	return sqlrows.All(ctx, s.db, scanBacktest, "SELECT id, state, heard_at, report FROM backtests "+where, args...)
}

func scanBacktest(rows *sql.Rows) (b Backtest, err error) {
	var (
		id, heard int64
		state     State
		report    []byte
	)
	if err := rows.Scan(&id, &state, &heard, &report); err != nil {
		return b, err
	}
	if err := json.Unmarshal(report, &b); err != nil {
		return b, err
	}
	if b.ID, b.State = id, state; state == Running && time.Since(time.UnixMicro(heard)) > silence {
		b.State = Failed
	}
	if b.State == Failed {
		b.Error = cmp.Or(b.Error, nodeGone)
	}
	return b, nil
}
