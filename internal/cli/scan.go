package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"

	"golang.org/x/term"

	"github.com/moderation/moderation/audit"
	"github.com/moderation/moderation/internal/scan"
	"github.com/moderation/moderation/internal/terminal"
	"github.com/moderation/moderation/internal/textfile"
)

type scanCmd struct {
	auditFlags
	ocrFlags
	Scene  string   `placeholder:"NAME" help:"Scene whose rules apply: article (the default), comment, nickname or one of your own."`
	Lines  bool     `help:"Audit each line of a text file as an item."`
	Markup string   `enum:"auto,text,markdown,html" default:"auto" help:"How texts are written: text, markdown, html, or auto to go by a file's name."`
	Format string   `enum:"text,json" default:"text" help:"text shows each hit in its context; json prints an object for every item."`
	Color  string   `enum:"auto,always,never" default:"auto" help:"Highlight hits: auto (on a terminal), always or never."`
	Paths  []string `arg:"" name:"path" help:"Text files, pictures, video and folders; - is standard input."`
}

// Validate is called by kong.
func (c *scanCmd) Validate() error {
	if i := slices.Index(c.Paths, "-"); i >= 0 && slices.Contains(c.Paths[i+1:], "-") {
		return errors.New("standard input (-) can be read only once")
	}
	return nil
}

func (c *scanCmd) Run(ctx context.Context) error {
	engine, err := c.openOCR()
	if err != nil {
		return err
	}
	defer engine.Close()
	moderator, err := c.moderator(engine)
	if err != nil {
		return err
	}
	var format scan.Format = c.textFormat()
	if c.Format == "json" {
		format = scan.JSON{}
	}
	scanner, err := c.scanner(moderator, format)
	if err != nil {
		return err
	}
	tally, err := scanner.Scan(ctx, c.Paths)
	if err != nil {
		return err
	}
	if c.Format == "text" {
		scene, _ := moderator.Scene(c.Scene) // the scan has checked it
		fmt.Fprintln(os.Stderr, summary(tally, scene.Mode))
	}
	switch {
	case tally.Failed > 0:
		return exitStatus(exitError)
	case tally.Review+tally.Blocked > 0:
		return exitStatus(exitFlagged)
	}
	return nil
}

func (c *scanCmd) scanner(moderator *audit.Moderator, format scan.Format) (scan.Scanner, error) {
	encoding, err := textfile.Lookup(c.Encoding)
	typed := slices.Contains(c.Paths, "-") && term.IsTerminal(int(os.Stdin.Fd()))
	scanner := scan.Scanner{
		Moderator: moderator, Scene: c.Scene, Encoding: encoding, Lines: c.Lines,
		Format: format, Progress: terminal.Is(os.Stderr) && !typed,
		Stdin: os.Stdin, Stdout: os.Stdout, Stderr: os.Stderr,
	}
	if c.Markup != "auto" {
		scanner.Markup = audit.Format(c.Markup)
	}
	return scanner, err
}

func (c *scanCmd) textFormat() scan.Text {
	auto := c.Color == "auto" && terminal.Is(os.Stdout) && os.Getenv("NO_COLOR") == ""
	return scan.Text{Color: auto || c.Color == "always"}
}

func summary(t scan.Tally, mode audit.Mode) string {
	s := fmt.Sprintf("%d passed, %d for review, %d blocked", t.Passed, t.Review, t.Blocked)
	if t.Failed > 0 {
		s += fmt.Sprintf(", %d not checked", t.Failed)
	}
	if mode == audit.Off {
		s += " (nothing was audited: the scene's mode is off)"
	}
	return s
}
