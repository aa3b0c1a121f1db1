package client

import (
	"encoding/json"
	"net/url"
	"time"
)

// An ID names an item, a media file, a case, a job or a refused task.
type ID string

// under returns the path of the thing in a collection.
func (id ID) under(collection string) string {
	if id == "" || id == "." || id == ".." {
		id = "0" // which names nothing, where these would name another route
	}
	return "/v1/" + collection + "/" + url.PathEscape(string(id))
}

// A State is where an item stands. Act on it, not on the verdict.
type State string

// The states of an item.
const (
	Draft     State = "draft"
	Auditing  State = "auditing"
	InReview  State = "in_review"
	Rejected  State = "rejected"
	Approved  State = "approved"  // the end, in a scene without pages
	Scheduled State = "scheduled" // approved; the page is not there yet
	Published State = "published"
	TakenDown State = "taken_down"
	Deleted   State = "deleted"
)

// A Format says how a body is written.
type Format string

// The formats of a body.
const (
	Text     Format = "text"
	Markdown Format = "markdown"
	HTML     Format = "html"
)

// An Item shows its approved revision if it has one, and otherwise its latest.
type Item struct {
	ID       ID     `json:"id"`
	State    State  `json:"state"`
	Reason   string `json:"reason"` // why it was held, rejected or taken down
	Revision int    `json:"revision"`
	URL      string `json:"url"` // of its page, while it is published
	Scene    string `json:"scene"`
	Content
	Assessment
	Edit       *PendingEdit    `json:"edit"`
	PublishAt  time.Time       `json:"publish_at"`
	ExternalID string          `json:"external_id"`
	Metadata   json.RawMessage `json:"metadata"`
	CreatedAt  time.Time       `json:"created_at"`
	UpdatedAt  time.Time       `json:"updated_at"`
}

// Content is what an author wrote.
type Content struct {
	Title  string  `json:"title"`
	Author string  `json:"author"`
	Format Format  `json:"format"`
	Body   string  `json:"body"`
	Media  []Media `json:"media"`
}

// A Revision is one version of an item, with its audit.
type Revision struct {
	Number int `json:"revision"`
	Content
	Assessment
	CreatedAt time.Time `json:"created_at"`
}

// A PendingEdit is a revision that is newer than the approved one.
type PendingEdit struct {
	Revision
	State  State  `json:"state"`  // Draft, Auditing, InReview or Rejected
	Reason string `json:"reason"` // why it was held or rejected
}
