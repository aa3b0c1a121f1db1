// Package pipeline takes an item from submission through audit, human review
// and a scheduled time to a static page, and can take it down again.
//
// SQL holds the truth. Every change commits together with its event and the
// jobs that it calls for, so once [Pipeline.Submit] has returned, the item
// reaches an end state or a person, whatever dies. Package embedded opens a
// pipeline that needs nothing but a folder.
package pipeline

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"html/template"
	"log/slog"
	"runtime"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sync/semaphore"

	"github.com/moderation/moderation/audit"
)

// A Config describes a [Pipeline]. The first four fields are required.
type Config struct {
	Moderator *audit.Moderator
	DB        *sql.DB // SQLite or MySQL, with room for at least three connections
	Objects   Objects
	Queue     Queue

	// PagesURL is the address under which the files of [Pipeline.OpenPublic]
	// are served. [Item.URL] begins with it.
	PagesURL string

	// LinksURL is the same for [Pipeline.OpenLink] and [Link.URL].
	LinksURL string

	// AuthorRate and ActorRate limit the submissions and edits of each author and
	// each actor in a minute, on all nodes together. If zero, they are 60 and no
	// limit; if negative, no limit.
	AuthorRate, ActorRate int

	// ReportRate does the same for each reader's reports. If zero, it is 10.
	ReportRate int

	// ReportHalfLife is the time in which a report loses half its weight in the
	// queue; six hours if zero.
	ReportHalfLife time.Duration

	// ClaimTime is how long a claim on a case lasts; ten minutes if zero.
	ClaimTime time.Duration

	// MaxBacklog is the number of waiting jobs from which content is refused.
	// If zero, it is 100,000; if negative, there is no limit.
	MaxBacklog int

	// Imports lets submissions name the site's own files. It is optional.
	Imports Imports

	// Template renders a [Page]. If nil, a built-in one does.
	Template *template.Template

	NodeName   string        // lets a restarted node resume its jobs at once; differs between running nodes, or is empty
	JobTimeout time.Duration // for one attempt at an audit or a publication; ten minutes if zero
	RetryDelay time.Duration // before the second attempt, and doubled after it; two seconds if zero
	TempDir    string        // for uploads on their way in; the system's if empty
	Logger     *slog.Logger  // the default logger if nil
}

// A Pipeline is safe for concurrent use. It accepts items as soon as it exists,
// and works on them during [Pipeline.Run].
type Pipeline struct {
	config   Config
	node     node
	sql      *statements // for reading; changes go through writer
	writer   *writer
	watchers watchers
	backlog  backlog
	linkKey  atomic.Pointer[secret]
	closing  sync.Once

	// Uploads that are being scrubbed take memory or a process.
	pictureSlots, videoSlots *semaphore.Weighted
}

// New checks the configuration and brings the database's schema up to date.
func New(ctx context.Context, c Config) (*Pipeline, error) {
	if c.Moderator == nil || c.DB == nil || c.Objects == nil || c.Queue == nil {
		return nil, errors.New("pipeline: Moderator, DB, Objects and Queue are required")
	}
	if c.JobTimeout < 0 || c.RetryDelay < 0 || c.ReportHalfLife < 0 || c.ClaimTime < 0 {
		return nil, errors.New("pipeline: JobTimeout, RetryDelay, ReportHalfLife and ClaimTime must not be negative")
	}
	c.JobTimeout = cmp.Or(c.JobTimeout, 10*time.Minute)
	c.RetryDelay = cmp.Or(c.RetryDelay, 2*time.Second)
	c.AuthorRate, c.MaxBacklog = cmp.Or(c.AuthorRate, defaultAuthorRate), cmp.Or(c.MaxBacklog, defaultMaxBacklog)
	c.ReportRate, c.ReportHalfLife = cmp.Or(c.ReportRate, defaultReportRate), cmp.Or(c.ReportHalfLife, defaultReportHalfLife)
	c.ClaimTime = cmp.Or(c.ClaimTime, defaultClaimTime)
	c.LinksURL = strings.TrimSuffix(c.LinksURL, "/") + "/"
	c.Logger = cmp.Or(c.Logger, slog.Default())
	c.Template = cmp.Or(c.Template, defaultTemplate)
	c.PagesURL = strings.TrimSuffix(c.PagesURL, "/") + "/"
	if err := tryTemplate(c.Template); err != nil {
		return nil, err
	}
	p := &Pipeline{config: c, sql: &statements{on: c.DB}, watchers: watchers{byItem: map[ID][]chan struct{}{}}}
	cores := int64(runtime.GOMAXPROCS(0))
	p.pictureSlots, p.videoSlots = semaphore.NewWeighted(cores), semaphore.NewWeighted(cores)
	if err := p.join(ctx); err != nil {
		return nil, err
	}
	return p, nil
}

// Close ends the pipeline's use of the database, which it leaves open. Call it
// after [Pipeline.Run] has returned.
func (p *Pipeline) Close() {
	p.closing.Do(func() {
		p.leave()
		p.sql.close()
	})
}
