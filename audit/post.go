package audit

// A Post is everything that is shown together. Empty parts are skipped.
//
// Findings and errors name the parts "title", "author", "body", "cover",
// "pictures[0]", "videos[0]" and so on.
type Post struct {
	Scene    string // "article" if empty
	Title    string
	Author   string
	Body     string
	Cover    Media
	Pictures []Media
	Videos   []Media

	// Fields is further text that the reader gets, such as tags or link targets.
	Fields []Field

	// Findings are the caller's own. The policy judges them with the rest,
	// and no pass ratio outvotes them. Their part is "post" unless they name one.
	Findings []Finding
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
