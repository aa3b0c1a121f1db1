package console

import (
	"errors"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/moderation/moderation/audit"
	"github.com/moderation/moderation/internal/config"
	"github.com/moderation/moderation/pipeline"
)

const scenesPath = policyPath + "/scenes"

func (c *console) showScenes(r *request) error { return c.scenesPage(r, nil) }

func (c *console) scenesPage(r *request, cause error) (err error) {
	var view struct {
		policyView
		Scenes []audit.Scene
	}
	if view.policyView, err = c.policyView(r, "scenes"); err != nil {
		return err
	}
	if view.Scenes, err = view.Draft.Settings.Resolve(); err != nil { // a merge can leave settings at odds
		cause = errors.Join(cause, fmt.Errorf("%w: %w", pipeline.ErrInvalid, err))
	}
	return r.renderForm("policy_scenes", view, cause)
}

// settingsChanged ends an edit of the settings.
func (c *console) settingsChanged(r *request, err error, what, target string) error {
	if err != nil {
		return c.scenesPage(r, err)
	}
	r.action.What, r.action.Target = what, target
	return r.done(scenesPath, "policy.saved")
}

type sceneView struct {
	policyView
	Name string
	Form url.Values
}

func (sceneView) Modes() []string { return []string{"enforce", "shadow", "manual", "off"} }

func (sceneView) Homophones() []string { return []string{"long", "all", "off"} }

type categoryRow struct{ Name, Review, Block string }

// Categories returns the form's rows, and some empty ones.
func (v sceneView) Categories() []categoryRow {
	return append(categoryRows(v.Form), categoryRow{}, categoryRow{})
}

func categoryRows(form url.Values) (rows []categoryRow) {
	names, reviews, blocks := form["category"], form["category_review"], form["category_block"]
	for i := range min(len(names), len(reviews), len(blocks)) {
		if row := (categoryRow{strings.TrimSpace(names[i]), reviews[i], blocks[i]}); row != (categoryRow{}) {
			rows = append(rows, row)
		}
	}
	return rows
}

func (c *console) showScene(r *request) error { return c.scenePage(r, nil) }

func (c *console) scenePage(r *request, cause error) error {
	base, err := c.policyView(r, "scenes")
	if err != nil {
		return err
	}
	view := sceneView{base, r.field("name"), formOfRules(base.Draft.Settings.Scenes[r.field("name")])}
	if cause != nil && base.Revision == r.seenRevision() { // or what was typed would overwrite another's edit
		view.Form = r.PostForm
	}
	return r.renderForm("policy_scene", view, cause)
}

func formOfRules(rules audit.Rules) url.Values {
	form := url.Values{
		"mode": {string(rules.Mode)}, "review": {textOf(rules.Review)}, "block": {textOf(rules.Block)}, "pass_ratio": {textOf(rules.PassRatio)},
		"publish": {textOf(rules.Publish)}, "contacts": {textOf(rules.Contacts)}, "word_forms": {textOf(rules.WordForms)},
		"homophones": {string(rules.Homophones)}, "review_deadline": {string(rules.ReviewDeadline)}, "retention": {string(rules.Retention)},
	}
	if rules.SpotCheck != 0 {
		form.Set("spot_check", textOf(&rules.SpotCheck))
	}
	for _, name := range slices.Sorted(maps.Keys(rules.Categories)) {
		form.Add("category", name)
		form.Add("category_review", textOf(rules.Categories[name].Review))
		form.Add("category_block", textOf(rules.Categories[name].Block))
	}
	return form
}

func textOf[T bool | float64](value *T) string {
	if value == nil {
		return ""
	}
	return fmt.Sprint(*value)
}

func (r *request) typedRules() (audit.Rules, error) {
	var errs []error
	decimal := func(name, text string) *float64 {
		n, err := decimalOf(name, text)
		errs = append(errs, err)
		return n
	}
	number := func(name string) *float64 { return decimal(name, r.field(name)) }
	choice := func(name string) *bool {
		if on, err := strconv.ParseBool(r.field(name)); err == nil {
			return &on
		}
		return nil
	}
	rules := audit.Rules{
		Mode: audit.Mode(r.field("mode")), Thresholds: audit.Thresholds{Review: number("review"), Block: number("block")},
		PassRatio: number("pass_ratio"), Publish: choice("publish"), Contacts: choice("contacts"), WordForms: choice("word_forms"),
		Homophones: audit.Homophones(r.field("homophones")), Categories: map[string]audit.Thresholds{},
		ReviewDeadline: audit.Duration(r.field("review_deadline")), Retention: audit.Duration(r.field("retention")),
	}
	if share := number("spot_check"); share != nil {
		rules.SpotCheck = *share
	}
	for _, row := range categoryRows(r.PostForm) {
		if _, twice := rules.Categories[row.Name]; twice || row.Name == "" {
			errs = append(errs, fmt.Errorf("%w: %s", pipeline.ErrInvalid, r.t("policy.category_once")))
		}
		rules.Categories[row.Name] = audit.Thresholds{Review: decimal(row.Name, row.Review), Block: decimal(row.Name, row.Block)}
	}
	return rules, errors.Join(errs...)
}

func (c *console) saveScene(r *request) error {
	rules, err := r.typedRules()
	if err == nil {
		_, err = c.Policy.SetScene(r.Context(), r.seenRevision(), r.field("name"), &rules)
	}
	if err != nil {
		return c.scenePage(r, err)
	}
	return c.settingsChanged(r, nil, "set-scene", r.field("name"))
}

func (c *console) deleteScene(r *request) error {
	_, err := c.Policy.SetScene(r.Context(), r.seenRevision(), r.field("name"), nil)
	return c.settingsChanged(r, err, "delete-scene", r.field("name"))
}

func (c *console) saveDefaults(r *request) error {
	state, err := c.Policy.State(r.Context())
	if err != nil {
		return err
	}
	s := state.Draft.Settings
	s.Contacts, s.WordForms, s.Homophones = r.field("contacts") != "", r.field("word_forms") != "", audit.Homophones(r.field("homophones"))
	_, err = c.Policy.SetSettings(r.Context(), r.seenRevision(), s)
	return c.settingsChanged(r, err, "import-settings", "")
}

func (c *console) importSettings(r *request) error {
	file, name, err := r.file()
	if err != nil {
		return c.scenesPage(r, err)
	}
	defer file.Close()
	settings, err := config.ReadSettings(file, name)
	if err != nil {
		return c.scenesPage(r, fmt.Errorf("%w: %w", pipeline.ErrInvalid, err))
	}
	_, err = c.Policy.SetSettings(r.Context(), r.seenRevision(), settings)
	return c.settingsChanged(r, err, "import-settings", name)
}
