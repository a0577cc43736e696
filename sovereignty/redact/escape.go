package redact

import (
	"bytes"
	"strings"
	"unicode/utf16"
	"unicode/utf8"
)

const (
	esc    = 0x1b
	noRune = -1 // what a terminal control sequence stands for
)

// The bytes that start the escapes to undo.
var (
	anyEscape  = setOf("\\%\x1b")
	jsonEscape = setOf("\\")
)

func escapeKeywords() []keyword {
	return keywordsOf("\\ %0a %0d %09 %2 %3 %4 %5 %6 %7 \x1b", keyword{family: familyEscape, look: func(s *scanner, _ int) int {
		s.escaped = true
		return len(s.line)
	}})
}

// decode makes v the original with one layer of escapes undone, and reports
// whether there were any.
func (v *view) decode(original []byte, starts *byteSet) bool {
	v.reset()
	for i := 0; i < len(original); i++ {
		if !starts[original[i]] {
			continue
		}
		if r, size := unescape(original[i:]); size > 0 {
			var buf [utf8.UTFMax]byte
			with := buf[:0]
			if r != noRune {
				with = utf8.AppendRune(with, r)
			}
			v.replace(original, i, i+size, string(with))
			i += size - 1
		}
	}
	v.finish(original)
	return len(v.edits) > 0
}

// appendUnescaped appends what decode makes of a JSON string's content, without
// the cost of noting where each escape was.
func appendUnescaped(dst, text []byte) []byte {
	for {
		i := bytes.IndexByte(text, '\\')
		if i < 0 {
			return append(dst, text...)
		}
		r, size := unescape(text[i:])
		dst, text = utf8.AppendRune(append(dst, text[:i]...), r), text[i+max(size, 1):]
	}
}

// unescape reads the escape that text starts with. Its size is 0 if there is none.
func unescape(text []byte) (r rune, size int) {
	switch text[0] {
	case '%':
		if r, ok := hexValue(text, 1, 2); ok && r < utf8.RuneSelf {
			return r, 3
		}
		return 0, 0
	case esc:
		return noRune, controlSequenceLen(text)
	}
	c := byteAt(text, 1)
	if c == 'n' { // by far the commonest
		return '\n', 2
	}
	if i := strings.IndexByte(`"'\/bfrt`, c); i >= 0 {
		return rune("\"'\\/\b\f\r\t"[i]), 2
	}
	switch {
	case c == 'u':
		return unescapeUTF16(text)
	case c == 'x':
		if r, ok := hexValue(text, 2, 2); ok {
			return r, 4
		}
	case hasPrefix(text, `\033[`):
		return esc, 4
	case hasPrefix(text, `\e[`):
		return esc, 2
	}
	return 0, 0
}

func unescapeUTF16(text []byte) (r rune, size int) {
	r, ok := hexValue(text, 2, 4)
	if !ok {
		return 0, 0
	}
	if low, ok := hexValue(text, 8, 4); ok && hasPrefix(text[6:], `\u`) {
		if pair := utf16.DecodeRune(r, low); pair != utf8.RuneError {
			return pair, 12
		}
	}
	return r, 6
}

var controlParameter = setOf(digits + ";:?")

// controlSequenceLen measures an ECMA-48 control sequence, such as a colour.
func controlSequenceLen(text []byte) int {
	if hasPrefix(text, "\x1b(B") { // how terminfo ends a colour
		return 3
	}
	if end := controlParameter.skip(text, 2); byteAt(text, 1) == '[' && letter.at(text, end) {
		return end + 1
	}
	return 0
}

// hexValue reads n hexadecimal digits at text[i].
func hexValue(text []byte, i, n int) (value rune, ok bool) {
	for ; n > 0; i, n = i+1, n-1 {
		if !hex.at(text, i) {
			return 0, false
		}
		value = value<<4 | rune(strings.IndexByte("0123456789abcdef", toLower(text[i])))
	}
	return value, true
}
