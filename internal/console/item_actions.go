package console

import (
	"cmp"
	"fmt"
	"net/http"

	"github.com/moderation/moderation/pipeline"
)

// onItem makes a handler of an action, which the log knows by the API's name for it.
// If the action is refused, the item is shown as it now stands, under the cause.
func (c *console) onItem(operation string, act func(*request, pipeline.ID, pipeline.Decision) error) func(*request) error {
	return func(r *request) error {
		id, err := r.id("id")
		if err != nil {
			return err
		}
		d, err := r.decision()
		if err != nil {
			return err
		}
		r.action.What, r.action.Detail = operation, d.Reason
		cause := act(r, id, d)
		if cause == nil {
			return nil
		}
		view, err := c.itemView(r)
		if err != nil {
			return cause
		}
		return r.renderForm("item", view, cause)
	}
}

// decision names the revision and the case that were on the page, so that it
// cannot fall on what the reviewer has not seen.
func (r *request) decision() (d pipeline.Decision, err error) {
	d = pipeline.Decision{Actor: r.who.Name, Senior: r.who.Reviewer().Senior, Reason: r.field("words")}
	if listed := r.field("reason"); listed != "" && d.Reason != "" {
		d.Reason = r.t("desk.reason_and_words", listed, d.Reason)
	} else {
		d.Reason = cmp.Or(listed, d.Reason)
	}
	if d.Case, err = r.idField("case"); err != nil {
		return d, err
	}
	d.Revision, err = r.number("revision")
	return d, err
}

func (c *console) claimItem(r *request, id pipeline.ID, _ pipeline.Decision) error {
	if r.URL.Query().Has("renew") {
		return c.renewClaim(r, id)
	}
	if _, err := c.Pipeline.Claim(r.Context(), id, r.who.Reviewer()); err != nil {
		return err
	}
	r.redirect(r.shift().itemPath(id))
	return nil
}

func (c *console) renewClaim(r *request, id pipeline.ID) error {
	r.action.What = ""
	if err := c.Pipeline.Renew(r.Context(), id, r.who.Reviewer()); err != nil {
		return err
	}
	r.w.WriteHeader(http.StatusNoContent)
	return nil
}

func (c *console) releaseItem(r *request, id pipeline.ID, _ pipeline.Decision) error {
	if err := c.Pipeline.Release(r.Context(), id, r.who.Reviewer()); err != nil {
		return err
	}
	r.redirect(r.shift().queuePath())
	return nil
}

func (c *console) approveItem(r *request, id pipeline.ID, d pipeline.Decision) error {
	return c.ruleOn(r, id, pipeline.Ruling{Decision: d, Approve: true}, r.t("desk.approved"))
}

func (c *console) rejectItem(r *request, id pipeline.ID, d pipeline.Decision) error {
	return c.ruleOn(r, id, pipeline.Ruling{Decision: d}, r.t("desk.rejected", d.Reason))
}

func (c *console) ruleOn(r *request, id pipeline.ID, ruling pipeline.Ruling, outcome string) (err error) {
	ruling.Copies = r.field("copies") != ""
	if ruling.Stamp, err = r.number("stamp"); err != nil {
		return err
	}
	ruled, err := c.Pipeline.Decide(r.Context(), id, ruling)
	if err != nil {
		return err
	}
	if ruled.Copies > 0 {
		outcome += r.t("desk.with_copies", ruled.Copies)
		r.action.Detail += fmt.Sprintf(" (copies: %d)", ruled.Copies)
	}
	return c.moveOn(r, id, outcome)
}

func (c *console) skipItem(r *request, id pipeline.ID, _ pipeline.Decision) error {
	if err := c.Pipeline.Skip(r.Context(), id, r.who.Reviewer()); err != nil {
		return err
	}
	return c.moveOn(r, id, r.t("desk.skipped"))
}

func (c *console) escalateItem(r *request, id pipeline.ID, d pipeline.Decision) error {
	if _, err := c.Pipeline.Escalate(r.Context(), id, d); err != nil {
		return err
	}
	return c.moveOn(r, id, r.t("desk.escalated"))
}

func (c *console) takeDownItem(r *request, id pipeline.ID, d pipeline.Decision) error {
	if _, err := c.Pipeline.Takedown(r.Context(), id, d); err != nil {
		return err
	}
	return r.done(r.shift().itemPath(id), "state.taken_down")
}

func (c *console) restoreItem(r *request, id pipeline.ID, d pipeline.Decision) error {
	if _, err := c.Pipeline.Restore(r.Context(), id, d); err != nil {
		return err
	}
	return r.done(r.shift().itemPath(id), "event.restored")
}

func (c *console) reopenItem(r *request, id pipeline.ID, d pipeline.Decision) error {
	if _, err := c.Pipeline.Reopen(r.Context(), id, d); err != nil {
		return err
	}
	return r.done(r.shift().itemPath(id), "event.reopened")
}

func (c *console) allowHit(r *request, id pipeline.ID, _ pipeline.Decision) error {
	phrase := r.field("phrase")
	if _, err := c.Policy.Allow(r.Context(), r.who.Name, phrase); err != nil {
		return err
	}
	r.action.Detail = phrase
	return r.done(r.shift().itemPath(id), "desk.allowed", phrase)
}

func (c *console) blockUpload(r *request, id pipeline.ID, _ pipeline.Decision) error {
	media, err := r.idField("media")
	if err != nil {
		return err
	}
	if _, err := c.BlockUpload(r.Context(), media, "", "item "+id.String()); err != nil {
		return err
	}
	r.action.Detail = "media " + media.String()
	return r.done(r.shift().itemPath(id), "desk.blocked")
}
