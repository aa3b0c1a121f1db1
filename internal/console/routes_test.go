package console_test

import (
	"encoding/json"
	"fmt"
	"go/ast"
	"go/constant"
	"go/parser"
	"go/token"
	"go/types"
	"io"
	"maps"
	"net/http"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/moderation/moderation/internal/auth"
)

// defaultRoles says who has each permission at the first start.
var defaultRoles = map[auth.Permission]string{
	auth.Audit:           "administrator lead producer",
	auth.Submit:          "administrator producer",
	auth.ReadItems:       "administrator lead reviewer producer",
	auth.Takedown:        "administrator lead reviewer producer",
	auth.BulkTakedown:    "administrator lead",
	auth.Delete:          "administrator producer",
	auth.Review:          "administrator lead reviewer",
	auth.ReviewEscalated: "administrator lead",
	auth.ReadPolicy:      "administrator lead reviewer producer",
	auth.AmendLists:      "administrator lead reviewer",
	auth.EditPolicy:      "administrator lead",
	auth.Overview:        "administrator lead",
	auth.Operate:         "administrator lead",
	auth.ReadLog:         "administrator lead",
	auth.ManagePeople:    "administrator",
}

// A caller has a token and a session of one role, and may pass where admitted says.
type caller struct {
	role, token, session string
	admitted             func(auth.Permission) bool
}

// callers returns a stranger, the default roles and, as those cannot tell all
// permissions apart, for each permission a role with it alone and one with all others.
func (s *site) callers() []caller {
	all := []caller{{role: "nobody", token: "a guess", session: "a guess", admitted: func(need auth.Permission) bool { return need == auth.Anyone }}}
	add := func(role string, has func(auth.Permission) bool) {
		made := call[auth.NewToken](s, "POST /v1/tokens", fmt.Appendf(nil, `{"name": "token %s", "role": %[1]q}`, role))
		all = append(all, caller{role, made.Secret, s.session("user "+role, role), func(need auth.Permission) bool {
			return need == auth.Anyone || need == auth.SignedIn || has(need)
		}})
	}
	for _, role := range []string{"administrator", "lead", "reviewer", "producer"} {
		add(role, func(need auth.Permission) bool { return strings.Contains(defaultRoles[need], role) })
	}
	for _, p := range auth.Permissions {
		others := slices.DeleteFunc(slices.Clone(auth.Permissions), func(other auth.Permission) bool { return other == p })
		for role, permissions := range map[string][]auth.Permission{"only-" + string(p): {p}, "all-but-" + string(p): others} {
			call[auth.Role](s, "PUT /v1/roles/"+role, fmt.Appendf(nil, `{"permissions": %s}`, must(json.Marshal(permissions))))
			add(role, func(need auth.Permission) bool { return slices.Contains(permissions, need) })
		}
	}
	return all
}

func TestEveryRouteWithEveryRole(t *testing.T) {
	s := startSite(t)
	needs := map[string]auth.Permission{}
	for need, list := range routes {
		for line := range strings.Lines(strings.TrimSpace(list)) {
			needs[strings.TrimSpace(line)] = need
		}
	}
	registered := append(s.describedRoutes(), routesInSource(t, ".", "../api")...)
	for _, route := range registered {
		if needs[route] == "" {
			t.Errorf("the table lacks %s", route)
		}
	}
	const signOut = "POST /console/sign-out"
	order := slices.DeleteFunc(slices.Sorted(maps.Keys(needs)), func(route string) bool { return route == signOut })
	callers := s.callers()
	for _, route := range append(order, signOut) {
		if !slices.Contains(registered, route) {
			t.Errorf("the daemon lacks %s", route)
			continue
		}
		for _, c := range callers {
			if got, want := s.admits(route, c.token, c.session), c.admitted(needs[route]); got != want {
				t.Errorf("%s as %s: admitted is %t, want %t", route, c.role, got, want)
			}
		}
		// A browser sends its cookie unasked, so the API must not take it; nor does the console take a token.
		token, session := callers[1].token, ""
		if !strings.Contains(route, "/console/") {
			token, session = "", callers[1].session
		}
		if needs[route] != auth.Anyone && s.admits(route, token, session) {
			t.Errorf("%s takes the other interface's secret", route)
		}
	}
}

var wildcard = regexp.MustCompile(`\{\w+\}`)

// admits reports whether a call gets past the guard, whatever becomes of it then.
func (s *site) admits(route, token, session string) bool {
	method, path, found := strings.Cut(route, " ")
	if !found {
		method, path = http.MethodGet, route+"unknown"
	}
	path = wildcard.ReplaceAllString(strings.TrimSuffix(path, "{$}"), "1")
	r := must(http.NewRequestWithContext(s.Context(), method, s.url+path, strings.NewReader(`{"text": "hello"}`)))
	r.Header.Set("Authorization", "Bearer "+token)
	r.AddCookie(&http.Cookie{Name: "auditd_session", Value: session})
	response, err := http.DefaultTransport.RoundTrip(r)
	if err != nil {
		s.Fatalf("%s: %v", route, err)
	}
	defer response.Body.Close()
	body, status := string(must(io.ReadAll(response.Body))), response.StatusCode
	if status >= http.StatusInternalServerError || status == http.StatusMethodNotAllowed {
		s.Errorf("%s: %s", route, response.Status)
	}
	return status != http.StatusUnauthorized &&
		(status != http.StatusForbidden || !strings.Contains(body, "lacks the permission")) &&
		!strings.HasPrefix(response.Header.Get("Location"), "/console/sign-in?")
}

func (s *site) describedRoutes() (found []string) {
	spec := call[struct {
		Paths map[string]map[string]json.RawMessage
	}](s, "GET /openapi.json", nil)
	for path, operations := range spec.Paths {
		for method := range operations {
			found = append(found, strings.ToUpper(method)+" "+path)
		}
	}
	return found
}

// routesInSource finds the patterns that packages give to a mux, which cannot list them.
func routesInSource(t *testing.T, folders ...string) (found []string) {
	for _, folder := range folders {
		positions, info := token.NewFileSet(), types.Info{Types: map[ast.Expr]types.TypeAndValue{}}
		var files []*ast.File
		for _, name := range must(filepath.Glob(folder + "/*.go")) {
			if !strings.HasSuffix(name, "_test.go") {
				files = append(files, must(parser.ParseFile(positions, name, nil, 0)))
			}
		}
		// Without its imports a package has errors, but its own constants are known.
		_, _ = (&types.Config{Error: func(error) {}}).Check(folder, positions, files, &info)
		for _, file := range files {
			for node := range ast.Preorder(file) {
				call, ok := node.(*ast.CallExpr)
				if !ok || !registers.MatchString(types.ExprString(call.Fun)) || types.ExprString(call.Args[0]) == "pattern" {
					continue
				}
				if pattern := info.Types[call.Args[0]].Value; pattern != nil {
					found = append(found, constant.StringVal(pattern))
				} else {
					t.Errorf("%s: the pattern is not a constant", positions.Position(call.Pos()))
				}
			}
		}
	}
	return found
}

var registers = regexp.MustCompile(`\.(handle|Handle|HandleFunc)$`)
