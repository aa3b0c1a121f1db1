package cli

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"strings"

	"github.com/moderation/moderation/internal/auth"
	"github.com/moderation/moderation/pipeline/embedded"
)

// openPeople tells the operator how to get in, at each start until somebody has.
func (c *serveCmd) openPeople(ctx context.Context, node *embedded.Node, consoleURL string) (*auth.People, error) {
	people, err := auth.Open(ctx, node.DB)
	if err != nil {
		return nil, err
	}
	if err := c.provideAdminToken(ctx, people, c.logger()); err != nil {
		return nil, err
	}
	some, err := people.HasUsers(ctx)
	if err == nil && !some && c.Role != "worker" {
		fmt.Printf("Nobody can sign in yet. Open %s and give the admin token to make the first user.\n", consoleURL)
	}
	return people, err
}

// checkAdminToken allows one that could be guessed only where no other machine can try.
func (c *serveCmd) checkAdminToken(listening *net.TCPAddr) error {
	const minLength = 16
	private := listening.IP.IsLoopback() && c.PublicURL == "" && len(c.Proxies) == 0
	if !private && c.AdminToken != "" && len(strings.TrimSpace(c.AdminToken)) < minLength {
		return fmt.Errorf("other machines can reach this server, so its admin token needs at least %d characters; make one with: openssl rand -hex 24", minLength)
	}
	return nil
}

func (c *serveCmd) provideAdminToken(ctx context.Context, people *auth.People, log *slog.Logger) error {
	if c.AdminToken == "" {
		token, err := people.EnsureAdmin(ctx)
		if token != "" {
			fmt.Printf("Admin token, shown only this once: %s\n", token)
		}
		return err
	}
	token := strings.TrimSpace(c.AdminToken)
	if err := people.SetAdmin(ctx, token); err != nil {
		return err
	}
	_, err := people.Token(ctx, token)
	if errors.Is(err, auth.ErrUnknown) {
		log.Warn("the admin token that is set was revoked, and stays so; set another, or none")
		return nil
	}
	return err
}
