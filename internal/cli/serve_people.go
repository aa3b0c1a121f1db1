package cli

import (
	"context"
	"fmt"
	"strings"

	"github.com/moderation/moderation/internal/auth"
	"github.com/moderation/moderation/pipeline/embedded"
)

func (c *serveCmd) openPeople(ctx context.Context, node *embedded.Node, consoleURL string) (*auth.People, error) {
	tokens, err := auth.Open(ctx, node.DB)
	if err != nil {
		return nil, err
	}
	if c.AdminToken != "" {
		return tokens, tokens.SetAdmin(ctx, strings.TrimSpace(c.AdminToken))
	}
	token, err := tokens.EnsureAdmin(ctx)
	if err == nil && token != "" {
		fmt.Printf("Admin token, shown only this once: %s\n", token)
	}
	return tokens, err
}
