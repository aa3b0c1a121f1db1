package pipeline_test

import (
	"context"
	"fmt"
	"log"
	"os"
	"time"

	"github.com/moderation/moderation/audit"
	"github.com/moderation/moderation/pipeline"
	"github.com/moderation/moderation/pipeline/embedded"
)

// A program can run the whole flow itself, without the daemon.
func Example() {
	folder, err := os.MkdirTemp("", "site")
	if err != nil {
		log.Panic(err)
	}
	defer os.RemoveAll(folder)

	moderator, err := audit.New(audit.Config{})
	if err != nil {
		log.Panic(err)
	}
	ctx, stop := context.WithCancel(context.Background())
	defer stop()
	site, err := embedded.Open(ctx, folder, pipeline.Config{Moderator: moderator, PagesURL: "https://example.com/p/"})
	if err != nil {
		log.Panic(err)
	}
	defer site.Close()
	stopped := make(chan error)
	go func() { stopped <- site.Run(ctx) }()

	for _, body := range []string{"A walk in the **hills**.", "代<b>开</b>发票"} {
		item, err := site.Submit(ctx, pipeline.Submission{Author: "writer", Format: pipeline.Markdown, Body: body})
		if err != nil {
			log.Panic(err)
		}
		if item, err = site.Wait(ctx, item.ID, time.Minute); err != nil {
			log.Panic(err)
		}
		fmt.Println(item.State, item.Verdict, item.FailedParts)
	}

	stop()
	if err := <-stopped; err != nil {
		log.Panic(err)
	}
	// Output:
	// published pass []
	// rejected block [body]
}
