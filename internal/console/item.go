package console

import (
	"cmp"
	"slices"

	"github.com/moderation/moderation/audit"
	"github.com/moderation/moderation/internal/auth"
	"github.com/moderation/moderation/internal/console/annotate"
	"github.com/moderation/moderation/pipeline"
)

const eventsShown = 30

// rejectionReasons are keys of messages. Each has the digit of its place as its key.
var rejectionReasons = []string{"spam", "fraud", "gambling", "sexual", "abuse", "illegal", "privacy"}

type itemView struct {
	pipeline.Dossier
	Article *article
	Edit    *editView
	Events  []pipeline.Event // the latest, newest first
	Handed  *pipeline.Event  // the escalation that the case waits under
	Reasons []numberedReason
	Shift   shift
	Last    pipeline.ID // the item decided before this one
	Typed   string      // a reason that was refused

	Hindrance string // why the reviewer cannot decide the case
	Withdraws bool   // the revision is live, so rejecting it takes the item down

	Reviews, MayDecide, Holds, MayAmend, MayReadPolicy, MaySearch, MayTakeDown, MayRestore, MayReopen bool
}

type numberedReason struct {
	Digit int
	Text  string
}

// An editView is how a revision differs from the approved one.
type editView struct {
	Title, Body    []annotate.Change
	Added, Removed int // files
}

func (c *console) showItem(r *request) error {
	view, err := c.itemView(r)
	if err != nil {
		return err
	}
	return r.render("item", view)
}

func (c *console) itemView(r *request) (*itemView, error) {
	id, err := r.id("id")
	if err != nil {
		return nil, err
	}
	d, err := c.Pipeline.Dossier(r.Context(), id, r.who.Reviewer())
	if err != nil {
		return nil, err
	}
	if d.Case == nil && d.Approved != nil && !r.URL.Query().Has("latest") {
		d.Revision, d.Approved = *d.Approved, nil // what readers get, and what a takedown or a restoration is about
	}
	scene, err := c.Moderator.Scene(d.Item.Scene)
	if err != nil { // the policy has dropped it, and it is needed only for colours
		scene, _ = c.Moderator.Scene(audit.DefaultScene)
	}
	live := slices.Contains([]pipeline.State{pipeline.Published, pipeline.Approved, pipeline.Scheduled}, d.Item.State)
	v := &itemView{
		Dossier: d, Article: newArticle(d.Revision.Content, d.Revision.Findings, scene), Shift: r.shift(), Typed: r.PostFormValue("words"),
		Hindrance:     r.hindrance(d),
		Withdraws:     live && d.Item.Revision == d.Revision.Number,
		Reviews:       r.who.Can(auth.Review),
		MayDecide:     d.Case != nil && d.Obstacle == "" && r.who.Can(auth.Review),
		Holds:         d.Case != nil && d.Case.ClaimedBy == r.who.Name,
		MayAmend:      r.who.Can(auth.AmendLists),
		MayReadPolicy: r.who.Can(auth.ReadPolicy),
		MaySearch:     r.who.Can(auth.Takedown),
		MayTakeDown:   r.who.Can(auth.Takedown) && live,
		MayRestore:    r.who.Can(auth.BulkTakedown) && d.Item.State == pipeline.TakenDown,
		MayReopen:     r.who.Can(auth.BulkTakedown) && d.Reopenable && (d.Item.Edit == nil || d.Item.Edit.Number == d.Revision.Number),
	}
	v.Last, _ = r.idField("last") // without it, there is no link
	if d.Approved != nil {
		v.Edit = compareRevisions(d.Approved.Content, d.Revision.Content)
	}
	for _, e := range slices.Backward(d.History) {
		if len(v.Events) < eventsShown {
			v.Events = append(v.Events, e)
		}
		if e.Type == pipeline.EventEscalated && e.Actor != "" && d.Case != nil && d.Case.Senior {
			v.Handed = cmp.Or(v.Handed, &e)
		}
	}
	for i, key := range rejectionReasons {
		v.Reasons = append(v.Reasons, numberedReason{i + 1, r.t("rejection." + key)})
	}
	return v, nil
}

func (r *request) hindrance(d pipeline.Dossier) string {
	switch d.Obstacle {
	case pipeline.ObstacleClaimed: // perhaps on the item's other case
		return r.t("obstacle.claimed", cmp.Or(d.Case.ClaimedBy, r.t("obstacle.somebody")))
	case pipeline.ObstacleEscalated:
		return r.t("obstacle.escalated")
	case pipeline.ObstacleOwnRuling:
		return r.t("obstacle.own_ruling")
	default:
		return ""
	}
}

func compareRevisions(approved, edited pipeline.Content) *editView {
	onlyIn := func(a, b pipeline.Content) (n int) {
		for _, m := range a.Media {
			if !slices.ContainsFunc(b.Media, func(o pipeline.Media) bool { return o.SHA256 == m.SHA256 }) {
				n++
			}
		}
		return n
	}
	return &editView{
		Title: annotate.Difference(approved.Title, edited.Title), Body: annotate.Difference(approved.Body, edited.Body),
		Added: onlyIn(edited, approved), Removed: onlyIn(approved, edited),
	}
}
