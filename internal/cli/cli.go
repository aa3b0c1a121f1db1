// Package cli is the command line of auditd.
package cli

import (
	"context"
	"errors"
	"fmt"
	"os"

	"github.com/alecthomas/kong"

	"github.com/moderation/moderation/internal/terminal"
)

// Exit statuses.
const (
	exitPassed  = 0
	exitFlagged = 1
	exitError   = 2
)

// An exitStatus ends a command that has already said all there is to say.
type exitStatus int

func (s exitStatus) Error() string { return fmt.Sprintf("exit status %d", int(s)) }

// commands is the command line. A command's Run method may take a
// context.Context, and handles signals itself if it has anything to finish.
//
// Every flag is also the variable AUDITD_<NAME> and a key of the configuration
// file, unless it is tagged env:"-". In that file, the values of flags with the
// placeholder FILE or DIR are relative to the file.
type commands struct {
	Scan    scanCmd    `cmd:"" help:"Audit text files, pictures, video and folders. Exit status: 0 all passed, 1 something was flagged, 2 an error."`
	Serve   serveCmd   `cmd:"" help:"Run the daemon: an HTTP API that audits, holds for review and publishes."`
	Words   wordsCmd   `cmd:"" help:"Check and score word lists."`
	Eval    evalCmd    `cmd:"" help:"Measure precision and recall by category on labelled texts."`
	Diff    diffCmd    `cmd:"" help:"Show which texts a change of list would flip."`
	Mask    maskCmd    `cmd:"" help:"Print text with whatever is flagged in it masked."`
	Train   trainCmd   `cmd:"" help:"Learn a classifier from labelled texts, for --model."`
	Hash    hashCmd    `cmd:"" help:"Print the PDQ hashes of pictures, as a list for --bank."`
	OCR     ocrCmd     `cmd:"" name:"ocr" help:"Set up the engine that reads pictures and video."`
	Jobs    jobsCmd    `cmd:"" help:"List and retry a daemon's dead jobs."`
	Reindex reindexCmd `cmd:"" help:"Rebuild a running daemon's search index."`
	Users   usersCmd   `cmd:"" help:"List and add a daemon's users, and reset a lost password."`
	Backup  backupCmd  `cmd:"" help:"Write a data folder to one file, whether or not its daemon runs."`
	Restore restoreCmd `cmd:"" help:"Make a data folder from a backup, or only check the backup."`
	Move    moveCmd    `cmd:"" help:"Copy a stopped daemon's data folder to MySQL and S3."`
	Doctor  doctorCmd  `cmd:"" help:"Try everything that serve would need with the same flags, and change nothing. Exit status: 1 if there is a fault."`

	Completion completionCmd    `cmd:"" help:"Print the script that completes commands and flags in bash, zsh or fish."`
	Complete   completeCmd      `cmd:"" hidden:""`
	Version    kong.VersionFlag `env:"-" help:"Print the version."`
}

// Main runs auditd with the arguments after the program's name, and returns its exit status.
func Main(args []string) int {
	err := run(args)
	if status, ok := errors.AsType[exitStatus](err); ok {
		return int(status)
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "auditd:", terminal.Printable(err.Error()))
		return exitError
	}
	return exitPassed
}

func newParser(file *fileResolver) (*kong.Kong, error) {
	return kong.New(new(commands),
		kong.Name("auditd"),
		kong.Description("Content moderation for text, pictures and video, in Chinese and English."),
		kong.DefaultEnvars("AUDITD"),
		kong.Vars{"version": version()},
		kong.Resolvers(file),
		kong.BindTo(context.Background(), (*context.Context)(nil)),
		kong.Bind(file),
	)
}

func run(args []string) error {
	file := new(fileResolver)
	parser, err := newParser(file)
	if err != nil {
		return err
	}
	if len(args) == 0 {
		args = []string{"--help"}
	}
	command, err := parser.Parse(args)
	if file.err != nil {
		return file.err
	}
	if err != nil {
		return fmt.Errorf("%s (see auditd --help)", withoutSecrets(err.Error(), args))
	}
	return command.Run()
}
