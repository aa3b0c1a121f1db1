package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"unicode/utf8"

	"golang.org/x/term"

	"github.com/moderation/moderation/audit"
	"github.com/moderation/moderation/internal/terminal"
	"github.com/moderation/moderation/internal/textfile"
)

type maskCmd struct {
	auditFlags
	Scene string   `placeholder:"NAME" help:"Scene whose rules apply."`
	With  string   `env:"-" default:"*" help:"Character to mask with."`
	Paths []string `arg:"" name:"path" optional:"" default:"-" help:"Text files; - or none is standard input."`
}

// The limits for one file.
const (
	maxMaskBytes    = 64 << 20
	maxMaskFindings = 1 << 20
)

// Validate is called by kong.
func (c *maskCmd) Validate() error {
	if utf8.RuneCountInString(c.With) != 1 {
		return errors.New("--with takes one character")
	}
	return nil
}

func (c *maskCmd) Run(ctx context.Context) error {
	encoding, err := textfile.Lookup(c.Encoding)
	if err != nil {
		return err
	}
	c.remote = nil // it judges whole texts, so it has nothing to mask
	config, err := c.auditConfig(nil)
	if err != nil {
		return err
	}
	config.MaxFindings = maxMaskFindings
	moderator, err := audit.New(config)
	if err != nil {
		return err
	}
	scene, err := auditedScene(moderator, c.Scene)
	if err != nil {
		return err
	}
	for _, path := range c.Paths {
		text, err := readText(path, encoding, maxMaskBytes)
		if err != nil {
			return err
		}
		result, err := moderator.AuditText(ctx, c.Scene, text)
		if err == nil {
			text, err = scene.Mask(text, result, []rune(c.With)[0])
		}
		if err != nil {
			return fmt.Errorf("%s: %w", path, err)
		}
		if err := printText(text); err != nil {
			return err
		}
	}
	return nil
}

// printText prints text as it is, except that it may not steer a terminal.
func printText(text string) error {
	if term.IsTerminal(int(os.Stdout.Fd())) {
		var safe strings.Builder
		for _, line := range textfile.Lines(text) {
			safe.WriteString(terminal.Printable(line) + "\n")
		}
		text = safe.String()
	}
	_, err := io.WriteString(os.Stdout, text)
	return err
}
