package redact

import (
	"bytes"
	"cmp"
	"slices"
)

// A label says what a span is.
type label struct {
	rule string
	kind Kind
	rank rank
}

// Where spans overlap, the label of the highest rank names their union.
type rank int

const (
	rankPath rank = iota
	rankAddress
	rankNamed    // a credential known only by the name beside it
	rankProtocol // a credential known by its place in a header, URL or command
	rankFormat   // a credential known by its own look
)

// A span is the bytes from start up to end.
type span struct {
	start, end int
	*label
}

func (sp span) finding() Finding {
	return Finding{Kind: sp.kind, Rule: sp.rule, Start: sp.start, End: sp.end}
}

// merge sorts spans and unites those that overlap, in place.
func merge(spans []span) []span {
	if len(spans) < 2 {
		return spans
	}
	slices.SortFunc(spans, func(a, b span) int { return cmp.Compare(a.start, b.start) })
	merged := spans[:1]
	for _, sp := range spans[1:] {
		last := &merged[len(merged)-1]
		if sp.start >= last.end {
			merged = append(merged, sp)
			continue
		}
		last.end = max(last.end, sp.end)
		if sp.rank > last.rank {
			last.label = sp.label
		}
	}
	return merged
}

const markerPrefix = "[REDACTED:"

func (k Kind) marker() string {
	switch k {
	case Address:
		return markerPrefix + string(Address) + "]"
	case Path:
		return markerPrefix + string(Path) + "]"
	default:
		return markerPrefix + string(Credential) + "]"
	}
}

// appendMasked appends text with a marker in place of each span.
func appendMasked(dst, text []byte, spans []span) []byte {
	dst = slices.Grow(dst, len(text))
	done := 0
	for _, sp := range spans {
		dst = append(append(dst, text[done:sp.start]...), sp.kind.marker()...)
		done = sp.end
	}
	return append(dst, text[done:]...)
}

// markerLen returns the length of the marker that text starts with, or 0.
func markerLen(text []byte) int {
	if hasPrefix(text, markerPrefix) {
		for _, kind := range [...]Kind{Credential, Address, Path} {
			if marker := kind.marker(); hasPrefix(text, marker) {
				return len(marker)
			}
		}
	}
	return 0
}

// markerAround returns the bounds of the marker that holds text[at], if any.
func markerAround(text []byte, at int) (start, end int, ok bool) {
	from := max(0, at+1-len(Credential.marker()))
	if i := bytes.LastIndexByte(text[from:at+1], '['); i >= 0 {
		start = from + i
		end = start + markerLen(text[start:])
	}
	return start, end, at < end
}

// isMasked reports whether text is nothing but markers and the little
// punctuation that can follow them. A marker beside anything else earns no
// trust, so imitating one hides nothing.
func isMasked(text []byte) bool {
	const maxPunctuation = 2
	rest := text
	for n := markerLen(rest); n > 0; n = markerLen(rest) {
		rest = rest[n:]
	}
	return len(rest) < len(text) && len(rest) <= maxPunctuation && punctuation.all(rest)
}
