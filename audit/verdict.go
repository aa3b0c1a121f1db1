package audit

import (
	"fmt"
	"slices"
)

// A Verdict is the policy's judgement of an item. Verdicts are ordered by
// severity; the zero value is none of them, so that a forgotten error is no pass.
type Verdict uint8

// The verdicts.
const (
	Pass Verdict = iota + 1
	Review
	Block
)

var verdictNames = []string{"", "pass", "review", "block"}

// String returns "pass", "review" or "block", and "" for the zero value.
func (v Verdict) String() string {
	if v > Block {
		return fmt.Sprintf("Verdict(%d)", uint8(v))
	}
	return verdictNames[v]
}

// MarshalText writes the verdict as String does.
func (v Verdict) MarshalText() ([]byte, error) { return []byte(v.String()), nil }

// UnmarshalText reads what MarshalText writes.
func (v *Verdict) UnmarshalText(text []byte) error {
	i := slices.Index(verdictNames, string(text))
	if i < 0 {
		return fmt.Errorf("verdict %q is not pass, review or block", text)
	}
	*v = Verdict(i)
	return nil
}

// A Result is the verdict on an item, with its reasons.
type Result struct {
	// Verdict is what the findings amount to, whatever the mode.
	Verdict Verdict `json:"verdict,omitempty"`

	// Action is what to do with the item. It is the verdict under [Enforce],
	// always Pass under [Shadow] and [Off], and always Review under [Manual].
	Action Verdict `json:"action,omitempty"`

	Unaudited bool `json:"unaudited,omitempty"`  // the mode is Off: nothing ran
	SpotCheck bool `json:"spot_check,omitempty"` // passed, and drawn for a person to see afterwards

	Findings    []Finding `json:"findings"`               // never nil
	Omitted     int       `json:"omitted,omitempty"`      // findings beyond Config.MaxFindings
	FailedParts []string  `json:"failed_parts,omitempty"` // of a post: those that kept it from passing
	Checks      []string  `json:"checks,omitempty"`       // what ran; shared, so do not modify

	Scene         string `json:"scene"`
	Mode          Mode   `json:"mode"`
	PolicyVersion string `json:"policy_version"` // [Config.Name], and a hash of the lists and the policy
}
