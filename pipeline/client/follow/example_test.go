package follow_test

import (
	"context"
	"fmt"
	"log"
	"os"

	"github.com/moderation/moderation/pipeline/client"
	"github.com/moderation/moderation/pipeline/client/follow"
)

func ExampleStart() {
	ctx := context.Background()
	daemon, err := client.New(client.Config{URL: "http://127.0.0.1:8080", Token: os.Getenv("AUDITD_TOKEN")})
	if err != nil {
		log.Fatal(err)
	}
	moderator, err := follow.Start(ctx, follow.Config{Client: daemon, File: "policy.json"})
	if err != nil {
		log.Fatal(err)
	}
	result, err := moderator.AuditText(ctx, "comment", "代开发票")
	fmt.Println(result.Verdict, result.PolicyVersion, err)
}
