package audit

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"
)

// ErrUnknownScene is returned for a scene that the policy does not define.
var ErrUnknownScene = errors.New("unknown scene")

// DefaultScene is the scene of an item that names none.
const DefaultScene = "article"

// DefaultReviewDeadline is that of a scene that sets none.
const DefaultReviewDeadline = 24 * time.Hour

// A Mode says what becomes of a scene's verdicts.
type Mode string

// The modes of a scene.
const (
	Enforce Mode = "enforce" // act on the verdict
	Shadow  Mode = "shadow"  // record the verdict, approve anyway
	Manual  Mode = "manual"  // a person sees every item
	Off     Mode = "off"     // approve, marked unaudited
)

// A Policy turns findings into verdicts, by scene. The scenes "article",
// "comment" and "nickname" always exist; any other name adds one.
// The zero value is the default policy.
type Policy map[string]Rules

// Rules are the settings of one scene. Whatever is left out keeps its default.
type Rules struct {
	Mode Mode `toml:"mode,omitempty" json:"mode,omitempty"` // Enforce
	Thresholds

	// PassRatio is the share of a post's pictures, or of a video's running
	// time, that must be free of review findings. The default is 1.
	PassRatio *float64 `toml:"pass_ratio,omitempty" json:"pass_ratio,omitempty"`

	// SpotCheck is the share of passed items that a person sees afterwards.
	SpotCheck float64 `toml:"spot_check,omitempty" json:"spot_check,omitempty"`

	// Publish says whether approved items get a page. The default is true,
	// except for "comment" and "nickname".
	Publish *bool `toml:"publish,omitempty" json:"publish,omitempty"`

	// Contacts says whether a way to get in touch, such as a QR code, is a
	// finding. The default is [Config.Contacts].
	Contacts *bool `toml:"contacts,omitempty" json:"contacts,omitempty"`

	// Homophones and WordForms say how freely entries match. The defaults are those of the [Lexicon].
	Homophones Homophones `toml:"homophones,omitempty" json:"homophones,omitempty"`
	WordForms  *bool      `toml:"word_forms,omitempty" json:"word_forms,omitempty"`

	// ReviewDeadline is how long a case may wait for a person before a reminder.
	// The default is [DefaultReviewDeadline].
	ReviewDeadline Duration `toml:"review_deadline,omitempty" json:"review_deadline,omitempty"`

	// Retention is how long an item is kept after its last change. The default is for ever.
	Retention Duration `toml:"retention,omitempty" json:"retention,omitempty"`

	// Categories overrides the scene's thresholds for findings of a category,
	// whatever its letter case.
	Categories map[string]Thresholds `toml:"category,omitempty" json:"category,omitempty"`
}

// Thresholds are the scores from which a finding means review or block.
// A score is at most 1, so a higher threshold is never reached.
type Thresholds struct {
	Review *float64 `toml:"review,omitempty" json:"review,omitempty"` // 0.5
	Block  *float64 `toml:"block,omitempty" json:"block,omitempty"`   // 0.9
}

// A Scene is a scene's rules with every default filled in.
type Scene struct {
	Name          string
	Mode          Mode
	Review, Block float64
	PassRatio     float64
	SpotCheck     float64
	Publish       bool
	Contacts      bool
	Homophones    Homophones
	WordForms     bool

	ReviewDeadline, Retention time.Duration

	categories map[string]limits // by name in lower case
	index      int               // among the scenes
}

// Scenes returns the rules of every scene, in order of name.
func (m *Moderator) Scenes() []Scene { return slices.Clone(m.current.Load().scenes) }

// limits are resolved Thresholds.
type limits struct{ review, block float64 }

// Validate reports the first setting of p that makes no sense. [New] calls it.
func (p Policy) Validate() error {
	_, err := p.scenes(Scene{Homophones: HomophonesLong})
	return err
}

