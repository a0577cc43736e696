package boundary

import (
	"bytes"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/sovereignty-go/protocol/sovereignty/boundary/internal/overlap"
)

var codeExtensions = strings.Fields(`.go .s .py .pyi .js .mjs .cjs .jsx .ts .mts .cts .tsx .vue .svelte .rs .c .h .cc .cpp .cxx .hpp .hh .m .mm
	.java .kt .kts .scala .gradle .cs .fs .swift .dart .rb .php .pl .pm .lua .r .jl .ex .exs .erl .hs .ml .clj .zig .sol
	.sh .bash .zsh .ps1 .bat .css .scss .less .proto .cmake`)

var docExtensions = []string{".md", ".markdown", ".mdx"}

// sharedFiles are lock files, and others that tools write.
var sharedFiles = strings.Fields(`go.sum go.mod go.work.sum package-lock.json npm-shrinkwrap.json pnpm-lock.yaml yarn.lock bun.lock
	cargo.lock poetry.lock uv.lock pipfile.lock gemfile.lock composer.lock flake.lock .gitignore .gitattributes .editorconfig
	bug_report.md feature_request.md pull_request_template.md`)

var licenceFile = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^((un)?licen[cs]e|copying|copyright|notice|patents|code.of.conduct)([-._](apache|mit|bsd|gpl|lesser|third.party)[-.\d]*)?(\.(md|txt|rst))?$`)
})

// isBoilerplateFile reports whether a file is one that most projects share.
// A notice.txt may be somebody's resignation, so a licence must also read as one.
func isBoilerplateFile(path string, text []byte) bool {
	name := strings.ToLower(filepath.Base(path))
	if !licenceFile().MatchString(name) {
		return slices.Contains(sharedFiles, name)
	}
	head := strings.ToLower(string(text[:min(len(text), 4<<10)]))
	return containsAny(head, "copyright", "public domain", "contributor covenant") && containsAny(head, "license", "licence", "software", "redistribut", "community")
}

func containsAny(text string, words ...string) bool {
	return slices.ContainsFunc(words, func(word string) bool { return strings.Contains(text, word) })
}

// A part is a range of a source's bytes that is of one kind.
type part struct {
	overlap.Range
	kind partKind
}

type partKind int

const (
	asText partKind = iota
	asCode
	asBoilerplate
)

// partition sets apart what unrelated code shares: legal notices, imports and
// URLs. In a document only the fenced examples are code, and badges and a notice
// in comments are boilerplate.
func partition(text []byte, document bool) (parts []part) {
	at := 0
	take := func(end int, kind partKind) {
		if last := len(parts) - 1; last >= 0 && parts[last].kind == kind {
			parts[last].End = end
		} else {
			parts = append(parts, part{overlap.Range{Start: at, End: end}, kind})
		}
		at = end
	}
	var (
		code   = !document
		legal  notice
		closer string // ends the import statement that is open
	)
	for line := range bytes.Lines(text) {
		start, end, trimmed := at, at+len(line), bytes.TrimSpace(line)
		switch {
		case document && bytes.HasPrefix(trimmed, []byte("```")):
			code, closer = !code, ""
			take(end, asCode)
		case !code && (isBadge(trimmed) || bytes.HasPrefix(trimmed, []byte("#")) && legal.takes(trimmed)):
			take(end, asBoilerplate)
		case !code:
			take(end, asText)
		case closer != "":
			if take(end, asBoilerplate); bytes.Contains(trimmed, []byte(closer)) {
				closer = ""
			}
		case isImport(trimmed):
			take(end, asBoilerplate)
			closer = map[byte]string{'(': ")", '{': "}"}[trimmed[len(trimmed)-1]]
		case legal.takes(trimmed):
			take(end, asBoilerplate)
		default:
			for _, url := range urls(line) {
				take(start+url.Start, asCode)
				take(start+url.End, asBoilerplate)
			}
			take(end, asCode)
		}
	}
	return parts
}

func isBadge(line []byte) bool {
	return bytes.Contains(line, []byte("](http")) && bytes.HasSuffix(line, []byte(")")) && hasAnyPrefix(string(line[:3]), "[![", "![") &&
		containsAny(string(line), "badge", "shields.io", ".svg")
}

// A notice follows a legal notice line by line. It counts how many more lines
// without a legal word may pass before the notice is over.
type notice int

func (n *notice) takes(line []byte) bool {
	if *n == 0 && (len(line) == 0 || line[0] > 'Z') {
		return false
	}
	text := bytes.TrimLeft(line, "/*#;-! \t\"'")
	if len(text) == 0 || len(text) > 200 || *n == 0 && (text[0] > 'Z' || text[0] < 'A') {
		return false
	}
	if *n > 0 || hasAnyPrefix(string(text), noticeOpenings...) {
		if containsAny(strings.ToLower(string(text)), legalWords...) {
			*n = 3
			return true
		}
	}
	*n = max(0, *n-1)
	return false
}

var (
	noticeOpenings = []string{"Copyright", "SPDX-", "Licensed ", "Permission ", "Redistribution", "Use of this source", "This Source Code Form",
		"This program is free", "This file is part", "This module is part", "Code generated"}
	legalWords = strings.Fields("copyright licen rights reserved permission permit software warrant liab distribut condition damage implied agree contributor generated fitness merchantab negligence")
)

func isImport(line []byte) bool {
	if len(line) > 200 {
		return false
	}
	word, rest, _ := bytes.Cut(line, []byte(" "))
	switch string(word) {
	case "#include", "#import", "//go:build", "import(":
		return true
	case "import":
		return !sentence().Match(line)
	case "from":
		return bytes.Contains(rest, []byte(" import ")) && !sentence().Match(line)
	case "use", "using":
		return bytes.HasSuffix(rest, []byte(";")) && !sentence().Match(line) || bytes.HasSuffix(rest, []byte("::{"))
	case "const", "var":
		return bytes.Contains(rest, []byte("= require("))
	}
	return false
}

// No import has six plain words in a row.
var sentence = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`( \pL+){6}`) })

func hasAnyPrefix(text string, prefixes ...string) bool {
	return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(text, prefix) })
}

func urls(line []byte) (found []overlap.Range) {
	for at := 0; ; {
		start := bytes.Index(line[at:], []byte("://"))
		if start < 0 {
			return found
		}
		start += at
		length := bytes.IndexAny(line[start:], " \t\r\n\"'`<>)\\")
		if at = len(line); length >= 0 {
			at = start + length
		}
		found = append(found, overlap.Range{Start: start, End: at})
	}
}
