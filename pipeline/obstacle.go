package pipeline

import (
	"context"
	"errors"
	"fmt"
	"time"
)

// An Obstacle is why a reviewer cannot decide a case. As an error it is also an
// [ErrConflict] or, for the last two, an [ErrForbidden].
type Obstacle string

// The obstacles.
const (
	ObstacleNoCase    Obstacle = "no_case"   // it has been decided, or the item has changed
	ObstacleClaimed   Obstacle = "claimed"   // by somebody else
	ObstacleStale     Obstacle = "stale"     // a report or a hit has come since the reviewer looked
	ObstacleEscalated Obstacle = "escalated" // and the reviewer is not senior
	ObstacleOwnRuling Obstacle = "own_ruling"
)

func (o Obstacle) Error() string {
	switch o {
	case ObstacleClaimed:
		return "another reviewer has it"
	case ObstacleStale:
		return "its reports or hits have changed since you opened it; look at it again"
	case ObstacleEscalated:
		return "it was escalated, and needs a senior reviewer"
	case ObstacleOwnRuling:
		return "an appeal needs another reviewer than the one whose decision it contests"
	}
	return "no such case is open"
}

// Is lets callers treat an obstacle as the broader error.
func (o Obstacle) Is(target error) bool {
	if o == ObstacleEscalated || o == ObstacleOwnRuling {
		return target == ErrForbidden
	}
	return target == ErrConflict
}

func isObstacle(err error) bool { return errors.As(err, new(Obstacle)) }

func ignoringObstacle(err error) error {
	if isObstacle(err) {
		return nil
	}
	return err
}

func errNoCase(row *itemRow) error {
	return fmt.Errorf("%w: item %s is %s and does not wait for review", ObstacleNoCase, row.id, row.state())
}

// mayDecide returns an [Obstacle] unless r may decide c, one of an item's open cases.
func (r Reviewer) mayDecide(ctx context.Context, s *statements, c Case, open []Case) error {
	for _, other := range open {
		if other.Revision == c.Revision && other.Senior && !r.Senior {
			return fmt.Errorf("item %s: %w", c.Item, ObstacleEscalated)
		}
	}
	if c.Kind == CaseAppeal {
		barred, err := queryAll[number](ctx, s, "SELECT 1 FROM skips WHERE item_id = ? AND revision = ? AND actor = ? AND ends_at = ?",
			c.Item, c.Revision, r.Name, int64(skipForGood))
		if err != nil {
			return err
		}
		if len(barred) > 0 {
			return fmt.Errorf("item %s: %w", c.Item, ObstacleOwnRuling)
		}
	}
	for _, other := range open {
		if other.ClaimedBy != "" && other.ClaimedBy != r.Name {
			return fmt.Errorf("item %s: %w: %s, until %s", c.Item, ObstacleClaimed, other.ClaimedBy, other.ClaimedUntil.Format(time.RFC3339))
		}
	}
	return nil
}
