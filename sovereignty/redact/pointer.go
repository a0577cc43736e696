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
// bytes with "…". A pointer that would pass 1 KiB stops at an ancestor. Below a
// secret name, only indexes and words such as "type" are shown.
func Pointer(path []string) string {
	e, pointer, under := builtinEngine(Everything), "", ordinary
	for _, name := range path {
		pointer, under = e.extendPointer(pointer, under, []byte(name[:min(len(name), maxReadName)]))
	}
	return pointer
}

// extendPointer adds a name that stands under the given grade, and returns the
// grade that its children stand under.
func (e *engine) extendPointer(pointer string, under grade, name []byte) (string, grade) {
	const maxIndex = 3 // digits; more could be a PIN
	below := max(under, e.grade(upTo(name, maxReadName)))
	plain := len(name) <= maxIndex && digit.all(name) || descriptors.has(name) || schemaValues.has(name)
	if under >= likely && !plain || under == possible && isPairedSecret(nil, likely, name) {
		name = []byte(Credential.marker())
	}
	return e.appendName(pointer, name), below
}

func (e *engine) appendName(pointer string, name []byte) string {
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
