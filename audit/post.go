package audit

import "github.com/moderation/moderation/internal/markup"

// A Post is everything that is shown together. Empty parts are skipped.
//
// Findings and errors name the parts "title", "author", "body", "cover",
// "pictures[0]", "videos[0]" and so on. A body in Markdown or HTML adds "links",
// "alt", "markup" and "inline[0]", whose spans are in the body too.
type Post struct {
	Scene    string // "article" if empty
	Title    string
	Author   string
	Body     string
	Format   Format // of Body
	Cover    Media
	Pictures []Media
	Videos   []Media

	// Fields is further text that the reader gets, such as tags.
	Fields []Field

	// Findings are the caller's own. The policy judges them with the rest,
	// and no pass ratio outvotes them. Their part is "post" unless they name one.
	Findings []Finding

	reading *markup.Reading // of Body, if a [Replay] has made it
}

// A Field is a named text of a post.
type Field struct{ Name, Text string }

// A PartError says which part of a post could not be audited.
type PartError struct {
	Part string
	Err  error
}

func (e *PartError) Error() string { return e.Part + ": " + e.Err.Error() }

// Unwrap returns the cause.
func (e *PartError) Unwrap() error { return e.Err }
