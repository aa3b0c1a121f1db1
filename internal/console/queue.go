package console

import (
	"errors"
	"html/template"
	"net/url"
	"time"

	"github.com/moderation/moderation/internal/auth"
	"github.com/moderation/moderation/pipeline"
)

// A shift is the part of the queue that a reviewer is working through. It
// travels in the query of each page, so two tabs can work on two scenes.
type shift struct {
	pipeline.QueueFilter
	On bool // if not, the item was reached from elsewhere, and no next one follows
}

func (r *request) shift() shift {
	query := r.URL.Query()
	return shift{pipeline.QueueFilter{Scene: query.Get("queue"), Escalated: query.Has("escalated")}, query.Has("queue")}
}

// Query is empty, or begins with "?".
func (s shift) Query() template.URL {
	if !s.On {
		return ""
	}
	query := "?queue=" + url.QueryEscape(s.Scene)
	if s.Escalated {
		query += "&escalated"
	}
	return template.URL(query)
}

func (s shift) queuePath() string { return Path + string(s.Query()) }

func (s shift) itemPath(id pipeline.ID) string {
	return Path + "items/" + id.String() + string(s.Query())
}

const queueRows = 25

type queueView struct {
	pipeline.QueuePage
	Shift  shift
	Scenes []sceneCard
	Now    time.Time
}

type sceneCard struct {
	pipeline.SceneQueue
	Shift shift
}

// showQueue is also the first page of those who do not review, and sends them on.
func (c *console) showQueue(r *request) (err error) {
	if !r.who.Can(auth.Review) {
		r.redirect(r.firstPage())
		return nil
	}
	view := queueView{Shift: shift{r.shift().QueueFilter, true}, Now: time.Now()}
	scenes, err := c.Pipeline.SceneQueues(r.Context())
	if err != nil {
		return err
	}
	for _, s := range scenes {
		view.Scenes = append(view.Scenes, sceneCard{s, shift{pipeline.QueueFilter{Scene: s.Scene}, true}})
	}
	if view.QueuePage, err = c.Pipeline.ReviewQueue(r.Context(), r.who.Reviewer(), view.Shift.QueueFilter, r.field("after"), queueRows); err != nil {
		return err
	}
	return r.render("queue", view)
}

func (c *console) takeNext(r *request) error {
	s := shift{r.shift().QueueFilter, true}
	next, err := c.Pipeline.ClaimNext(r.Context(), r.who.Reviewer(), s.QueueFilter)
	if errors.Is(err, pipeline.ErrNotFound) {
		r.action.What = ""
		return r.done(s.queuePath(), "desk.none_left")
	}
	if err == nil {
		r.action.What, r.action.Detail = "claim-next", "item "+next.Item.String()
		r.redirect(s.itemPath(next.Item))
	}
	return err
}

// moveOn ends a decision by showing the next item. The decision stands even if
// none can be claimed, so that is no error.
func (c *console) moveOn(r *request, decided pipeline.ID, outcome string) error {
	s := r.shift()
	if !s.On {
		return r.done(s.itemPath(decided), "desk.done", outcome)
	}
	next, err := c.Pipeline.ClaimNext(r.Context(), r.who.Reviewer(), s.QueueFilter)
	switch {
	case err == nil:
		return r.done(s.itemPath(next.Item)+"&last="+decided.String(), "desk.done", outcome)
	case errors.Is(err, pipeline.ErrNotFound):
		return r.done(s.queuePath(), "desk.done_last", outcome)
	}
	c.Log.WarnContext(r.Context(), "claiming the next case", "error", err)
	return r.done(s.queuePath(), "desk.done", outcome)
}
