package cli

import (
	"fmt"
	"net/http"
	"net/netip"
	"slices"
	"strings"
)

type proxyFlags struct {
	Proxies []network `placeholder:"ADDRESS" help:"Addresses or networks of reverse proxies, whose X-Forwarded-For tells who signs in."`
}

// A network is written as 10.0.0.0/8, or as one address.
type network struct{ prefix netip.Prefix }

func (n *network) UnmarshalText(text []byte) (err error) {
	written := strings.TrimSpace(string(text))
	if one, err := netip.ParseAddr(written); err == nil {
		n.prefix = netip.PrefixFrom(one, one.BitLen())
		return nil
	}
	if n.prefix, err = netip.ParsePrefix(written); err != nil {
		return fmt.Errorf("%q is neither an address nor a network such as 10.0.0.0/8", written)
	}
	return nil
}

// unproxy gives each request the address of its real sender.
func (f *proxyFlags) unproxy(next http.Handler) http.Handler {
	if len(f.Proxies) == 0 {
		return next
	}
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		direct := *r
		direct.RemoteAddr = f.sender(r)
		next.ServeHTTP(w, &direct)
	})
}

// sender reads the header backwards, and stops at the first address that is no
// proxy's: whatever stands before it, that sender could have made up.
func (f *proxyFlags) sender(r *http.Request) string {
	from, _ := netip.ParseAddrPort(r.RemoteAddr)
	for _, hop := range slices.Backward(strings.Split(strings.Join(r.Header.Values("X-Forwarded-For"), ","), ",")) {
		isProxy := slices.ContainsFunc(f.Proxies, func(n network) bool { return n.prefix.Contains(from.Addr().Unmap()) })
		address, err := netip.ParseAddr(strings.TrimSpace(hop))
		if !isProxy || err != nil {
			break
		}
		from = netip.AddrPortFrom(address, 0)
	}
	return from.String()
}
