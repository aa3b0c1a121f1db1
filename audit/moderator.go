package audit

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"image"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/moderation/moderation/audit/classifier"
)

// A Config describes a [Moderator]. The zero value audits text against the
// starter list under the default policy.
type Config struct {
	Lexicon
	Policy Policy

	// Name, if set, begins the policy version of every result, as in "12-9f5313482f1b5bcc".
	Name string

	// Bank holds the pictures whose copies are findings, in video too.
	Bank Bank

	// Contacts turns on contact detection in the scenes whose rules do not say.
	Contacts bool

	// Domains are the allowed and the blocked targets of links.
	Domains Domains

	// Classifier, if not nil, judges every text beside the lists.
	// Under the default thresholds, its findings mean review at most.
	Classifier *classifier.Model

	// OCR reads the text in pictures and video. Without it, and without an
	// auditor of your own for them, a picture or a video is an error.
	OCR Engine

	// Your own auditors run after the built-in ones, and the policy judges
	// their findings alike. Text auditors also get the text read in pictures
	// and video. All must be safe for concurrent use.
	TextAuditors  []Auditor[string, Report]
	ImageAuditors []Auditor[Media, Report]
	VideoAuditors []Auditor[Media, Report]
	PostAuditors  []Auditor[Post, Report]

	// ViewAuditors get pixels in place of files: each frame of a picture,
	// upright and opaque, and each frame of a video that is read
	// whole. They must not keep the view.
	ViewAuditors []Auditor[image.Image, Report]
}

// A Moderator gives verdicts. It is safe for concurrent use.
//
// When its methods return an error, the Result has no verdict, and holds
// the findings of the parts that could be audited.
type Moderator struct {
	current atomic.Pointer[edition]
}

// An edition is one compiled Config. An audit uses a single edition throughout.
type edition struct {
	version     string
	scenes      []Scene
	maxFindings int
	auditors    []auditors // by scene
	lists       compiledLists
	readings    *readingMemory // of all editions, so that a new list needs no new OCR
}

// auditors are those of a scene.
type auditors struct {
	text         Auditor[string, Report]
	image, video Auditor[Media, Report]
	post         Auditor[Post, Report]
	replay       *replayers
}

// New validates and compiles c.
func New(c Config) (*Moderator, error) {
	return new(Moderator).With(c)
}

// With is [New], but shares with m what c leaves alone: the compiled lists, and
// the text read in recent pictures. m stays as it is.
func (m *Moderator) With(c Config) (*Moderator, error) {
	other := new(Moderator)
	other.current.Store(m.current.Load())
	if err := other.Replace(c); err != nil {
		return nil, err
	}
	return other, nil
}

// Replace puts c in force for the audits that start after it returns. Audits
// under way finish with the Config they began with. On error nothing changes.
// The lists are compiled again only if they have changed.
func (m *Moderator) Replace(c Config) error {
	c.Lexicon = c.withDefaults()
	if err := c.validate(); err != nil {
		return err
	}
	scenes, err := c.Policy.scenes(Scene{Contacts: c.Contacts, Homophones: c.Homophones, WordForms: c.WordForms})
	if err != nil {
		return err
	}
	previous := m.current.Load()
	if previous == nil {
		previous = &edition{readings: new(readingMemory)}
	}
	lists, err := previous.lists.compile(c.Lexicon, scenes)
	if err != nil {
		return err
	}
	reader, err := newContactReader(c.Domains, c.MaxFindings)
	if err != nil {
		return err
	}
	e := &edition{
		version: policyVersion(&c, lists.digest, reader.domains, scenes), scenes: scenes,
		maxFindings: c.MaxFindings, lists: lists, readings: previous.readings,
	}
	for _, s := range scenes {
		e.auditors = append(e.auditors, e.assemble(&c, lists.texts[matchingOf(s)], reader, s.Contacts))
	}
	m.current.Store(e)
	return nil
}