// scenes resolves every scene, in order of name. The rules that a [Config] also has default to those of inherited.
func (p Policy) scenes(inherited Scene) ([]Scene, error) {
	all := Policy{DefaultScene: {}, "comment": {}, "nickname": {}}
	maps.Copy(all, p)
	var scenes []Scene
	for _, name := range slices.Sorted(maps.Keys(all)) {
		scene, err := all[name].resolve(name, inherited)
		if err != nil {
			return nil, fmt.Errorf("scene %q: %w", name, err)
		}
		for _, other := range scenes {
			if strings.EqualFold(other.Name, name) { // rules under "Article" would silently never apply
				return nil, fmt.Errorf("the scenes %q and %q differ only in letter case", other.Name, name)
			}
		}
		scene.index = len(scenes)
		scenes = append(scenes, scene)
	}
	return scenes, nil
}

func (r Rules) resolve(name string, inherited Scene) (Scene, error) {
	base, err := r.over(limits{review: 0.5, block: 0.9})
	if err != nil {
		return Scene{}, err
	}
	s := Scene{
		Name:       name,
		Mode:       cmp.Or(r.Mode, Enforce),
		Review:     base.review,
		Block:      base.block,
		PassRatio:  valueOr(r.PassRatio, 1),
		SpotCheck:  r.SpotCheck,
		Publish:    valueOr(r.Publish, name != "comment" && name != "nickname"),
		Contacts:   valueOr(r.Contacts, inherited.Contacts),
		Homophones: cmp.Or(r.Homophones, inherited.Homophones),
		WordForms:  valueOr(r.WordForms, inherited.WordForms),
		categories: make(map[string]limits, len(r.Categories)),
	}
	switch {
	case name == "":
		return Scene{}, errors.New("a scene needs a name")
	case !slices.Contains([]Mode{Enforce, Shadow, Manual, Off}, s.Mode):
		return Scene{}, fmt.Errorf("mode %q is not enforce, shadow, manual or off", s.Mode)
	case !isShare(s.PassRatio):
		return Scene{}, fmt.Errorf("pass_ratio is %v; it must be from 0 to 1", s.PassRatio)
	case !isShare(s.SpotCheck):
		return Scene{}, fmt.Errorf("spot_check is %v; it must be from 0 to 1", s.SpotCheck)
	}
	if err := s.Homophones.validate(); err != nil {
		return Scene{}, err
	}
	if s.ReviewDeadline, err = r.ReviewDeadline.or(DefaultReviewDeadline); err != nil {
		return Scene{}, fmt.Errorf("review_deadline: %w", err)
	}
	if s.Retention, err = r.Retention.or(0); err != nil {
		return Scene{}, fmt.Errorf("retention: %w", err)
	}
	for _, category := range slices.Sorted(maps.Keys(r.Categories)) {
		key := strings.ToLower(category)
		if _, ok := s.categories[key]; ok {
			return Scene{}, fmt.Errorf("category %q is given twice, in different letter case", key)
		}
		if s.categories[key], err = r.Categories[category].over(base); err != nil {
			return Scene{}, fmt.Errorf("category %q: %w", category, err)
		}
	}
	return s, nil
}

// maxThreshold leaves room to say "never", yet catches 50 written for 0.5,
// which would pass everything.
const maxThreshold = 2

// over lays t over base. An inherited threshold gives way to a given one.
func (t Thresholds) over(base limits) (limits, error) {
	l := limits{valueOr(t.Review, base.review), valueOr(t.Block, base.block)}
	for _, threshold := range []float64{l.review, l.block} {
		if !isShare(threshold / maxThreshold) {
			return l, fmt.Errorf("threshold %v is not a score: give 0 to 1, or %d for never", threshold, maxThreshold)
		}
	}
	switch {
	case l.review <= l.block:
	case t.Block == nil:
		l.block = l.review
	case t.Review == nil:
		l.review = l.block
	default:
		return l, fmt.Errorf("review (%v) is above block (%v)", l.review, l.block)
	}
	return l, nil
}

// isShare reports whether x is from 0 to 1, which NaN is not.
func isShare(x float64) bool { return x >= 0 && x <= 1 }

func valueOr[T any](p *T, fallback T) T {
	if p == nil {
		return fallback
	}
	return *p
}
