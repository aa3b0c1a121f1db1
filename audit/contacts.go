package audit

import (
	"context"

	"github.com/moderation/moderation/audit/internal/contact"
)

// KindContact is a phone number, an e-mail address, a link or a messenger
// handle. Entry is its type and plain form, such as "phone:13800138000".
const KindContact Kind = "contact"

// blockedCategory has thresholds apart from those of ordinary contacts.
const blockedCategory = "blocked_domain"

// Domains are names such as "example.com". Each covers its subdomains, and
// the longest that fits a host decides.
type Domains struct {
	Allowed []string // a link to one is not a contact
	Blocked []string // a link or an e-mail address there scores 1, even where contacts are off
}

// Validate reports the first name that is not a domain. [New] calls it.
func (d Domains) Validate() error {
	_, err := contact.NewDomains(d.Allowed, d.Blocked)
	return err
}

// A contactReader finds contact details in text.
type contactReader struct {
	domains     *contact.Domains
	anyBlocked  bool
	all         bool // and not only those at a blocked domain
	maxFindings int
}

func newContactReader(d Domains, maxFindings int) (contactReader, error) {
	domains, err := contact.NewDomains(d.Allowed, d.Blocked)
	return contactReader{domains: domains, anyBlocked: len(d.Blocked) > 0, maxFindings: maxFindings}, err
}

// before puts the reader ahead of others, if it has work in a scene with contacts on or off.
func (a contactReader) before(others []Auditor[string, Report], contacts bool) []Auditor[string, Report] {
	if a.all = contacts; !contacts && !a.anyBlocked {
		return others
	}
	return append([]Auditor[string, Report]{a}, others...)
}

var contactChecks, domainChecks = []string{"contacts"}, []string{"domains"}

func (a contactReader) Audit(_ context.Context, text string) (Report, error) {
	list := shortlist{limit: a.maxFindings}
	for m := range contact.Find(text, a.domains) {
		f := Finding{
			Kind: KindContact, Category: contactCategory, Entry: string(m.Type) + ":" + m.Value,
			Text: text[m.Start:m.End], Start: m.Start, End: m.End, Score: contactScore,
		}
		if m.Blocked != "" {
			f.Category, f.Score = blockedCategory, 1
		} else if !a.all {
			continue
		}
		list.add(f)
	}
	report := Report{Findings: list.findings, Omitted: list.omitted, Checks: domainChecks}
	if a.all {
		report.Checks = contactChecks
	}
	return report, nil
}
