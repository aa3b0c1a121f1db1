package auth

import (
	"context"
	"fmt"
	"slices"

	"github.com/moderation/moderation/pipeline"
)

// A Permission is one thing that a role may allow.
type Permission string

// The permissions. Each route of the API and the console needs one.
const (
	Audit           Permission = "audit"            // get a verdict without storing anything
	Submit          Permission = "items.submit"     // submit, edit and schedule; pass on appeals and reports
	ReadItems       Permission = "items.read"       // items in any state, their media and their events
	Takedown        Permission = "items.takedown"   // one item at a time
	BulkTakedown    Permission = "items.bulk"       // many at once; restore and reopen
	Delete          Permission = "items.delete"     // erase for good
	Review          Permission = "review"           // take and decide cases
	ReviewEscalated Permission = "review.escalated" // those too that were escalated
	ReadPolicy      Permission = "policy.read"      // read, export and follow
	AmendLists      Permission = "policy.amend"     // allow a phrase or block a picture
	EditPolicy      Permission = "policy.edit"      // draft, backtest, publish and roll back; lift the takedown cap
	Overview        Permission = "overview"         // charts and metrics
	Operate         Permission = "operate"          // dead jobs, consumers and the index
	ReadLog         Permission = "log.read"         // who did what
	ManagePeople    Permission = "people"           // users, roles and tokens
)

// Permissions lists them all.
var Permissions = []Permission{
	Audit, Submit, ReadItems, Takedown, BulkTakedown, Delete, Review, ReviewEscalated,
	ReadPolicy, AmendLists, EditPolicy, Overview, Operate, ReadLog, ManagePeople,
}

// Two needs of a route that no role grants.
const (
	Anyone   Permission = "anyone"
	SignedIn Permission = "signed-in" // any user or token
)

// A Principal is a user or a token. The zero value is a stranger.
type Principal struct {
	Name        string       `json:"name"`
	Role        string       `json:"role"`
	Permissions []Permission `json:"permissions"`
}

// System is the daemon itself, and the operator at its command line.
var System = Principal{Name: "system", Permissions: Permissions}

// Can reports whether p has a permission.
func (p Principal) Can(need Permission) bool {
	return need == Anyone || need == SignedIn && p.Name != "" || slices.Contains(p.Permissions, need)
}

// Reviewer is p as the review queue knows them.
func (p Principal) Reviewer() pipeline.Reviewer {
	return pipeline.Reviewer{Name: p.Name, Senior: p.Can(ReviewEscalated)}
}

// need refuses a principal who lacks any of the permissions.
func (p Principal) need(permissions ...Permission) error {
	for _, permission := range permissions {
		if !p.Can(permission) {
			return fmt.Errorf("%w: this takes the permission %s, which %s lacks", pipeline.ErrForbidden, permission, p.Name)
		}
	}
	return nil
}

type principalKey struct{}

// With returns a context of p's request.
func With(ctx context.Context, p Principal) context.Context {
	return context.WithValue(ctx, principalKey{}, p)
}

// From returns who makes a request.
func From(ctx context.Context) Principal {
	p, _ := ctx.Value(principalKey{}).(Principal)
	return p
}
