package cli

import (
	"context"
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/moderation/moderation/audit"
	"github.com/moderation/moderation/internal/terminal"
	"github.com/moderation/moderation/internal/textfile"
	"github.com/moderation/moderation/internal/wordcheck"
)

type wordsCmd struct {
	Check wordsCheckCmd `cmd:"" help:"Report the faults of word lists and, given harmless text, score them so that they leave it alone."`
}

type wordsCheckCmd struct {
	Sample     string   `env:"-" placeholder:"FILE" help:"Harmless items from your site, one a line. 10,000 is a good number."`
	Out        string   `env:"-" placeholder:"SCORED.csv" help:"Where to write a list for --words, in which the noisy entries are only recorded."`
	All        bool     `env:"-" help:"Show every entry that has a fault, and not only the first ten."`
	Allow      []string `placeholder:"FILE" help:"List of harmless phrases that contain a listed word. Repeatable."`
	Encoding   string   `placeholder:"NAME" help:"Encoding of lists and the sample without a byte order mark, such as gb18030. Default: UTF-8."`
	Homophones string   `enum:"off,long,all" default:"long" help:"The setting that the list will be used with: off, long or all."`
	WordForms  bool     `help:"The list will be used with --word-forms."`
	Lists      []string `arg:"" name:"list" help:"Word lists (.txt, .csv or .tsv)."`
}

// Validate is called by kong.
func (c *wordsCheckCmd) Validate() error {
	switch {
	case c.Out != "" && c.Sample == "":
		return errors.New("--out needs --sample, a file of harmless items to score the list on")
	case c.Out != "" && !strings.EqualFold(filepath.Ext(c.Out), ".csv"):
		return errors.New("--out writes a table, so its name must end in .csv")
	}
	return nil
}

func (c *wordsCheckCmd) Run(ctx context.Context) error {
	if err := checkOut(c.Out, slices.Concat(c.Lists, c.Allow, []string{c.Sample})...); err != nil {
		return err
	}
	flags := auditFlags{Words: c.Lists, Allow: c.Allow, Encoding: c.Encoding, Homophones: c.Homophones, WordForms: c.WordForms}
	config, err := flags.auditConfig(nil)
	if err != nil {
		return err
	}
	list, err := c.check(ctx, config.Lexicon)
	if err != nil {
		return err
	}
	if c.Out != "" { // before the report, whose reader may stop early
		if err := writeOut(c.Out, list.CSV()); err != nil {
			return err
		}
	}
	limit := 10
	if c.All {
		limit = math.MaxInt
	}
	if err := list.Report(os.Stdout, limit); err != nil {
		return err
	}
	if c.Out != "" {
		fmt.Printf("Wrote %s; use it with --words.\n", terminal.Printable(c.Out))
	}
	return nil
}

func (c *wordsCheckCmd) check(ctx context.Context, lexicon audit.Lexicon) (*wordcheck.List, error) {
	list, err := wordcheck.Check(ctx, lexicon)
	if err != nil || c.Sample == "" {
		return list, err
	}
	encoding, err := textfile.Lookup(c.Encoding)
	if err != nil {
		return nil, err
	}
	sample, err := openInput(c.Sample)
	if err != nil {
		return nil, err
	}
	defer sample.Close()
	if err := list.Score(ctx, sample, encoding); err != nil {
		return nil, fmt.Errorf("%s: %w", c.Sample, err)
	}
	return list, nil
}
