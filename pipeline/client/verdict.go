package client

// A Verdict is the audit's judgement. It is empty before the audit, or if that failed.
type Verdict string

// The verdicts.
const (
	Pass   Verdict = "pass"
	Review Verdict = "review"
	Block  Verdict = "block"
)

// An Assessment is a verdict with its reasons.
type Assessment struct {
	Verdict       Verdict   `json:"verdict"`
	Findings      []Finding `json:"findings"`
	Omitted       int       `json:"omitted"` // further findings, none of them worse
	FailedParts   []string  `json:"failed_parts"`
	Checks        []string  `json:"checks"` // what ran
	Mode          string    `json:"mode"`
	Unaudited     bool      `json:"unaudited"` // the mode is off
	PolicyVersion string    `json:"policy_version"`
}

// A Result is the answer of [Client.AuditText].
type Result struct {
	Assessment
	Action    Verdict `json:"action"` // the verdict after the scene's mode
	SpotCheck bool    `json:"spot_check"`
	Scene     string  `json:"scene"`
}

// A Finding is one thing that an auditor objects to.
type Finding struct {
	Kind      string   `json:"kind"`
	Category  string   `json:"category"`
	Entry     string   `json:"entry"` // the listed word
	Text      string   `json:"text"`  // as it was written
	Start     int      `json:"start"` // in bytes
	End       int      `json:"end"`
	Score     float64  `json:"score"` // from 0 to 1
	Disguises []string `json:"disguises"`
	Doubt     string   `json:"doubt"` // why the score is below the entry's
	Part      string   `json:"part"`  // such as "title" or "pictures[2]"
	Box       *Box     `json:"box"`   // in a picture or a frame
	From      float64  `json:"from"`  // seconds into a video
	To        float64  `json:"to"`

	Evidence *Evidence `json:"evidence"`
}

// Evidence names the frame in which a finding was seen; see [Client.OpenEvidence].
type Evidence struct {
	ID string  `json:"id"`
	At float64 `json:"at"` // seconds into the video
}

// A Box is a rectangle in the pixels of a picture turned upright.
type Box struct {
	X      int `json:"x"`
	Y      int `json:"y"`
	Width  int `json:"width"`
	Height int `json:"height"`
}
