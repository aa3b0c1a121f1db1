package cli

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/moderation/moderation/audit"
	"github.com/moderation/moderation/internal/scan"
	"github.com/moderation/moderation/internal/terminal"
	"github.com/moderation/moderation/pipeline/backtest"
)

type diffCmd struct {
	Old      []string `env:"-" placeholder:"FILE" help:"Word list as it is. Repeatable. Default: those of --words, or the starter list."`
	New      []string `env:"-" placeholder:"FILE" help:"Word list as it would be. Repeatable. Default: likewise."`
	OldAllow []string `env:"-" placeholder:"FILE" help:"Allow-list as it is. Repeatable. Default: those of --allow."`
	NewAllow []string `env:"-" placeholder:"FILE" help:"Allow-list as it would be. Repeatable. Default: likewise."`
	scanCmd
}

// Help is shown by kong.
func (*diffCmd) Help() string {
	return "Prints each item whose verdict changes, and then a summary. The other flags apply to both sides. A remote auditor is never called.\n\n" +
		"auditd diff --old words.txt --new words-next.txt --lines comments.txt"
}

func (c *diffCmd) Run(ctx context.Context) error {
	if len(slices.Concat(c.Old, c.New, c.OldAllow, c.NewAllow)) == 0 {
		return fmt.Errorf("name the lists to compare: auditd diff --old FILE --new FILE %s", strings.Join(c.Paths, " "))
	}
	engine, err := c.openOCR()
	if err != nil {
		return err
	}
	defer engine.Close()
	config, err := c.side(engine, c.Old, c.OldAllow)
	if err != nil {
		return err
	}
	before, err := audit.New(config)
	if err != nil {
		return err
	}
	if config, err = c.side(engine, c.New, c.NewAllow); err != nil {
		return err
	}
	after, err := before.With(config) // so that a picture is read once
	if err != nil {
		return err
	}
	diff := &scan.Diff{Text: c.textFormat(), JSON: c.Format == "json"}
	if diff.Scene, err = auditedScene(after, c.Scene); err != nil {
		return err
	}
	scanner, err := c.scanner(after, diff)
	if err != nil {
		return err
	}
	scanner.Baseline = before
	tally, err := scanner.Scan(ctx, c.Paths)
	if err != nil {
		return err
	}

	summary := diff.Summary()
	if diff.JSON {
		err = json.NewEncoder(os.Stdout).Encode(struct {
			Summary   backtest.Summary `json:"summary"`
			Unchecked int              `json:"unchecked"`
		}{summary, tally.Failed})
	} else {
		printSummary(summary, tally.Failed)
	}
	switch {
	case err == nil && tally.Failed > 0:
		return exitStatus(exitError)
	case err == nil && summary.Flipped > 0:
		return exitStatus(exitFlagged)
	}
	return err
}

func (c *diffCmd) side(engine audit.Engine, words, allow []string) (audit.Config, error) {
	flags := c.auditFlags
	flags.remote = nil
	if len(words) > 0 {
		flags.Words = words
	}
	if len(allow) > 0 {
		flags.Allow = allow
	}
	return flags.auditConfig(engine)
}

func printSummary(s backtest.Summary, unchecked int) {
	say := func(format string, args ...any) {
		fmt.Fprintln(os.Stderr, terminal.Printable(fmt.Sprintf(format, args...)))
	}
	say("%d of %d items change", s.Flipped, s.Before.Total())
	for _, f := range s.Flips {
		say("%9d  %s → %s", f.Items, f.From, f.To)
	}
	say("old: %s", summary(scan.Tally{Passed: s.Before.Pass, Review: s.Before.Review, Blocked: s.Before.Block, Failed: unchecked}, ""))
	say("new: %s", summary(scan.Tally{Passed: s.After.Pass, Review: s.After.Review, Blocked: s.After.Block, Failed: unchecked}, ""))
	if len(s.Effects) > 0 {
		say("%9s %7s  %s", "stricter", "milder", "cause")
	}
	for _, e := range s.Effects {
		say("%9d %7d  %s", e.Stricter, e.Milder, strings.TrimSuffix(e.Category+": "+e.Entry, ": "))
	}
}
