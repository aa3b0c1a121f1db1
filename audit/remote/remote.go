// Package remote asks an OpenAI-compatible moderation endpoint about text and
// pictures. It sends content off the machine, so nothing uses it unless told to.
//
// An answer that is late, refused or incomplete is an error, never a pass.
package remote

import (
	"cmp"
	"errors"
	"image"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/moderation/moderation/audit"
)

// Kind marks the endpoint's findings. Their categories are the endpoint's own.
const Kind audit.Kind = "remote"

// ErrUnavailable marks every failure to get a usable answer from the endpoint.
var ErrUnavailable = errors.New("the remote auditor is unavailable")

// A Config describes an endpoint. Only URL is required.
type Config struct {
	URL      string        // without /moderations, such as "https://api.openai.com/v1"
	APIKey   string        // sent as a bearer token, if set
	Model    string        // "omni-moderation-latest" if empty
	Timeout  time.Duration // for one request; ten seconds if zero
	TextOnly bool          // send no pictures or frames, only the text read in them
}

// Attach adds the endpoint to the auditors of a moderator's configuration.
func Attach(to *audit.Config, c Config) error {
	base, err := url.Parse(strings.TrimSpace(c.URL))
	switch { // a URL may hold a secret, so none is quoted
	case err != nil || base.Scheme != "http" && base.Scheme != "https" || base.Host == "":
		return errors.New("remote: url must be an address such as https://api.openai.com/v1")
	case base.User != nil, strings.Contains(base.Host, ":") && strings.Contains(c.URL, "@"): // a / in a password makes a port of its start
		return errors.New("remote: url must not hold a user or a password; set the API key instead")
	case c.Timeout < 0:
		return errors.New("remote: timeout must not be negative")
	}
	base.Path = strings.TrimSuffix(strings.TrimRight(base.Path, "/"), "/moderations")
	c.URL, c.APIKey = base.JoinPath("moderations").String(), strings.TrimSpace(c.APIKey)
	c.Model, c.Timeout = cmp.Or(c.Model, "omni-moderation-latest"), cmp.Or(c.Timeout, 10*time.Second)

	e := newEndpoint(c)
	to.TextAuditors = append(slices.Clip(to.TextAuditors), audit.Func[string, audit.Report](e.auditText))
	if !c.TextOnly {
		to.ViewAuditors = append(slices.Clip(to.ViewAuditors), audit.Func[image.Image, audit.Report](e.auditView))
	}
	return nil
}
