package mandate

import (
	"net/netip"
	"strconv"
	"strings"
)

// This file reads paths, URLs and addresses. A tool will read them again with
// another parser, so it refuses whatever two parsers could disagree about.

// under reports whether a clean path is base, or inside it.
func under(path, base string) bool {
	rest, ok := strings.CutPrefix(path, base)
	return ok && (rest == "" || rest[0] == '/' || strings.HasSuffix(base, "/"))
}

// A place is a URL, a path or a domain. What it does not have is empty.
type place struct {
	scheme, host, port, path string
	subdomains               bool // it stands for every host that ends in "." and host
}

// covers reports whether p is at or under base.
func (base place) covers(p place) bool {
	host := p.host == base.host && p.subdomains == base.subdomains
	if rest, ok := strings.CutSuffix(p.host, base.host); base.subdomains && ok && strings.HasSuffix(rest, ".") {
		host = true
	}
	return host && p.scheme == base.scheme && p.port == base.port && under(p.path, base.path)
}

// A placeReader reads a value, or with isBase what a scope compares it with.
type placeReader func(text string, isBase bool) (place, bool)

func readPath(text string, _ bool) (place, bool) { return place{path: text}, cleanPath(text) }

var defaultPorts = map[string]string{"http": "80", "https": "443", "ws": "80", "wss": "443"}

func readURL(text string, isBase bool) (p place, ok bool) {
	if strings.ContainsFunc(text, func(r rune) bool { return r <= ' ' || r > '~' || r == '\\' }) {
		return p, false
	}
	var rest, tail string
	if p.scheme, rest, ok = strings.Cut(text, "://"); !ok || !only(p.scheme, "+.-") || p.scheme != strings.ToLower(p.scheme) {
		return p, false
	}
	if end := strings.IndexAny(rest, "?#"); end >= 0 {
		rest, tail = rest[:end], rest[end:]
	}
	authority, path, slashed := strings.Cut(rest, "/")
	if isBase && tail != "" || !slashed && strings.Contains(tail, "@") {
		return p, false
	}
	if p.path = "/" + path; path == "/" || !cleanPath("/"+strings.TrimSuffix(path, "/")) || !wellEscaped(path) {
		return p, false
	}
	p.port = defaultPorts[p.scheme]
	if colon := strings.LastIndexByte(authority, ':'); colon > strings.LastIndexByte(authority, ']') {
		authority, p.port = authority[:colon], authority[colon+1:]
		if _, err := strconv.ParseUint(p.port, 10, 16); err != nil || p.port[0] == '0' {
			return p, false
		}
	}
	if inner, bracketed := strings.CutPrefix(authority, "["); bracketed {
		address, err := netip.ParseAddr(strings.TrimSuffix(inner, "]"))
		p.host = authority
		return p, err == nil && address.Is6() && address.Zone() == "" && authority == "["+address.String()+"]"
	}
	if isBase {
		authority, p.subdomains = strings.CutPrefix(authority, "*.")
	}
	p.host = strings.ToLower(authority)
	return p, dotted(authority, "-_")
}

func wellEscaped(path string) bool {
	for i := range len(path) {
		if path[i] == '%' {
			if _, err := strconv.ParseUint(path[i+1:min(i+3, len(path))], 16, 8); err != nil || i+3 > len(path) {
				return false
			}
		}
	}
	return true
}

// readEmail refuses % and !, with which some servers route mail onward, and a
// leading hyphen, which sendmail would take for an option.
func readEmail(text string, isBase bool) (place, bool) {
	local, domain := "x", text
	if !isBase {
		local, domain, _ = strings.Cut(text, "@")
	}
	return place{host: strings.ToLower(domain)}, dotted(local, "_+-'") && local[0] != '-' && dotted(domain, "-")
}

// dotted reports whether text is one or more labels, joined by single dots.
func dotted(text, marks string) bool {
	for label := range strings.SplitSeq(text, ".") {
		if !only(label, marks) {
			return false
		}
	}
	return true
}

// only reports whether text is one or more ASCII letters, digits and marks.
func only(text, marks string) bool {
	return text != "" && !strings.ContainsFunc(text, func(r rune) bool {
		return (r < 'a' || r > 'z') && (r < 'A' || r > 'Z') && (r < '0' || r > '9') && !strings.ContainsRune(marks, r)
	})
}
