package client_test

import (
	"errors"
	"testing"

	"github.com/moderation/moderation/pipeline/client"
)

func TestReportsClaimsAndAppeals(t *testing.T) {
	_, c := start(t)
	ctx := t.Context()
	id := must(c.Wait(ctx, must(c.Submit(ctx, hello)).ID)).ID
	check(c.Report(ctx, id, "reader-1", "rude"))
	next, ok, err := c.ClaimNext(ctx, "article")
	if err != nil || !ok || next.Item != id || next.Reports != 1 || next.ClaimedBy == "" {
		t.Fatalf("claimed %+v, %v, %v", next, ok, err)
	}
	check(c.Release(ctx, id))
	check(c.Skip(ctx, id))
	if next, ok, err := c.ClaimNext(ctx, ""); ok || err != nil {
		t.Errorf("after a skip: %+v, %v", next, err)
	}
	must(c.Escalate(ctx, id, client.Decision{Reason: "unsure"}))
	if !must(c.Claim(ctx, id)).Senior {
		t.Error("the case was not escalated")
	}
	must(c.Reject(ctx, id, client.Decision{}))
	must(c.Reopen(ctx, id, client.Decision{Reason: "a slip of the finger"}))
	must(c.Reject(ctx, id, client.Decision{}))
	must(c.Appeal(ctx, id, client.Decision{Reason: "it was a joke"}))
	if _, err := c.Approve(ctx, id, client.Decision{}); !errors.Is(err, client.ErrUnauthorized) {
		t.Errorf("deciding an appeal against oneself: %v", err)
	}
}
