package pipeline

import (
	"cmp"
	"context"
	"math"
	"slices"
	"time"
)

const (
	defaultPageSize = 50
	maxPageSize     = 500
	maxPageBytes    = 8 << 20 // of bodies in a page of items
	idLeeway        = 24 * time.Hour
)

// A Cursor selects one page of a list.
type Cursor struct {
	After ID  // the Next of the previous page
	Limit int // 50 if zero; at most 500
}

func (c Cursor) size() int { return min(cmp.Or(max(c.Limit, 0), defaultPageSize), maxPageSize) }

// cut ends a page after size entries. If there are more, it says where to go on.
func cut[T any](all []T, size int, id func(T) ID) (page []T, next ID) {
	if len(all) <= size {
		return all, 0
	}
	return all[:size], id(all[size-1])
}

// A query is a statement to whose WHERE clause conditions are added.
type query struct {
	text string
	args []any
}

func (q *query) and(given bool, condition string, arg any) {
	if given {
		q.text, q.args = q.text+" AND "+condition, append(q.args, arg)
	}
}

// An ItemFilter selects the items that match all that it sets.
type ItemFilter struct {
	State        State
	Scene        string
	Author       string
	ExternalID   string
	Since, Until time.Time // made at or after the one, and before the other
	Cursor
}

// An ItemPage is part of a list of items.
type ItemPage struct {
	Items []Item `json:"items"`
	Next  ID     `json:"next,omitempty"` // for [Cursor.After]; zero at the end
}

// Items lists items, newest first. A page of long ones may be shorter than its limit.
func (p *Pipeline) Items(ctx context.Context, f ItemFilter) (ItemPage, error) {
	if f.State != "" && !slices.Contains(extant, f.State) {
		return ItemPage{}, invalid("state %.40q is not one of %v", f.State, extant)
	}
	q := query{text: "SELECT id FROM items WHERE deleted = 0"}
	q.and(f.After != 0, "id < ?", f.After)
	q.and(f.ExternalID != "", "external_id <> '' AND external_id = ?", f.ExternalID) // as SQLite's partial index says it
	q.and(f.Author != "", "author = ?", f.Author)
	// Lacking statistics, a planner may choose the index that selects most.
	// COALESCE hides from it all but the narrowest.
	narrow := f.ExternalID != "" || f.Author != ""
	byScene := !narrow && f.Scene != "" && (f.State == "" || f.State == Published || f.State == Approved)
	byState := !narrow && !byScene && f.State != ""
	q.and(byScene, "scene = ?", f.Scene)
	q.and(byState, "state = ?", f.State)
	q.and(!byScene && f.Scene != "", "COALESCE(scene, '') = ?", f.Scene)
	q.and(!byState && f.State != "", "COALESCE(state, '') = ?", f.State)
	q.and(!f.Since.IsZero(), "created_at >= ?", micros(f.Since))
	q.and(!f.Until.IsZero(), "created_at < ?", micros(f.Until))
	// An ID is made about when its item is, so these spare the scan the rest of the table.
	q.and(!f.Since.IsZero(), "id >= ?", firstID(f.Since.Add(-idLeeway)))
	q.and(!f.Until.IsZero(), "id <= ?", firstID(f.Until.Add(idLeeway)))
	ids, err := queryAll[number](ctx, p.sql, q.text+" ORDER BY id DESC LIMIT ?", append(q.args, f.size()+1)...)
	if err != nil {
		return ItemPage{}, err
	}

	page, bytes := ItemPage{Items: []Item{}}, 0
	for i, id := range ids {
		if i == f.size() || bytes > maxPageBytes {
			page.Next = ID(ids[i-1])
			break
		}
		item, err := p.itemOrRemains(ctx, ID(id))
		if err != nil {
			return ItemPage{}, err
		}
		if item.State == Deleted || f.State != "" && item.State != f.State { // it has just changed
			continue
		}
		page.Items = append(page.Items, item)
		if bytes += len(item.Body); item.Edit != nil {
			bytes += len(item.Edit.Body)
		}
	}
	return page, nil
}

// firstID is the lowest ID that could be made at t.
func firstID(t time.Time) ID {
	const shift = numberBits + counterBits
	return ID(min(max(t.UnixMilli()-epochMillis, 0), math.MaxInt64>>shift) << shift)
}
