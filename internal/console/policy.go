package console

import (
	"encoding/json"
	"errors"
	"strconv"

	"github.com/moderation/moderation/audit/rulebook"
	"github.com/moderation/moderation/internal/auth"
	"github.com/moderation/moderation/internal/config"
	"github.com/moderation/moderation/pipeline"
	"github.com/moderation/moderation/pipeline/backtest"
	"github.com/moderation/moderation/pipeline/policy"
)

const (
	policyPath   = Path + "policy"
	publishPath  = policyPath + "/publish"
	versionsPath = policyPath + "/versions"
)

// A policyView is what every page of the policy shows.
type policyView struct {
	policy.State
	Tab     string
	Changes rulebook.Difference
	CanEdit bool
}

func (c *console) policyView(r *request, tab string) (policyView, error) {
	state, err := c.Policy.State(r.Context())
	return policyView{state, tab, state.Pending(), r.who.Can(auth.EditPolicy)}, err
}

// Waiting counts the changes that are not in force.
func (v policyView) Waiting() int {
	n := len(v.Changes.Settings)
	for _, l := range v.Changes.Lists {
		n += max(1, l.Added+l.Removed+l.Changed)
	}
	return n
}

// seenRevision is 0, which the store refuses, if the form names none.
func (r *request) seenRevision() int {
	revision, _ := r.number("revision")
	return revision
}

func (c *console) showPending(r *request) error {
	base, err := c.policyView(r, "publish")
	if err != nil {
		return err
	}
	view := struct {
		policyView
		Backtest *backtest.Backtest
	}{policyView: base}
	if base.CanEdit && base.Waiting() > 0 {
		draft, err := c.Policy.DraftModerator(r.Context())
		if errors.Is(err, pipeline.ErrInvalid) { // a merge can leave settings at odds
			return r.renderForm("policy_publish", view, err)
		} else if err != nil {
			return err
		}
		if test, err := c.Backtests.Latest(r.Context(), draft.PolicyVersion()); err == nil {
			view.Backtest = &test
		} else if !errors.Is(err, pipeline.ErrNotFound) {
			return err
		}
	}
	return r.render("policy_publish", view)
}

func (c *console) publishDraft(r *request) error {
	state, err := c.Policy.Publish(r.Context(), r.seenRevision(), r.who.Name, r.field("note"))
	if err != nil {
		return err
	}
	r.action.What, r.action.Target, r.action.Detail = "publish-policy", strconv.Itoa(state.Live.Version), r.field("note")
	return r.done(versionsPath, "policy.in_force_now", strconv.Itoa(state.Live.Version))
}

func (c *console) discardDraft(r *request) error {
	if _, err := c.Policy.Discard(r.Context(), r.seenRevision()); err != nil {
		return err
	}
	r.action.What, r.action.Target = "discard-draft", ""
	return r.done(policyPath, "policy.discarded")
}

func (c *console) showVersions(r *request) (err error) {
	const pageSize = 50
	var view struct {
		policyView
		Versions []policy.Version
		Next     int
	}
	before, err := r.number("before")
	if err != nil {
		return err
	}
	if view.policyView, err = c.policyView(r, "versions"); err != nil {
		return err
	}
	if view.Versions, err = c.Policy.Versions(r.Context(), before, pageSize); err != nil {
		return err
	}
	if n := len(view.Versions); n > 0 && view.Versions[n-1].Number > 1 {
		view.Next = view.Versions[n-1].Number
	}
	return r.render("policy_versions", view)
}

func (c *console) showVersion(r *request) (err error) {
	var view struct {
		policyView
		Version policy.Version
		Undone  rulebook.Difference // by going back to it
	}
	number, err := policy.Number(r.PathValue("version"))
	if err != nil {
		return err
	}
	if view.policyView, err = c.policyView(r, "versions"); err != nil {
		return err
	}
	if view.Version, err = c.Policy.Version(r.Context(), number); err != nil {
		return err
	}
	book, err := c.Policy.Book(r.Context(), number)
	if err != nil {
		return err
	}
	view.Undone = rulebook.Compare(view.Live, book, 0)
	return r.render("policy_version", view)
}

func (c *console) rollBack(r *request) error {
	number, err := policy.Number(r.PathValue("version"))
	if err != nil {
		return err
	}
	state, err := c.Policy.RollBack(r.Context(), number, r.who.Name, r.field("note"))
	if err != nil {
		return err
	}
	r.action.What, r.action.Target, r.action.Detail = "roll-back-policy", strconv.Itoa(number), r.field("note")
	return r.done(versionsPath, "policy.in_force_now", strconv.Itoa(state.Live.Version))
}

// exportPolicy sends a list, the settings, or all.
func (c *console) exportPolicy(r *request) error {
	if kind, name := r.listName(); kind != "" {
		list, err := c.Policy.List(r.Context(), r.field("version"), kind, name)
		if err != nil {
			return err
		}
		return r.sendFile(name+".csv", "text/csv", list.CSV())
	}
	book, err := c.Policy.Edition(r.Context(), r.field("version"))
	if err != nil {
		return err
	}
	if r.field("part") == "settings" {
		text, err := config.FormatSettings(book.Settings)
		if err != nil {
			return err
		}
		return r.sendFile("settings.toml", "application/toml", text)
	}
	text, err := json.MarshalIndent(book, "", "\t")
	if err != nil {
		return err
	}
	return r.sendFile("policy.json", "application/json", text)
}

func (c *console) importPolicy(r *request) error {
	file, name, err := r.file()
	if err != nil {
		return err
	}
	defer file.Close()
	if _, err := c.Policy.ImportDocument(r.Context(), r.seenRevision(), file); err != nil {
		return err
	}
	r.action.What, r.action.Target = "import-policy", name
	return r.done(publishPath, "policy.saved")
}
