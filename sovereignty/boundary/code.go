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

var lockFiles = strings.Fields(`go.sum go.mod go.work.sum package-lock.json npm-shrinkwrap.json pnpm-lock.yaml yarn.lock bun.lock
	cargo.lock poetry.lock uv.lock pipfile.lock gemfile.lock composer.lock flake.lock .gitignore .gitattributes .editorconfig`)

var licenceFile = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^((un)?licen[cs]e|copying|notice|patents|code.of.conduct)([-._](apache|mit|bsd|gpl|lesser|third.party)[-.\d]*)?(\.(md|txt|rst))?$`)
})

// isBoilerplateFile reports whether a file is one that most projects share.
func isBoilerplateFile(path string) bool {
	name := strings.ToLower(filepath.Base(path))
	return slices.Contains(lockFiles, name) || licenceFile().MatchString(name)
}

// boilerplate returns the bytes of source code that unrelated code shares: the
// notice at its head, its imports, and URLs.
func boilerplate(text []byte) []overlap.Range {
	var skipped []overlap.Range
	skip := func(start, end int) {
		if last := len(skipped) - 1; last >= 0 && skipped[last].End == start {
			skipped[last].End = end
		} else {
			skipped = append(skipped, overlap.Range{Start: start, End: end})
		}
	}
	at, notice := 0, noticeEnd(text)
	var closer string // ends the import statement that is open
	for line := range bytes.Lines(text) {
		start, trimmed := at, bytes.TrimSpace(line)
		if at += len(line); start >= notice && bytes.Contains(trimmed[:min(len(trimmed), 16)], []byte("Copyright")) {
			notice = start + noticeEnd(text[start:]) // borrowed code keeps its own
		}
		switch {
		case start < notice:
			skip(start, at)
		case closer != "":
			if skip(start, at); bytes.Contains(trimmed, []byte(closer)) {
				closer = ""
			}
		case isImport(trimmed):
			skip(start, at)
			closer = map[byte]string{'(': ")", '{': "}"}[trimmed[len(trimmed)-1]]
		default:
			for _, url := range urls(line) {
				skip(start+url.Start, start+url.End)
			}
		}
	}
	return skipped
}

// noticeEnd returns the end of the last paragraph of the opening comments that
// reads as a legal notice.
func noticeEnd(text []byte) (end int) {
	at, inBlock, notice := 0, false, false
	for line := range bytes.Lines(text[:min(len(text), 8<<10)]) {
		trimmed := string(bytes.ToLower(bytes.TrimSpace(line)))
		inBlock = inBlock || strings.HasPrefix(trimmed, "/*")
		if !inBlock && trimmed != "" && !hasAnyPrefix(trimmed, "//", "#", "--", ";") {
			break
		}
		at += len(line)
		notice = notice && (trimmed != "" || inBlock) || slices.ContainsFunc(noticeWords, func(word string) bool { return strings.Contains(trimmed, word) })
		if notice {
			end = at
		}
		inBlock = inBlock && !strings.Contains(trimmed, "*/")
	}
	return end
}

var noticeWords = []string{"copyright", "license", "licence", "warranty", "spdx-", "do not edit"}

func isImport(line []byte) bool {
	text := string(line[:min(len(line), 200)])
	return len(line) <= 200 && (hasAnyPrefix(text, "import ", "import(", "#include", "#import", "//go:build", "// +build", "pub use ", "extern crate ") ||
		strings.HasPrefix(text, "from ") && strings.Contains(text, " import ") ||
		hasAnyPrefix(text, "use ", "using ") && (strings.HasSuffix(text, ";") || strings.HasSuffix(text, "::{")) ||
		hasAnyPrefix(text, "const ", "var ") && strings.Contains(text, "= require("))
}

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
