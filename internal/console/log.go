package console

import (
	"regexp"

	"github.com/moderation/moderation/internal/auth"
)

type logView struct {
	auth.LogQuery
	auth.LogPage
}

// itemPath finds the item in an action's target, which the API and the console give as a path.
var itemPath = regexp.MustCompile(`^/(?:v1|console)/items/(\w+)`)

// Item returns the ID of the item that an action concerns, or "".
func (logView) Item(a auth.Action) string {
	if match := itemPath.FindStringSubmatch(a.Target); match != nil {
		return match[1]
	}
	return ""
}

func (r *request) logQuery() auth.LogQuery {
	return auth.LogQuery{Actor: r.field("actor"), What: r.field("what"), Target: r.field("target")}
}

func (c *console) logPage(r *request) error {
	before, err := r.number("before")
	if err != nil {
		return err
	}
	v := logView{LogQuery: r.logQuery()}
	v.Before = int64(before)
	if v.LogPage, err = c.People.Log(r.Context(), v.LogQuery); err != nil {
		return err
	}
	return r.render("log", v)
}

func (c *console) exportLog(r *request) error {
	c.ServeLog(r.w, r.Request, r.logQuery())
	return nil
}
