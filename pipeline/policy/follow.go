package policy

import (
	"context"
	"slices"
	"sync"
	"time"

	"github.com/moderation/moderation/audit/rulebook"
	"github.com/moderation/moderation/pipeline"
)

const pollInterval = 250 * time.Millisecond

// Run puts other nodes' versions in force here, and asks for re-scans, until
// ctx ends. While the database is away, the last version stays.
func (s *Store) Run(ctx context.Context) {
	var group sync.WaitGroup
	group.Go(func() { s.repeat(ctx, "cannot load the policy; the last version stays in force", s.refresh) })
	if s.config.Rescan != nil {
		group.Go(func() { s.repeat(ctx, "cannot ask for a re-scan", s.rescan) })
	}
	group.Wait()
}

func (s *Store) repeat(ctx context.Context, complaint string, step func(context.Context) error) {
	for failing := false; ; {
		select {
		case <-ctx.Done():
			return
		case <-time.After(pollInterval):
		}
		err := step(ctx)
		if err != nil && !failing && ctx.Err() == nil {
			s.config.Logger.Error(complaint, "error", err)
		}
		failing = err != nil
	}
}

// refresh puts the latest version in force.
func (s *Store) refresh(ctx context.Context) error {
	s.live.Lock()
	defer s.live.Unlock()
	var latest int
	if err := s.config.DB.QueryRowContext(ctx, "SELECT live FROM policy_state").Scan(&latest); err != nil || latest == s.live.version {
		return err
	}
	book, err := s.Book(ctx, latest)
	if err != nil {
		return err
	}
	s.shelf.keep(book)
	config, err := s.binder.Config(book)
	if err != nil {
		return err
	}
	if err := s.config.Moderator.ReplaceFrom(s.trial.moderator.Load(), config); err != nil {
		return err
	}
	local, err := s.config.Moderator.With(localOnly(config))
	if err != nil {
		return err
	}
	s.local.Store(local)
	s.live.version = latest
	s.config.Logger.Info("policy in force", "version", s.config.Moderator.PolicyVersion())
	return nil
}

// rescan goes by a mark in SQL, so that a crash after publishing loses no re-scan.
func (s *Store) rescan(ctx context.Context) error {
	var done, latest int
	if err := s.config.DB.QueryRowContext(ctx, "SELECT rescanned, live FROM policy_state").Scan(&done, &latest); err != nil || done >= latest {
		return err
	}
	versions, err := s.Versions(ctx, latest+1, latest-done)
	if err != nil {
		return err
	}
	if sweeps := sweepsFor(versions); len(sweeps) > 0 {
		if err := s.config.Rescan(ctx, latest, sweeps...); err != nil {
			return err
		}
	}
	_, err = s.config.DB.ExecContext(ctx, "UPDATE policy_state SET rescanned = ? WHERE id = 1 AND rescanned < ?", latest, latest)
	return err
}

func sweepsFor(versions []Version) (sweeps []pipeline.Sweep) {
	for _, v := range versions {
		if slices.ContainsFunc(v.Difference.Settings, rulebook.SettingChange.CanAddHits) {
			sweeps = append(sweeps, pipeline.SweepText, pipeline.SweepPictures)
		}
		for _, list := range v.Difference.Lists {
			switch {
			case !list.CanAddHits():
			case list.Kind == rulebook.Pictures:
				sweeps = append(sweeps, pipeline.SweepHashes)
			default:
				sweeps = append(sweeps, pipeline.SweepText, pipeline.SweepPictures)
			}
		}
	}
	slices.Sort(sweeps)
	return slices.Compact(sweeps)
}
