package cli

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"time"

	"github.com/moderation/moderation/internal/api"
	"github.com/moderation/moderation/pipeline"
)

// admissionFlags say what the daemon admits, and from where its links may be used.
type admissionFlags struct {
	AuthorRate     int           `placeholder:"N" default:"60" help:"Submissions and edits a minute for each author, on all nodes together; 0 for no limit. Default: ${default}."`
	TokenRate      int           `placeholder:"N" help:"The same for each token. Default: no limit."`
	MaxBacklog     int           `placeholder:"N" default:"100000" help:"Refuse submissions while this many jobs wait; 0 for no limit. Default: ${default}."`
	ReportRate     int           `placeholder:"N" default:"10" help:"Reports a minute from one reader; 0 for no limit. Default: ${default}."`
	ReportHalfLife time.Duration `placeholder:"TIME" default:"6h" help:"Time in which a reader's report loses half its weight in the queue. Default: ${default}."`
	LinkReferers   []string      `placeholder:"HOST" help:"Honour signed links only on pages of this host, or of *.example.com. Repeatable."`
}

var hostPattern = regexp.MustCompile(`^(\*\.)?[\w-]+(\.[\w-]+)*$`)

func (f *admissionFlags) apply(config *pipeline.Config, baseURL string) error {
	if min(f.AuthorRate, f.TokenRate, f.ReportRate, f.MaxBacklog) < 0 {
		return errors.New("--author-rate, --token-rate, --report-rate and --max-backlog must not be negative; 0 means no limit")
	}
	if f.ReportHalfLife <= 0 {
		return errors.New("--report-half-life must be above zero")
	}
	for _, host := range f.LinkReferers {
		if !hostPattern.MatchString(host) {
			return fmt.Errorf("--link-referers %q is not a host such as example.com or *.example.com, without scheme or port", host)
		}
	}
	const noLimit = -1
	config.AuthorRate, config.ActorRate, config.MaxBacklog = cmp.Or(f.AuthorRate, noLimit), f.TokenRate, cmp.Or(f.MaxBacklog, noLimit)
	config.ReportRate, config.ReportHalfLife = cmp.Or(f.ReportRate, noLimit), f.ReportHalfLife
	config.LinksURL = baseURL + api.LinksPath
	return nil
}
