package letters

import (
	"unicode/utf16"
	"unicode/utf8"
)

const escape = 0x1b

// Next returns the character at text[i] and where it ends. Any run of
// backslashes starts an escape, since each level of nesting doubles them.
func Next(text []byte, i int) (r rune, end int) {
	if text[i] != '\\' {
		r, size := utf8.DecodeRune(text[i:])
		return r, i + size
	}
	r, end = unescape(text, i)
	if utf16.IsSurrogate(r) && end < len(text) && text[end] == '\\' {
		low, after := unescape(text, end)
		if pair := utf16.DecodeRune(r, low); pair != utf8.RuneError {
			return pair, after
		}
	}
	return r, end
}

func unescape(text []byte, i int) (rune, int) {
	for i < len(text) {
		switch c := text[i]; c {
		case '\\':
			i++
			continue
		case 'n':
			return '\n', i + 1
		case 't':
			return '\t', i + 1
		case 'r':
			return '\r', i + 1
		case 'b', 'f':
			return ' ', i + 1
		case '/', '"':
			return rune(c), i + 1
		case 'u':
			if r, ok := hex4(text[i+1:]); ok && r != '\\' {
				return r, i + 5
			} else if ok {
				i += 5
				continue
			}
		}
		break
	}
	return '\\', i
}

func hex4(text []byte) (r rune, ok bool) {
	if len(text) < 4 {
		return 0, false
	}
	for _, c := range text[:4] {
		digit, ok := Hex(c)
		if !ok {
			return 0, false
		}
		r = r<<4 | rune(digit)
	}
	return r, true
}

// Hex returns the value of a hex digit.
func Hex(c byte) (value byte, ok bool) {
	if lower := c | 0x20; lower >= 'a' && lower <= 'f' {
		return lower - 'a' + 10, true
	}
	return c - '0', IsDigit(c)
}

// IsDigit reports whether c is an ASCII digit.
func IsDigit(c byte) bool { return c-'0' < 10 }

// Unescape returns text with its escapes undone, as Next reads them.
func Unescape(text []byte) []byte {
	var out []byte
	for i := 0; i < len(text); {
		var r rune
		r, i = Next(text, i)
		out = utf8.AppendRune(out, r)
	}
	return out
}

// afterColour skips the rest of a terminal colour code, such as "[1;31m".
func afterColour(text []byte, i int) int {
	if i < len(text) && text[i] == '[' {
		for j := i + 1; j < min(len(text), i+24); j++ {
			if c := text[j]; c == 'm' || c == 'K' {
				return j + 1
			} else if !IsDigit(c) && c != ';' {
				break
			}
		}
	}
	return i
}

// afterLineNumber skips what a file reader put at the start of a line: "12⇥",
// "12→", "12|", "12: ", "L12:", or grep's "dir/file.go:12:". It returns start if
// there is none.
func afterLineNumber(text []byte, start int) int {
	line := text[:min(len(text), start+300)]
	i := start
	for i < len(line) && (line[i] == ' ' || line[i] == '+' || line[i] == '-' || line[i] == '>') {
		i++
	}
	if i < len(line) && line[i] == 'L' {
		i++
	}
	if end := afterDigits(line, i); end > i {
		if end == len(line) {
			return end
		}
		switch r, _ := Next(line, end); r {
		case '\t', '→', '|', '│', ':', '-', ' ', '\r', '\n':
			return end
		}
	}
	for path := false; i < len(line); i++ {
		c := line[i]
		if path && (c == ':' || c == '-') {
			if end := afterDigits(line, i+1); end > i+1 && end < len(line) && line[end] == c {
				return end
			}
		}
		if path = path || c == '.'; ascii[c] <= needsThought && c != '.' && c != '/' && c != '_' && c != '-' {
			break
		}
	}
	return start
}

func afterDigits(line []byte, i int) int {
	for i < len(line) && IsDigit(line[i]) {
		i++
	}
	return i
}
