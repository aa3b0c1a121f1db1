package cli

import (
	"context"
	"encoding/csv"
	"fmt"
	"os"
	"strconv"

	"github.com/moderation/moderation/audit"
	"github.com/moderation/moderation/audit/pdq"
	"github.com/moderation/moderation/internal/terminal"
)

type hashCmd struct {
	Pictures []string `arg:"" name:"picture" help:"Picture files."`
}

// Run prints hash,quality,file, as Meta's tools do and --bank reads.
func (c *hashCmd) Run(ctx context.Context) (status error) {
	out := csv.NewWriter(os.Stdout)
	for _, path := range c.Pictures {
		hashes, err := audit.HashPicture(ctx, audit.File(path))
		if err != nil {
			fmt.Fprintln(os.Stderr, "auditd:", terminal.Printable(path+": "+err.Error()))
			status = exitStatus(exitError)
			continue
		}
		best := 0
		for _, h := range hashes {
			best = max(best, h.Quality)
			_ = out.Write([]string{h.Hash.String(), strconv.Itoa(h.Quality), inert(path)}) // Error reports it
		}
		if out.Flush(); out.Error() != nil {
			return out.Error()
		}
		if best < pdq.MinQuality {
			warnTooPlain([]string{path})
		}
	}
	return status
}

// inert keeps a file's name from steering a terminal or running in a spreadsheet.
func inert(path string) string {
	switch path[0] {
	case '=', '+', '-', '@':
		path = "./" + path
	}
	return terminal.Printable(path)
}

// readBank builds the bank that the --bank flags name.
func readBank(paths []string, encoding string) (bank audit.Bank, err error) {
	for _, path := range paths {
		pictures, err := readPictures(path, encoding)
		if err != nil {
			return bank, err
		}
		if bank, err = bank.With(pictures...); err != nil {
			return bank, err
		}
	}
	return bank, nil
}

func readPictures(path, encoding string) ([]audit.BlockedPicture, error) {
	source, err := audit.ReadBankSource(context.Background(), path, encoding)
	warnTooPlain(source.TooPlain)
	if err == nil && len(source.Pictures)+len(source.TooPlain) == 0 {
		fmt.Fprintf(os.Stderr, "auditd: %s: no pictures or hashes, so it blocks nothing\n", terminal.Printable(path))
	}
	return source.Pictures, err
}

func warnTooPlain(places []string) {
	if len(places) == 0 {
		return
	}
	which := places[0]
	if len(places) > 1 {
		which += fmt.Sprintf(" and %d more", len(places)-1)
	}
	fmt.Fprintf(os.Stderr, "auditd: %s: too plain to recognise (quality under %d), so a bank leaves it out\n", terminal.Printable(which), pdq.MinQuality)
}
