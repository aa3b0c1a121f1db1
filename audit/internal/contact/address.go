package contact

import (
	"net/netip"
	"slices"
	"strings"

	"mvdan.cc/xurls/v2" // for its list; x/net's would link net/http
)

var (
	schemes     = []string{"https://", "http://", "ftp://", "hxxps://", "hxxp://"}
	spelledAts  = []string{" @ ", "(at)", "[at]", " (at) ", " [at] ", "艾特"}
	spelledDots = []string{"。", "点", "[.]", "(.)", "(dot)", "[dot]", " (dot) ", " [dot] ", " dot ", " . ", " 点 "}
)

// address reads a link or an e-mail address at the start of a word.
func (s *scanner) address(start int) (int, bool) {
	for i, g := start, letter; g&alnum != 0; { // a scheme may be stuck to the word before it
		var next int
		if g, next = s.glyph(i); g.rune() == 'h' || g.rune() == 'f' {
			if authority, ok := s.match(i, schemes...); ok {
				return s.link(i, s.pastUser(authority), true)
			}
		}
		if g&(han|alnum) == han && !g.in("点艾") || g.in(",!?") {
			return 0, false
		}
		i = next
	}
	if end, ok := s.email(start); ok {
		return end, true
	}
	return s.link(start, start, false)
}

// pastUser skips the user name that makes https://good.com@evil.com look good.
func (s *scanner) pastUser(i int) int {
	for host := i; ; {
		g, next := s.glyph(i)
		if g == '@' {
			host = next
		} else if g&alnum == 0 && !g.in("-._~%!$&*+,;=:") {
			return host
		}
		i = next
	}
}

func (s *scanner) email(start int) (int, bool) {
	const maxUser = 64
	at := start
	for range maxUser {
		g, next := s.glyph(at)
		if g&alnum == 0 && !g.in("._+-") {
			break
		}
		at = next
	}
	if at > start && strings.HasPrefix(s.text[at-1:], ". ") { // a sentence has ended
		return 0, false
	}
	from, ok := s.match(at, "@")
	if !ok {
		from, ok = s.match(at, spelledAts...)
	}
	inWords := !ok
	if inWords {
		if from, ok = s.match(at, " at ", "#"); !ok {
			return 0, false
		}
	}
	h := s.host(from, false)
	name := s.hostName(from, h)
	suffix := name[strings.LastIndexByte(name, '.')+1:]
	if name == "" || !isSuffix(suffix) && !h.disguised && (suffix != "example" && suffix != "test") ||
		inWords && !h.disguised && (s.text[at] != '#' || !sureSuffixes[suffix]) { // "look at example.com" is a link
		return 0, false
	}
	blocked, _ := s.domains.judge(name)
	s.report(Match{Type: Email, Start: start, End: h.end, Value: s.plain(start, at) + "@" + name, Blocked: blocked})
	return h.end, true
}

// A host is a run of labels.
type host struct {
	last, end int  // its last label
	dots      int  // between its labels
	disguised bool // a dot is written as something else
}

// host reads labels from i. Past a disguised dot, which may be a full stop,
// it takes them only up to a suffix that leaves no doubt.
func (s *scanner) host(i int, afterScheme bool) host {
	first, _ := s.glyph(i)
	chinese := afterScheme && first&han != 0
	sure := host{last: i, end: i}
	const maxDisguised = 4
	for h, disguises := sure, 0; h.dots < maxHost && disguises <= maxDisguised; h.dots++ {
		h.last, h.end = i, s.label(i, chinese && h.dots == 0)
		if h.end == i {
			break
		}
		if !h.disguised || h.end-i < 16 && sureSuffixes[s.plain(i, h.end)] {
			sure = h
		}
		var plain, ok bool
		if i, plain = s.match(h.end, "."); plain {
			if disguises == h.dots && h.disguised && !afterScheme { // in "8点example.com" the host is yet to begin
				break
			}
			continue
		}
		if i, ok = s.match(h.end, spelledDots...); !ok {
			break
		}
		h.disguised = true
		disguises++
	}
	return sure
}

func (s *scanner) label(i int, chinese bool) (end int) {
	for end = i; ; {
		g, next := s.glyph(i)
		switch {
		case g&alnum != 0 || chinese && g&han != 0:
			end = next
		case !g.in("-_%"):
			return end
		}
		i = next
	}
}

// hostName returns the plain form of a host of two labels or more, or "".
func (s *scanner) hostName(start int, h host) string {
	if h.dots == 0 {
		return ""
	}
	name := s.plain(start, h.end)
	if h.disguised {
		for _, dot := range slices.Backward(spelledDots) { // the longer first
			name = strings.ReplaceAll(name, dot, ".")
		}
	}
	return name
}