func (e *edition) assemble(c *Config, words *Text, reader contactReader, contacts bool) auditors {
	var texts []Auditor[string, Report]
	if c.Classifier != nil {
		texts = append(texts, classifying{c.Classifier})
	}
	a := auditors{text: combine(words, reader.before(append(texts, c.TextAuditors...), contacts)), post: combine(nil, c.PostAuditors)}
	a.replay = newReplayers(c, words, reader, contacts, e.readings)
	pictures := newImage(c.OCR, a.text, words, e.readings)
	pictures.viewers = append(pictures.viewers, c.ViewAuditors...)
	pictures.glancers = panel[image.Image]{newGlancer(a.text, contacts, c.Bank)}
	a.image, a.video = combine(pictures, c.ImageAuditors), combine(NewVideo(pictures), c.VideoAuditors)
	// The user's own auditors may stand in for OCR, but a bank must not go unchecked.
	if pictures.blind() && c.Bank.Len() > 0 {
		return a
	}
	if pictures.blind() && len(c.ImageAuditors) > 0 {
		a.image = combine(nil, c.ImageAuditors)
	}
	if pictures.blind() && len(c.VideoAuditors) > 0 {
		a.video = combine(nil, c.VideoAuditors)
	}
	return a
}

func (e *edition) auditorsOf(s *Scene) *auditors { return &e.auditors[s.index] }

// PolicyVersion identifies the lists, the bank and the policy now in force by their content.
func (m *Moderator) PolicyVersion() string { return m.current.Load().version }

// Scene returns the rules of a scene, or [ErrUnknownScene].
// Here and in every method, "" means [DefaultScene].
func (m *Moderator) Scene(name string) (Scene, error) {
	s, err := m.current.Load().scene(name)
	if err != nil {
		return Scene{}, err
	}
	return *s, nil
}

// AuditText gives the verdict on a text.
func (m *Moderator) AuditText(ctx context.Context, scene, text string) (r Result, err error) {
	err = m.AuditTextInto(ctx, &r, scene, text)
	r.Findings = slices.Clip(r.Findings)
	return r, err
}

// AuditTextInto is [Moderator.AuditText] for a loop over many short texts. It
// overwrites r, and the findings that r held, so as to use their memory again.
func (m *Moderator) AuditTextInto(ctx context.Context, r *Result, scene, text string) error {
	e := m.current.Load()
	s, err := e.begin(r, scene)
	if err != nil {
		return err
	}
	parts := [1]part{{medium: inText}}
	if s.Mode != Off {
		if err := e.auditorsOf(s).auditText(ctx, &parts[0].Report, r.Findings, text); err != nil {
			return err
		}
	}
	e.conclude(r, s, &parts)
	return nil
}

// auditText fills in report, whose findings may take the room that is given.
func (a *auditors) auditText(ctx context.Context, report *Report, room []Finding, text string) (err error) {
	words, alone := a.text.(*Text)
	if !alone {
		*report, err = a.text.Audit(ctx, text)
		return err
	}
	list := shortlist{limit: words.maxFindings, findings: room}
	err = words.find(ctx, text, &list)
	report.Findings, report.Omitted, report.Checks = list.findings, list.omitted, words.checks
	return err
}

// AuditImage gives the verdict on a picture.
func (m *Moderator) AuditImage(ctx context.Context, scene string, picture Media) (Result, error) {
	return m.auditMedia(ctx, scene, inPicture, picture)
}

// AuditVideo gives the verdict on what a video shows. Sound is not audited.
func (m *Moderator) AuditVideo(ctx context.Context, scene string, video Media) (Result, error) {
	return m.auditMedia(ctx, scene, inVideo, video)
}

func (m *Moderator) auditMedia(ctx context.Context, scene string, in medium, media Media) (r Result, err error) {
	e := m.current.Load()
	s, err := e.begin(&r, scene)
	if err != nil {
		return r, err
	}
	parts := [1]part{{medium: in}}
	if s.Mode != Off {
		auditor := e.auditorsOf(s).video
		if in == inPicture {
			auditor = e.auditorsOf(s).image
		}
		if parts[0].Report, err = auditor.Audit(ctx, media); err != nil {
			return r, err
		}
	}
	e.conclude(&r, s, &parts)
	return r, nil
}

