// Command auditd audits text, pictures and video, from the command line or as a service.
package main

import (
	"os"

	"github.com/moderation/moderation/internal/cli"
)

func main() { os.Exit(cli.Main(os.Args[1:])) }
