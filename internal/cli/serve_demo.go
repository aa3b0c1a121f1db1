package cli

import (
	"context"

	"github.com/moderation/moderation/internal/api"
)

type demoFlags struct{}

func (f *demoFlags) fillDemo(context.Context, api.Services) error { return nil }
