// Package letters reduces text to what a reader takes from it: its letters and
// digits, without case, accents, spacing or punctuation.
//
// Escapes are undone in the same pass, at any depth of nesting, so
// a text gives the same letters whether it stands alone, in a JSON string, or
// in JSON inside a JSON string.
package letters

import (
	"slices"
	"sync/atomic"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"
)

// View is the letters of one text. A letter takes one byte and a CJK character
// three, so a length is a weight. Bytes above 127 are hashes, not text.
type View struct {
	Letters []byte

	text     []byte
	prefixes [][2]int32 // the letters of each line's prefix
	total    int        // how many letters there are with the prefixes
	dropped  bool
	starts   []int32 // where each letter starts in text; built on first use
}

// Read fills the view from a text, reusing its memory.
func (v *View) Read(text []byte) {
	*v = View{Letters: v.Letters[:0], text: text, prefixes: v.prefixes[:0]}
	v.Letters = v.fold(v.Letters, true)
	v.total = len(v.Letters)
}

// DropPrefixes takes a line number or file name from the start of each line. It does
// nothing, and returns false, unless a line after the first has one.
func (v *View) DropPrefixes() bool {
	if v.dropped || len(v.prefixes) == 0 || v.prefixes[len(v.prefixes)-1][0] == 0 && len(v.prefixes) == 1 {
		return false
	}
	v.Letters, v.dropped = without(v.Letters, v.prefixes), true
	if v.starts != nil {
		v.starts = without(v.starts, v.prefixes)
	}
	return true
}

func without[T any](list []T, gaps [][2]int32) []T {
	n, from := 0, int32(0)
	for _, gap := range gaps {
		n += copy(list[n:], list[from:gap[0]])
		from = gap[1]
	}
	return list[:n+copy(list[n:], list[from:])]
}

// Append adds the letters of text to dst.
func Append(dst, text []byte) []byte {
	dst, i := foldASCII(dst, text, 0)
	if i == len(text) {
		return dst
	}
	return (&View{text: text[i:]}).fold(dst, false)
}

const needsThought = 1 // in the ascii table; 0 is a byte to skip

var ascii = func() (table [256]byte) {
	for c := range table {
		switch {
		case c >= 'a' && c <= 'z', c >= '0' && c <= '9':
			table[c] = byte(c)
		case c >= 'A' && c <= 'Z':
			table[c] = byte(c - 'A' + 'a')
		case c == '\\', c == '\n', c == escape, c == '&', c == '=', c >= utf8.RuneSelf:
			table[c] = needsThought
		}
	}
	return table
}()

func (v *View) fold(out []byte, notePrefixes bool) []byte {
	text, lineStart := v.text, true
	for i := 0; i < len(text); {
		if lineStart && notePrefixes {
			if end := afterPrefix(text, i); end > i {
				start := len(out)
				if out, i = foldASCII(out, text[:end], i); i < end {
					out, i = Append(out, text[i:end]), end
				}
				v.prefixes = append(v.prefixes, [2]int32{int32(start), int32(len(out))})
			}
		}
		if v.starts == nil {
			out, i = foldASCII(out, text, i)
		} else {
			i = v.placeASCII(i)
		}
		if i == len(text) {
			break
		}
		if text[i] == '\\' && i+1 < len(text) && text[i+1] == 'n' { // the commonest, by far
			i, lineStart = i+2, true
			continue
		}
		r, end := Next(text, i)
		before := len(out)
		switch lineStart = r == '\n'; {
		case r == escape:
			end = afterColour(text, end)
		case r >= utf8.RuneSelf:
			out = append(out, lettersOf(r)...)
		case ascii[r] > needsThought:
			out = append(out, ascii[r])
		}
		if v.starts != nil {
			for range len(out) - before {
				v.starts = append(v.starts, int32(i))
			}
			out = out[:0] // only the places are wanted
		}
		i = end
	}
	return out
}

// foldASCII stops at the first byte that needs thought. It does not branch on
// whether a byte is a letter, which no processor could predict.
func foldASCII(out, text []byte, i int) ([]byte, int) {
	n := len(out)
	out = slices.Grow(out, len(text)-i)
	out = out[:cap(out)]
	for ; i < len(text); i++ {
		c := ascii[text[i]]
		if c == needsThought {
			// Most of these turn out to be no letter, by the byte that follows.
			if i+1 == len(text) {
				break
			} else if c, next := text[i], text[i+1]; c == '\\' && (next == 't' || next == '"') {
				i++
			} else if c != '=' && c != '&' || next != ' ' {
				break
			}
			continue
		}
		out[n] = c
		n += (int(c) + 255) >> 8
	}
	return out[:n], i
}

// placeASCII is foldASCII for the letters' places. There is room for them all, and one more.
func (v *View) placeASCII(i int) int {
	text, n, starts := v.text, len(v.starts), v.starts[:cap(v.starts)]
	for ; i < len(text) && ascii[text[i]] != needsThought; i++ {
		starts[n] = int32(i)
		n += (int(ascii[text[i]]) + 255) >> 8
	}
	v.starts = starts[:n]
	return i
}

func (v *View) start(letter int) int {
	if v.starts == nil {
		v.starts = make([]int32, 0, v.total+1)
		if v.fold(nil, false); v.dropped {
			v.starts = without(v.starts, v.prefixes)
		}
	}
	return int(v.starts[letter])
}

// Span returns the bytes of the text that hold Letters[from:to].
func (v *View) Span(from, to int) (start, end int) {
	_, end = Next(v.text, v.start(to-1))
	return v.start(from), end
}

// Joined reports whether Letters[i] continues the word of the letter before
// it. Each CJK character is a word.
func (v *View) Joined(i int) bool {
	if i <= 0 || i >= len(v.Letters) {
		return false
	}
	before, here := v.start(i-1), v.start(i)
	if before == here {
		return true
	}
	first, end := Next(v.text, before)
	second, _ := Next(v.text, here)
	return end == here && !isCJK(first) && !isCJK(second)
}

func isCJK(r rune) bool {
	return r >= 0x1100 && unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Hangul)
}

// pages holds the letters of each non-ASCII character, worked out on first use.
var pages [(unicode.MaxRune + 1) >> 8]atomic.Pointer[[256]string]

func lettersOf(r rune) string {
	page := pages[r>>8].Load()
	if page == nil {
		page = new([256]string)
		fold := cases.Fold()
		for i := range page {
			page[i] = weigh(norm.NFKD.String(fold.String(norm.NFKD.String(string(r&^0xff | rune(i))))))
		}
		pages[r>>8].Store(page)
	}
	return page[r&0xff]
}

func weigh(decomposed string) string {
	var out []byte
	for _, r := range decomposed {
		low, middle, high := byte(r)|0x80, byte(r>>7)|0x80, byte(r>>14)|0x80
		switch {
		case r < utf8.RuneSelf:
			if ascii[r] > needsThought {
				out = append(out, ascii[r])
			}
		case r == 'ı': // capitalised, it is I
			out = append(out, 'i')
		case !unicode.In(r, unicode.L, unicode.N, unicode.Mc):
		// A Hangul syllable is a consonant, a vowel and perhaps a final: three in all.
		case r >= 0x1100 && r < 0x1160:
			out = append(out, low, middle)
		case r >= 0x1160 && r < 0x11a8:
			out = append(out, low)
		case r >= 0x11a8 && r < 0x1200:
		case isCJK(r):
			out = append(out, low, middle, high)
		default:
			out = append(out, low)
		}
	}
	return string(out)
}
