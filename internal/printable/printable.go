// Package printable makes other people's text safe to show on a terminal.
package printable

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf16"
)

// String writes every control, bidirectional and invisible character of s as
// a \uXXXX escape, line breaks too. Compact JSON keeps its meaning, because
// such characters can stand only inside its strings.
func String(s string) string {
	var out strings.Builder
	out.Grow(len(s))
	for _, r := range s {
		if unicode.IsPrint(r) && (r < unicode.MaxASCII || !invisible(r)) {
			out.WriteRune(r)
			continue
		}
		for _, unit := range utf16.AppendRune(nil, r) {
			fmt.Fprintf(&out, `\u%04x`, unit)
		}
	}
	return out.String()
}

// invisible covers the letters and marks that draw nothing.
func invisible(r rune) bool {
	return unicode.In(r, unicode.Other_Default_Ignorable_Code_Point, unicode.Variation_Selector)
}
