package pipeline

// Most of a busy writer's statements claim or finish a job. Where a statement
// costs a round trip, the ordinary cases of a whole batch are settled first, in
// four. Any other case is left to claimJob and finishJob.

import (
	"math/bits"
	"slices"
	"strings"
)

// A jobStep says that a change will begin by claiming or finishing a job.
type jobStep struct {
	job     ID
	version int64
	claim   bool
}

func claiming(t Ticket) jobStep  { return jobStep{t.Job, t.Version, true} }
func finishing(t Ticket) jobStep { return jobStep{t.Job, t.Version, false} }

// settleJobs is for MySQL alone. It names the index because a scan, which is
// chosen for a small table, would wait for other nodes' rows.
func (tx *transaction) settleJobs(batch []*request, node int64) error {
	steps := map[jobStep]bool{}
	var ids, claimed, finished, items []any
	for _, r := range batch {
		if r.step.job != 0 {
			steps[r.step], ids = true, append(ids, r.step.job)
		}
	}
	if len(ids) < 2 {
		return nil
	}
	list, ids := inList(ids)
	jobs, err := queryAll[job](tx.ctx, tx.sql,
		"SELECT "+jobColumns+" FROM jobs FORCE INDEX (PRIMARY) WHERE due_at IS NOT NULL AND id IN "+list+" FOR UPDATE", ids...)
	if err != nil {
		return err
	}
	tx.settled = map[jobStep]job{}
	for _, j := range jobs {
		if step := finishing(j.Ticket); steps[step] {
			tx.settled[step], finished, items = j, append(finished, j.Job), append(items, j.item)
		} else if step := claiming(j.Ticket); steps[step] && !j.node.Valid && !tx.now.Before(j.Due) {
			j.lease(node, tx.now)
			j.Version++
			tx.settled[step], claimed = j, append(claimed, j.Job)
		}
	}
	if len(claimed) > 0 {
		list, ids := inList(claimed)
		err = tx.exec("UPDATE jobs FORCE INDEX (PRIMARY) SET version = version + 1, attempts = attempts + 1, node = ?, due_at = ? WHERE id IN "+list,
			append([]any{node, micros(tx.now.Add(lease))}, ids...)...)
	}
	if err != nil || len(finished) == 0 {
		return err
	}
	list, ids = inList(finished)
	if err := tx.exec("DELETE jobs FROM jobs FORCE INDEX (PRIMARY) WHERE id IN "+list, ids...); err != nil {
		return err
	}
	list, ids = inList(items)
	rows, err := queryAll[itemRow](tx.ctx, tx.sql, "SELECT "+itemColumns+" FROM items WHERE id IN "+list, ids...)
	tx.fetched = make(map[ID]itemRow, len(rows))
	for _, row := range rows {
		tx.fetched[row.id] = row
	}
	return err
}

// loadJobItem is loadItem for a job that is being finished.
func (tx *transaction) loadJobItem(j job) (itemRow, error) {
	if row, ok := tx.fetched[j.item]; ok {
		return row, nil
	}
	return loadItem(tx.ctx, tx.sql, j.item)
}

// takeSettled gives a settled step to the first change that asks, as its own write.
func (tx *transaction) takeSettled(step jobStep) (job, bool) {
	j, ok := tx.settled[step]
	if ok {
		delete(tx.settled, step)
		tx.writes++
	}
	return j, ok
}

// inList pads values to a power of two, so that few statements are prepared.
func inList(values []any) (list string, padded []any) {
	size := 1 << bits.Len(uint(len(values)-1))
	return "(?" + strings.Repeat(", ?", size-1) + ")", append(values, slices.Repeat(values[:1], size-len(values))...)
}
