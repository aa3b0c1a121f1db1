package cli

import (
	"context"
	"crypto/rand"
	"fmt"
	"os"
	"text/tabwriter"

	"github.com/moderation/moderation/internal/terminal"
	"github.com/moderation/moderation/pipeline/client"
)

// usersCmd makes passwords up rather than take them, which keeps them out of a shell's history.
type usersCmd struct {
	List  usersListCmd  `cmd:"" default:"withargs" help:"List the console's users."`
	Add   usersAddCmd   `cmd:"" help:"Make a user, and print their password."`
	Reset usersResetCmd `cmd:"" help:"Give a user a new password, print it, and end their sessions."`
}

type usersListCmd struct{ daemonFlags }

func (c *usersListCmd) Run(ctx context.Context) error {
	daemon, err := c.connect()
	if err != nil {
		return err
	}
	users, err := daemon.Users(ctx)
	if err != nil {
		return err
	}
	if len(users) == 0 {
		fmt.Fprintln(os.Stderr, "There are no users.")
	}
	table := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
	for _, user := range users {
		if user.Disabled {
			user.Role += " (disabled)"
		}
		fmt.Fprintf(table, "%s\t%s\n", terminal.Printable(user.Role), terminal.Printable(user.Name))
	}
	return table.Flush()
}

type usersAddCmd struct {
	Name     string `arg:"" help:"The name to sign in with."`
	UserRole string `arg:"" name:"role" help:"administrator, lead, reviewer, or one of your own."`
	daemonFlags
}

func (c *usersAddCmd) Run(ctx context.Context) error {
	return c.withNewPassword(func(daemon *client.Client, password string) (client.User, error) {
		return daemon.AddUser(ctx, c.Name, c.UserRole, password)
	})
}

type usersResetCmd struct {
	Name string `arg:"" help:"The user's name."`
	daemonFlags
}

func (c *usersResetCmd) Run(ctx context.Context) error {
	return c.withNewPassword(func(daemon *client.Client, password string) (client.User, error) {
		return daemon.SetPassword(ctx, c.Name, password)
	})
}

func (f *daemonFlags) withNewPassword(give func(*client.Client, string) (client.User, error)) error {
	daemon, err := f.connect()
	if err != nil {
		return err
	}
	password := rand.Text()
	user, err := give(daemon, password)
	if err != nil {
		return err
	}
	fmt.Printf("Password of %s, shown only this once: %s\n", terminal.Printable(user.Name), password)
	if user.Disabled {
		fmt.Fprintln(os.Stderr, "This user is disabled, and cannot sign in until an administrator enables them.")
	}
	return nil
}
