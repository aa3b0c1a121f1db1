// Package backtest shows what a draft policy would have done to past items.
package backtest

import (
	"context"
	"database/sql"
	"log/slog"

	"github.com/moderation/moderation/pipeline"
)

// A Service runs backtests and keeps their reports.
type Service struct{}

// Open brings the service's table up to date.
func Open(ctx context.Context, db *sql.DB, p *pipeline.Pipeline, log *slog.Logger) (*Service, error) {
	return &Service{}, nil
}

// Close stops the backtests that this node runs.
func (s *Service) Close() {}
