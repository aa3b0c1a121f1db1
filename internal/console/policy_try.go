package console

import (
	"slices"

	"github.com/moderation/moderation/audit"
	"github.com/moderation/moderation/pipeline"
	"github.com/moderation/moderation/pipeline/policy"
)

type trialView struct {
	policyView
	Scenes      []audit.Scene
	Scene, Text string
	Sides       []trialSide // now, and under the draft
}

type trialSide struct {
	audit.Result
	Article *article
}

func (c *console) trialView(r *request) (view trialView, err error) {
	view.Scene, view.Text = r.field("scene"), r.FormValue("text")
	if view.policyView, err = c.policyView(r, "try"); err != nil {
		return view, err
	}
	draft, err := c.Policy.DraftModerator(r.Context())
	if err == nil {
		view.Scenes = draft.Scenes()
	}
	return view, err
}

func (c *console) showTrial(r *request) error {
	view, err := c.trialView(r)
	if err != nil {
		return err
	}
	return r.render("policy_try", view)
}

func (c *console) trySample(r *request) error {
	r.action.What = "" // it changes nothing
	view, err := c.trialView(r)
	if err != nil {
		return err
	}
	sample := audit.Post{Scene: view.Scene, Body: view.Text}
	if file, _, absent := r.file(); absent == nil {
		defer file.Close()
		picture, err := policy.ReadPicture(file)
		if err != nil {
			return r.renderForm("policy_try", view, err)
		}
		sample.Pictures = []audit.Media{picture}
	}
	trial, err := c.Policy.Try(r.Context(), sample)
	if err != nil {
		return r.renderForm("policy_try", view, err)
	}
	for i, scenes := range [][]audit.Scene{c.Moderator.Scenes(), view.Scenes} {
		side := trialSide{Result: [...]audit.Result{trial.Live, trial.Draft}[i]}
		if at := slices.IndexFunc(scenes, func(s audit.Scene) bool { return s.Name == side.Scene }); at >= 0 {
			side.Article = newArticle(pipeline.Content{Body: view.Text}, side.Findings, scenes[at])
		}
		view.Sides = append(view.Sides, side)
	}
	return r.render("policy_try", view)
}
