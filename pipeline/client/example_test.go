package client_test

import (
	"context"
	"errors"
	"fmt"
	"log"

	"github.com/moderation/moderation/pipeline/client"
)

func Example() {
	daemon := startDaemon() // in place of auditd serve
	defer daemon.stop()
	ctx := context.Background()

	c, err := client.New(client.Config{URL: daemon.URL, Token: token})
	if err != nil {
		log.Panic(err)
	}
	post := client.Submission{Author: "author-1", Body: "A cold morning.", ExternalID: "17", IdempotencyKey: "post-17"}
	item, err := c.Submit(ctx, post)
	if err != nil {
		log.Panic(err)
	}
	if item, err = c.Wait(ctx, item.ID); err != nil {
		log.Panic(err)
	}
	fmt.Println(item.State)

	post.Body = "Something else."
	_, err = c.Submit(ctx, post)
	fmt.Println(errors.Is(err, client.ErrConflict))

	for event, err := range c.Follow(ctx, 0) {
		if err != nil {
			log.Panic(err)
		}
		fmt.Println(event.ExternalID, event.Type)
		if event.State == client.Published {
			break
		}
	}
	// Output:
	// published
	// true
	// 17 submitted
	// 17 passed
	// 17 published
}
