package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/moderation/moderation/audit"
	"github.com/moderation/moderation/audit/classifier"
	"github.com/moderation/moderation/internal/labelled"
	"github.com/moderation/moderation/internal/terminal"
)

type evalCmd struct {
	auditFlags
	Scene    string   `placeholder:"NAME" help:"Scene whose rules apply."`
	Format   string   `enum:"text,json" default:"text" help:"text prints a table; json one object."`
	Mistakes bool     `env:"-" help:"List on standard error the harmless items that were flagged and the harmful ones that were not."`
	Tables   []string `arg:"" name:"labelled" help:"Tables with the columns label and text. The label ok is harmless; any other is a category."`
}

func (c *evalCmd) Run(ctx context.Context) error {
	rows, err := readLabelled(c.Tables, c.Encoding)
	if err != nil {
		return err
	}
	moderator, err := c.moderator(nil)
	if err != nil {
		return err
	}
	scene, err := auditedScene(moderator, c.Scene)
	if err != nil {
		return err
	}
	if !slices.ContainsFunc(rows, func(row labelled.Row) bool { return row.Label == classifier.Harmless }) {
		fmt.Fprintf(os.Stderr, "auditd: no row has the label %s, so every row counts as harmful and precision means little\n", classifier.Harmless)
	}
	var card labelled.Scorecard
	for _, row := range rows {
		result, err := moderator.AuditText(ctx, c.Scene, row.Text)
		if err != nil {
			return fmt.Errorf("%s: line %d: %w", row.File, row.Line, err)
		}
		flags := slices.DeleteFunc(result.Findings, func(f audit.Finding) bool { return !scene.Flags(f) })
		card.Add(row.Label, categoriesOf(flags))
		if c.Mistakes && (row.Label == classifier.Harmless) == (len(flags) > 0) {
			fmt.Fprintln(os.Stderr, terminal.Printable(mistake(row, flags)))
		}
	}
	if c.Format == "json" {
		return card.WriteJSON(os.Stdout)
	}
	return card.WriteText(os.Stdout)
}

// auditedScene refuses a scene in which finding nothing would mean nothing.
func auditedScene(m *audit.Moderator, name string) (audit.Scene, error) {
	scene, err := m.Scene(name)
	if err == nil && scene.Mode == audit.Off {
		err = errors.New("the scene's mode is off, so nothing would be audited; choose another with --scene")
	}
	return scene, err
}

func categoriesOf(findings []audit.Finding) []string {
	categories := make([]string, len(findings))
	for i, f := range findings {
		categories[i] = strings.ToLower(f.Category)
	}
	slices.Sort(categories)
	return slices.Compact(categories)
}

func mistake(row labelled.Row, flags []audit.Finding) string {
	what := "missed " + row.Label
	if len(flags) > 0 {
		f := flags[0]
		what = strings.TrimSpace(fmt.Sprintf("flagged as %s by %s %s", f.Category, f.Kind, f.Entry))
	}
	return fmt.Sprintf("%s:%d: %s: %.200s", row.File, row.Line, what, row.Text)
}
