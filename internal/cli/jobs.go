package cli

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"os"
	"time"

	"github.com/moderation/moderation/internal/terminal"
	"github.com/moderation/moderation/pipeline/client"
)

type jobsCmd struct {
	List  jobsListCmd  `cmd:"" default:"withargs" help:"List the jobs that were given up, each with its attempts."`
	Retry jobsRetryCmd `cmd:"" help:"Run dead jobs afresh."`
}

// daemonFlags are embedded in every command that calls a running daemon.
type daemonFlags struct {
	Server     string `placeholder:"URL" default:"http://127.0.0.1:8080" help:"Address of the daemon. Default: ${default}."`
	AdminToken string `placeholder:"TOKEN" help:"Its API token. Other users of the machine can see flags, so prefer the variable."`
	Config     string `placeholder:"FILE" help:"TOML file with values for flags."`
}

func (f *daemonFlags) connect() (*client.Client, error) {
	if f.AdminToken == "" {
		return nil, errors.New("set AUDITD_ADMIN_TOKEN to the daemon's token")
	}
	return client.New(client.Config{URL: f.Server, Token: f.AdminToken, RetryFor: -1})
}

type jobsListCmd struct{ daemonFlags }

func (c *jobsListCmd) Run(ctx context.Context) error {
	daemon, err := c.connect()
	if err != nil {
		return err
	}
	none := true
	for job, err := range daemon.DeadJobs(ctx) {
		if err != nil {
			return err
		}
		none = false
		fmt.Println(terminal.Printable(fmt.Sprintf("%s  %s of item %s, revision %d", job.ID, job.Kind, job.Item, job.Revision)))
		for _, a := range job.Attempts {
			fmt.Printf("  %d  %s  %s\n", a.Attempt, a.At.Format(time.RFC3339), terminal.Printable(a.Error))
		}
	}
	if none {
		fmt.Fprintln(os.Stderr, "There are no dead jobs.")
	}
	return nil
}

type jobsRetryCmd struct {
	Jobs []client.ID `arg:"" optional:"" name:"job" help:"IDs from auditd jobs list."`
	All  bool        `env:"-" help:"Retry every dead job that its item still needs."`
	daemonFlags
}

func (c *jobsRetryCmd) Run(ctx context.Context) error {
	if c.All == (len(c.Jobs) > 0) {
		return errors.New("give either the IDs of jobs or --all")
	}
	daemon, err := c.connect()
	if err != nil {
		return err
	}
	if c.All { // listed first, or a job that dies again at once would be retried without end
		for job, err := range daemon.DeadJobs(ctx) {
			if err != nil {
				return err
			}
			c.Jobs = append(c.Jobs, job.ID)
		}
	}
	var status error
	for _, job := range c.Jobs {
		item, err := daemon.RetryJob(ctx, job)
		refusal, refused := errors.AsType[*client.Error](err)
		switch {
		case err == nil:
			fmt.Println(terminal.Printable(fmt.Sprintf("%s  retried; item %s is %s", job, item.ID, item.State)))
		case refused && (refusal.Status == http.StatusConflict || refusal.Status == http.StatusNotFound):
			fmt.Fprintln(os.Stderr, terminal.Printable(fmt.Sprintf("%s  not retried: %v", job, err)))
			if !c.All {
				status = exitStatus(exitError)
			}
		default:
			return err
		}
	}
	return status
}