// link reads a link from start, with its host at from. It goes on after the
// host, as the path may redirect to a blocked domain.
func (s *scanner) link(start, from int, hasScheme bool) (int, bool) {
	first, _ := s.glyph(from)
	h := s.host(from, hasScheme)
	s.addressEnd = h.end
	if h.dots == 0 && !hasScheme {
		return 0, false
	}
	name := s.hostName(from, h)
	if last := s.text[h.last:h.end]; !hasScheme && !h.disguised && h.dots > 1 && isCapitalised(last) && strings.HasSuffix(name, ".com."+strings.ToLower(last)) && !isCommonSuffix(last) {
		_, h.end = s.before(h.last) // "example.com.Then" lacks a space
		name = s.hostName(from, h)
		h.last = h.end - len("com")
	}
	if h.dots == 0 { // http://localhost, http://2130706433 or http://[::1]
		if name = s.plain(from, h.end); name == "" && first != '[' {
			return 0, false
		}
	}
	blocked, allowed := s.domains.judge(name)
	if !hasScheme && blocked == "" && !s.isBareLink(from, h, name) {
		return 0, false
	}
	end := h.end
	if start >= s.linkEnd {
		end = s.path(end)
	}
	if !allowed {
		s.report(Match{Type: Link, Start: start, End: end, Value: name, Blocked: blocked})
	}
	s.linkEnd = max(s.linkEnd, end)
	return h.end, true
}

// path returns the end of the port, path and query at i, without the punctuation of the sentence.
func (s *scanner) path(i int) (end int) {
	if i == len(s.text) || !glyph(s.text[i]).in(":/?#[") {
		return i
	}
	if g, _ := s.glyph(i + 1); s.text[i] == ':' && g&digit == 0 {
		return i
	}
	open := 0
	for end = i; i < len(s.text); i++ {
		switch c := s.text[i]; {
		case c <= ' ' || c > '~' || strings.IndexByte("<>\"`{}|\\^", c) >= 0:
			return end
		case c == '(' || c == '[':
			open++
		case c == ')' || c == ']':
			if open--; open < 0 {
				return end
			}
			end = i + 1
		case strings.IndexByte(".,;:!?'*", c) < 0:
			end = i + 1
		}
	}
	return end
}

// Many top-level domains are also words or file extensions, so a name without
// a scheme is weighed by its suffix.
var (
	sureSuffixes = setOf("com net org edu gov cn xyz vip biz icu hk tw jp kr uk ru tk")
	wordSuffixes = setOf(`io co me tv us de fr ca au eu sg ph vn ly gg ws pw la ga gq ai info top club shop site online live app dev
		store fun win bet casino wang xin ltd pro tech mobi asia ink cyou buzz cloud website world space blog loan`)
	codeNames = setOf("java javax system asp vb ado microsoft android std os sys self this console log logger window document")
)

func setOf(words string) map[string]bool {
	set := map[string]bool{}
	for word := range strings.FieldsSeq(words) {
		set[word] = true
	}
	return set
}

func isSuffix(label string) bool {
	_, listed := slices.BinarySearch(xurls.TLDs, label)
	return listed || strings.HasPrefix(label, "xn--") || sureSuffixes[label]
}

func isCommonSuffix(label string) bool {
	label = strings.ToLower(label)
	return sureSuffixes[label] || wordSuffixes[label]
}

func isCapitalised(word string) bool {
	return len(word) > 1 && word[0]-'A' < 26 && word[1]-'a' < 26
}

// isBareLink tells example.com from main.go, java.util.List and a missing space.
func (s *scanner) isBareLink(start int, h host, name string) bool {
	first, _, _ := strings.Cut(name, ".")
	suffix := name[strings.LastIndexByte(name, '.')+1:]
	before, _ := s.before(start)
	after, next := s.glyph(h.end)
	following, _ := s.glyph(next)
	hasPath := after == '/' && following&alnum != 0 || after == ':' && following&digit != 0
	switch {
	case strings.HasSuffix(first, "www") && h.dots > 1 || suffix == "com":
		return true
	case suffix[0]-'0' < 10:
		if !hasPath || h.dots != 3 { // or it could be a version
			return false
		}
		_, err := netip.ParseAddr(name)
		return err == nil
	case codeNames[first] || after.in("(=") || isCapitalised(s.text[h.last:h.end]) && !sureSuffixes[suffix]:
		return false
	case sureSuffixes[suffix]:
		return true
	case before.in(`/\`):
		return false
	case wordSuffixes[suffix]:
		isTicker := before == '(' && s.text[h.last]-'A' < 26     // as in (BHP.AU)
		return hasPath || len(name)-len(suffix) > 3 && !isTicker // nor the item "1.app"
	case suffix == "cc": // also C++
		return hasPath || !strings.Contains(name, "_") && (strings.ContainsAny(name, "0123456789") || (before|after)&han != 0)
	}
	return after == '/' && hasPath && isSuffix(suffix) && strings.Trim(first, "0123456789") != ""
}
