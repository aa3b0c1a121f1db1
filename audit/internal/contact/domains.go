package contact

import (
	"fmt"
	"net/url"
	"strings"

	"golang.org/x/net/idna"
)

// Domains says which hosts are allowed and which blocked. A domain covers its
// subdomains, and the longest that fits decides.
type Domains struct{ blocked map[string]bool }

// NewDomains takes names such as example.com, also as *.example.com or https://example.com/.
func NewDomains(allowed, blocked []string) (*Domains, error) {
	d := &Domains{blocked: map[string]bool{}}
	for i, list := range [][]string{allowed, blocked} {
		for _, typed := range list {
			name := strings.TrimSpace(typed)
			if _, rest, ok := strings.Cut(name, "://"); ok {
				name = rest
			}
			name, err := idna.Lookup.ToASCII(strings.Trim(strings.TrimPrefix(strings.TrimSuffix(name, "/"), "*."), "."))
			if err != nil || name == "" || strings.Contains(name, "..") {
				return nil, fmt.Errorf("%q is not a domain; give a name such as example.com, without a port or a path", typed)
			}
			if was, ok := d.blocked[name]; ok && was != (i == 1) {
				return nil, fmt.Errorf("the domain %s is both allowed and blocked", name)
			}
			d.blocked[name] = i == 1
		}
	}
	return d, nil
}

// String lists the domains in a fixed order.
func (d *Domains) String() string { return fmt.Sprint(d.blocked) }

// judge returns the blocked domain that covers host, or whether an allowed one does.
func (d *Domains) judge(host string) (blocked string, allowed bool) {
	if len(d.blocked) == 0 {
		return "", false
	}
	if plain, err := url.PathUnescape(host); err == nil {
		host = plain
	}
	if len(host) <= maxHost { // Punycode is quadratic
		host, _ = idna.Lookup.ToASCII(host) // which converts what it can
	}
	host = host[max(len(host)-maxHost-1, 0):]
	for more := true; more; _, host, more = strings.Cut(host, ".") {
		if isBlocked, ok := d.blocked[host]; isBlocked {
			return host, false
		} else if ok {
			return "", true
		}
	}
	return "", false
}

const maxHost = 253