// conclude judges an item of one part, whose findings need no copying.
func (e *edition) conclude(r *Result, s *Scene, parts *[1]part) {
	p := &parts[0]
	if r.Omitted, r.Checks = p.Omitted, p.Checks; len(p.Findings) > e.maxFindings {
		e.collect(r, parts[:])
	} else if len(p.Findings) > 0 {
		r.Findings = p.Findings
	}
	s.judge(r, parts[:])
}

// Audit gives one verdict on a whole post. The error has a [PartError] for
// each part that could not be audited.
func (m *Moderator) Audit(ctx context.Context, post Post) (Result, error) {
	e := m.current.Load()
	var r Result
	s, err := e.begin(&r, post.Scene)
	if err != nil {
		return r, err
	}
	var parts []part
	if s.Mode != Off {
		parts, err = e.auditorsOf(s).auditParts(ctx, post)
	}
	e.collect(&r, parts)
	if err == nil {
		s.judge(&r, parts)
	}
	return r, err
}

func (a *auditors) auditParts(ctx context.Context, post Post) ([]part, error) {
	var parts []part
	var errs []error
	record := func(name string, in medium, report Report, err error) {
		if err != nil {
			errs = append(errs, &PartError{Part: name, Err: err})
			return
		}
		parts = append(parts, part{name, in, report})
	}
	media := func(name string, in medium, auditor Auditor[Media, Report], m Media) {
		if len(errs) > 0 && ctx.Err() != nil {
			return // every further part would fail the same way
		}
		report, err := auditor.Audit(ctx, m)
		record(name, in, report, err)
	}

	texts := func(fields ...Field) {
		for _, f := range fields {
			if f.Text != "" {
				report, err := a.text.Audit(ctx, f.Text)
				record(cmp.Or(f.Name, "post"), inText, report, err)
			}
		}
	}

	texts(Field{"title", post.Title}, Field{"author", post.Author})
	a.auditBody(ctx, &post, record)
	texts(post.Fields...)
	if !post.Cover.absent() {
		media("cover", inPicture, a.image, post.Cover)
	}
	for i, m := range post.Pictures {
		if !m.absent() {
			media(fmt.Sprintf("pictures[%d]", i), inPicture, a.image, m)
		}
	}
	for i, m := range post.Videos {
		if !m.absent() {
			media(fmt.Sprintf("videos[%d]", i), inVideo, a.video, m)
		}
	}

	whole, err := a.post.Audit(ctx, post)
	record("post", inText, Report{Checks: whole.Checks, Omitted: whole.Omitted}, err)
	for _, findings := range [][]Finding{post.Findings, whole.Findings} {
		for i, f := range findings {
			record(cmp.Or(f.Part, "post"), inText, Report{Findings: findings[i : i+1]}, f.validate())
		}
	}
	return parts, errors.Join(errs...)
}

func (e *edition) scene(name string) (*Scene, error) {
	name = cmp.Or(name, DefaultScene)
	for i := range e.scenes {
		if e.scenes[i].Name == name {
			return &e.scenes[i], nil
		}
	}
	names := make([]string, len(e.scenes))
	for i, s := range e.scenes {
		names[i] = s.Name
	}
	return nil, fmt.Errorf("%w %q; the scenes are %s", ErrUnknownScene, name, strings.Join(names, ", "))
}

// begin resets r to what is known before anything is audited.
func (e *edition) begin(r *Result, scene string) (*Scene, error) {
	room := r.Findings[:0]
	if room == nil {
		room = []Finding{}
	}
	*r = Result{}
	r.Findings, r.PolicyVersion = room, e.version
	s, err := e.scene(scene)
	if err != nil {
		return nil, err
	}
	r.Scene, r.Mode, r.Unaudited = s.Name, s.Mode, s.Mode == Off
	return s, nil
}

// collect puts the findings and checks of the parts into r.
func (e *edition) collect(r *Result, parts []part) {
	list := shortlist{limit: e.maxFindings, findings: []Finding{}}
	var checks []string
	for i := range parts {
		p := &parts[i]
		checks = union(checks, p.Checks)
		list.omitted += p.Omitted
		for _, f := range p.Findings {
			f.Part = p.name
			list.add(f)
		}
	}
	r.Findings, r.Omitted, r.Checks = list.findings, list.omitted, checks
}
