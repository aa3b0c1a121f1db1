package audit

// A Report is what one auditor saw in one text, picture or video.
type Report struct {
	Findings []Finding
	Checks   []string // what ran, such as "words" or "ocr:tesseract"
	Duration float64  // a video's running time, in seconds
}

// A Kind says what sort of thing a finding is. Auditors may add their own.
type Kind string

// KindWord is an occurrence of a listed word.
const KindWord Kind = "word"

// A Finding is one thing that an auditor objects to.
type Finding struct {
	Kind     Kind   `json:"kind"`
	Category string `json:"category"`
	Entry    string `json:"entry,omitempty"` // the listed word
	Text     string `json:"text,omitempty"`  // as it was written

	// Start and End are byte offsets into the text or, for a picture or a
	// frame, into the text that was read there.
	Start int `json:"start"`
	End   int `json:"end"`

	Score     float64  `json:"score"` // from 0 to 1
	Disguises []string `json:"disguises,omitempty"`
	Part      string   `json:"part,omitempty"` // of a post, such as "title" or "pictures[2]"
	Box       *Box     `json:"box,omitempty"`  // in a picture or a frame
	*Interval          // in a video
}

// A Box is a rectangle in the pixels of a picture turned upright.
type Box struct {
	X      int `json:"x"`
	Y      int `json:"y"`
	Width  int `json:"width"`
	Height int `json:"height"`
}

// An Interval is a stretch of a video, in seconds.
type Interval struct {
	From float64 `json:"from"`
	To   float64 `json:"to"`
}
