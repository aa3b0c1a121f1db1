package audit

// A Post is everything that is shown together. Empty parts are skipped.
type Post struct {
	Scene    string // "article" if empty
	Title    string
	Author   string
	Body     string
	Cover    Media
	Pictures []Media
	Videos   []Media
}
