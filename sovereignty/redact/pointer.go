package redact

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

const (
	maxShownName = 64   // bytes of a name that a pointer shows
	maxReadName  = 4096 // bytes of a name that are searched
	maxPointer   = 1024
)

// Pointer returns the RFC 6901 pointer to path, in a form that is safe to show.
// Each name is redacted, has its control characters replaced, and is cut at 64
// bytes with "…". A pointer that would pass 1 KiB stops at an ancestor.
func Pointer(path []string) string {
	e, pointer := engineFor(Everything, nil)(), ""
	for _, name := range path {
		pointer = e.extendPointer(pointer, []byte(name[:min(len(name), maxReadName)]))
	}
	return pointer
}

func (e *engine) extendPointer(pointer string, name []byte) string {
	if len(pointer) >= maxPointer {
		return pointer
	}
	end := min(len(name), maxShownName)
	for end < len(name) && end > 0 && !utf8.RuneStart(name[end]) {
		end--
	}
	shown := name[:end]
	e.find(upTo(name, maxReadName), func(spans []span) {
		n := 0
		for ; n < len(spans) && spans[n].start < end; n++ {
			end = max(end, spans[n].end)
		}
		shown = appendMasked(nil, name[:end], spans[:n])
	})
	var b strings.Builder
	b.Grow(len(pointer) + 1 + len(shown))
	b.WriteString(pointer)
	b.WriteByte('/')
	for _, r := range string(shown) {
		switch {
		case r == '~':
			b.WriteString("~0")
		case r == '/':
			b.WriteString("~1")
		case !unicode.IsGraphic(r):
			b.WriteRune(utf8.RuneError)
		default:
			b.WriteRune(r)
		}
	}
	if end < len(name) {
		b.WriteString("…")
	}
	return b.String()
}
