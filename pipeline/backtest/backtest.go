// Package backtest shows what a draft policy would have done to past items.
//
// It replays each item under the policy in force and under the draft, so every
// difference is the draft's doing. It changes no item, reads no uploaded file and
// calls no remote auditor: see [audit.Moderator.Replay].
package backtest

import (
	"time"

	"github.com/moderation/moderation/audit"
	"github.com/moderation/moderation/pipeline"
)

// A State is where a backtest stands.
type State string

// The states of a backtest. One that is not done covers the items that it reached.
const (
	Running State = "running"
	Done    State = "done"
	Stopped State = "stopped" // by a person
	Failed  State = "failed"  // or its node stopped
)

// A Request chooses the items, which are taken newest first.
type Request struct {
	Actor string `json:"actor"`
	Days  int    `json:"days"`  // how far back; 30 if zero
	Limit int    `json:"limit"` // the most items; 100,000 if zero
}

// A Backtest is a report, finished or so far.
type Backtest struct {
	ID    int64  `json:"id"`
	State State  `json:"state"`
	Error string `json:"error,omitempty"`
	Request
	InForce   string    `json:"in_force"` // the two policies, by [audit.Moderator.PolicyVersion]
	Draft     string    `json:"draft"`
	StartedAt time.Time `json:"started_at"`
	Seconds   float64   `json:"seconds"` // that it has run

	Items    int       `json:"items"`           // read so far
	Expected int       `json:"expected"`        // an estimate of how many there are
	Oldest   time.Time `json:"oldest,omitzero"` // of those read

	// Unchecked items are in no other figure: one of the policies cannot audit
	// them, as when it lacks their scene.
	Unchecked int `json:"unchecked"`

	// WithMedia items have pictures or video, which were not read again. What
	// was found in them before is judged by each policy's thresholds.
	WithMedia int `json:"with_media"`

	Summary
	ReviewsADay Rates     `json:"reviews_a_day"` // with spot checks
	Approved    Agreement `json:"approved"`      // the items that people approved
	Rejected    Agreement `json:"rejected"`

	Examples []Example `json:"examples,omitempty"` // some of each flip; not in lists of backtests
}

// Rates are a figure under each policy.
type Rates struct {
	Before float64 `json:"before"`
	After  float64 `json:"after"`
}

// An Agreement says what each policy does with the items that people decided one way.
type Agreement struct {
	Before Counts `json:"before"`
	After  Counts `json:"after"`
}

// An Example is an item that flips.
type Example struct {
	Item     pipeline.ID        `json:"item"`
	Revision int                `json:"revision"`
	From     audit.Verdict      `json:"from"`
	To       audit.Verdict      `json:"to"`
	Decision pipeline.EventType `json:"decision,omitempty"` // a person's
	Cause
	Part  string `json:"part,omitempty"` // where the cause is
	Start int    `json:"start"`

	Excerpt string `json:"excerpt,omitempty"` // empty once the item is deleted
}

// Overrules reports whether the draft would act against a person's decision.
func (e Example) Overrules() bool {
	return e.Decision == pipeline.EventApproved && e.To == audit.Block || e.Decision == pipeline.EventRejected && e.To == audit.Pass
}
