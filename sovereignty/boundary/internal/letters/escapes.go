package letters

import (
	"bytes"
	"html"
	"unicode"
	"unicode/utf16"
	"unicode/utf8"
)

const escape = 0x1b

// Next returns the character at text[i] and where it ends. It undoes backslash
// escapes, HTML character references, and quoted-printable outside ASCII.
func Next(text []byte, i int) (r rune, end int) {
	switch c := text[i]; {
	case c == '\\':
		r, end = unescape(text, i)
		if utf16.IsSurrogate(r) && end < len(text) && text[end] == '\\' {
			low, after := unescape(text, end)
			if pair := utf16.DecodeRune(r, low); pair != utf8.RuneError {
				return pair, after
			}
		}
	case c < utf8.RuneSelf:
		r, end = rune(c), i+1
	default:
		r, size := utf8.DecodeRune(text[i:])
		return r, i + size
	}
	for r == '&' { // each level of escaping adds an "amp;"
		named, after := reference(text, end)
		if after == end {
			break
		}
		r, end = named, after
	}
	if r == '=' {
		if wide, after := spelledBytes(text, end, quotedByte); after > end {
			return wide, after
		}
	}
	return r, end
}

// unescape takes any run of backslashes for one, since each level of nesting doubles them.
func unescape(text []byte, i int) (rune, int) {
	for i < len(text) {
		digits := 0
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
		case 'x': // the bytes of UTF-8, or else one character of Latin-1
			if wide, after := spelledBytes(text, i+1, escapedByte); after > i+1 {
				return wide, after
			}
			digits = 2
		case 'u':
			digits = 4
		case 'U':
			digits = 8
		}
		r, ok := hexNumber(text[i+1:], digits)
		if !ok {
			break
		}
		if i += 1 + digits; r != '\\' {
			return r, i
		}
	}
	return '\\', i
}

// spelledBytes reads one multi-byte character whose bytes are written in hex,
// from the first byte's digits. It returns start if there is none.
func spelledBytes(text []byte, start int, introducer func([]byte) int) (rune, int) {
	var spelled [utf8.UTFMax]byte
	for n, i := 0, start; n < len(spelled); n++ {
		b, ok := hexNumber(text[i:], 2)
		if spelled[n], i = byte(b), i+2; !ok || b < utf8.RuneSelf {
			break
		}
		if r, size := utf8.DecodeRune(spelled[:n+1]); size > 1 {
			return r, i
		}
		skip := introducer(text[i:])
		if i += skip; skip == 0 {
			break
		}
	}
	return 0, start
}

func escapedByte(text []byte) int {
	if rest := bytes.TrimLeft(text[:min(len(text), 64)], `\`); len(rest) > 0 && rest[0] == 'x' && text[0] == '\\' {
		return min(len(text), 64) - len(rest) + 1
	}
	return 0
}

// quotedByte allows for a soft line break in the middle of a character.
func quotedByte(text []byte) int {
	for _, form := range []string{"=\r\n=", "=\n=", `=\r\n=`, `=\n=`, "="} {
		if bytes.HasPrefix(text, []byte(form)) {
			return len(form)
		}
	}
	return 0
}

// reference reads what follows an ampersand. It returns start if that is not a character reference.
func reference(text []byte, start int) (rune, int) {
	for i := start; i < min(len(text), start+10); i++ {
		if c := text[i]; c == ';' {
			plain := html.UnescapeString("&" + string(text[start:i+1]))
			if r, size := utf8.DecodeRuneInString(plain); size == len(plain) { // else the name is not known
				return r, i + 1
			}
			break
		} else if ascii[c] <= needsThought && c != '#' {
			break
		}
	}
	return 0, start
}

func hexNumber(text []byte, digits int) (r rune, ok bool) {
	if digits == 0 || len(text) < digits {
		return 0, false
	}
	for _, c := range text[:digits] {
		digit, ok := Hex(c)
		if r = r<<4 | rune(digit); !ok || r > unicode.MaxRune {
			return 0, false
		}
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
