package console

import (
	"regexp"

	"github.com/moderation/moderation/internal/auth"
)

type logView struct {
	auth.LogQuery
	auth.LogPage
	Deeds []string
}

// Link returns the page of an action's target, or "".
func (logView) Link(a auth.Action) string {
	if targetWithPage.MatchString(a.Target) {
		return Path + a.Target
	}
	return ""
}

var targetWithPage = regexp.MustCompile(`^(items|takedowns)/\d+$`)

func (r *request) logQuery() auth.LogQuery {
	return auth.LogQuery{Actor: r.field("actor"), What: r.field("what"), Target: r.field("target")}
}

func (c *console) showLog(r *request) error {
	before, err := r.number("before")
	if err != nil {
		return err
	}
	v := logView{LogQuery: r.logQuery()}
	v.Before = int64(before)
	if v.LogPage, err = c.People.Log(r.Context(), v.LogQuery); err != nil {
		return err
	}
	if v.Deeds, err = c.People.Deeds(r.Context()); err != nil {
		return err
	}
	return r.render("log", v)
}

func (c *console) exportLog(r *request) error {
	c.ServeLog(r.w, r.Request, r.logQuery())
	return nil
}
