package cli

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
)

func TestOnlyAProxyIsBelievedAboutTheSender(t *testing.T) {
	var flags proxyFlags
	for _, written := range []string{"127.0.0.1", " 10.0.0.0/8", "::1"} {
		var n network
		if err := n.UnmarshalText([]byte(written)); err != nil {
			t.Fatal(err)
		}
		flags.Proxies = append(flags.Proxies, n)
	}
	for _, c := range []struct{ peer, forwarded, want string }{
		{"192.0.2.1:5", "198.51.100.1", "192.0.2.1:5"},
		{"127.0.0.1:5", "", "127.0.0.1:5"},
		{"127.0.0.1:5", "unknown", "127.0.0.1:5"},
		{"[::1]:5", "2001:db8::1", "[2001:db8::1]:0"},
		{"127.0.0.1:5", "198.51.100.1, 192.0.2.1, 10.1.1.1", "192.0.2.1:0"},
		{"127.0.0.1:5", "198.51.100.1\n192.0.2.1", "192.0.2.1:0"},
	} {
		r := httptest.NewRequest(http.MethodPost, "/", nil)
		r.RemoteAddr, r.Header["X-Forwarded-For"] = c.peer, strings.Split(c.forwarded, "\n")
		var got string
		flags.unproxy(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { got = r.RemoteAddr })).ServeHTTP(nil, r)
		if got != c.want {
			t.Errorf("%s forwarding for %q: got %s, want %s", c.peer, c.forwarded, got, c.want)
		}
	}
}
