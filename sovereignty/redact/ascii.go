package redact

import (
	"strings"
	"sync"
)

// A byteSet is a set of bytes.
type byteSet [256]bool

const (
	digits    = "0123456789"
	lowercase = "abcdefghijklmnopqrstuvwxyz"
	uppercase = "ABCDEFGHIJKLMNOPQRSTUVWXYZ"
	letters   = lowercase + uppercase
)

var (
	digit       = setOf(digits)
	lower       = setOf(lowercase)
	upper       = setOf(uppercase)
	letter      = setOf(letters)
	hex         = setOf(digits + "abcdefABCDEF")
	alnum       = setOf(letters + digits)
	identifier  = setOf(letters + digits + "_")
	base64      = setOf(letters + digits + "+/=")
	base64URL   = setOf(letters + digits + "_-")
	dotted      = setOf(letters + digits + "_-.")
	token68     = setOf(letters + digits + "_-.~+/=") // RFC 9110, section 11.2
	blank       = setOf(" \t\r")
	quote       = setOf("\"'`")
	punctuation = setOf(".,;:!?)]}>")
)

func setOf(members string) *byteSet {
	var set byteSet
	for i := range len(members) {
		set[members[i]] = true
	}
	return &set
}

// visibleExcept returns all bytes but spaces, ASCII controls and those given.
func visibleExcept(excluded string) *byteSet {
	set := setOf(excluded + "\x7f")
	for b := range set {
		set[b] = b > ' ' && !set[b]
	}
	return set
}

// at reports whether text has a member at i, which may be out of range.
func (set *byteSet) at(text []byte, i int) bool {
	return uint(i) < uint(len(text)) && set[text[i]]
}

// skip returns the end of the run of members that starts at i.
func (set *byteSet) skip(text []byte, i int) int {
	for i < len(text) && set[text[i]] {
		i++
	}
	return i
}

// skipBack returns the start of the run of members that ends at i, going no
// further back than floor.
func (set *byteSet) skipBack(text []byte, i, floor int) int {
	for floor = max(floor, 0); i > floor && set[text[i-1]]; {
		i--
	}
	return i
}

func (set *byteSet) all(text []byte) bool { return set.skip(text, 0) == len(text) }

func (set *byteSet) any(text []byte) bool {
	for _, b := range text {
		if set[b] {
			return true
		}
	}
	return false
}

// byteAt returns text[i], or 0 if i is out of range.
func byteAt(text []byte, i int) byte {
	if uint(i) < uint(len(text)) {
		return text[i]
	}
	return 0
}

// upTo cuts text at end, if it is that long.
func upTo(text []byte, end int) []byte { return text[:min(end, len(text))] }

func oneOf(b byte, set string) bool { return strings.IndexByte(set, b) >= 0 }

func toLower(b byte) byte {
	if b-'A' < 26 {
		return b + 'a' - 'A'
	}
	return b
}

func hasPrefix(text []byte, prefix string) bool {
	return len(text) >= len(prefix) && string(text[:len(prefix)]) == prefix
}

// The Fold functions ignore ASCII case in text. Their string is in lower case.

func equalFold(text []byte, s string) bool {
	if len(text) != len(s) {
		return false
	}
	for i, b := range text {
		if toLower(b) != s[i] {
			return false
		}
	}
	return true
}

func hasPrefixFold(text []byte, prefix string) bool {
	return equalFold(upTo(text, len(prefix)), prefix)
}

func hasSuffixFold(text []byte, suffix string) bool {
	return len(text) >= len(suffix) && equalFold(text[len(text)-len(suffix):], suffix)
}

// A wordList is a set of lower-case words, indexed on first use.
type wordList struct {
	words   string // separated by spaces
	once    sync.Once
	set     map[string]bool
	lengths [32]uint32 // by first byte, a bit for each length: a quick refusal
}

func listOf(words string) *wordList { return &wordList{words: words} }

func (list *wordList) index() {
	list.set = make(map[string]bool, strings.Count(list.words, " ")+1)
	for word := range strings.FieldsSeq(list.words) {
		list.set[word] = true
		list.lengths[word[0]%32] |= 1 << len(word)
	}
}

// has ignores letter case.
func (list *wordList) has(word []byte) bool {
	list.once.Do(list.index)
	if len(word) == 0 || list.lengths[word[0]%32]>>len(word)&1 == 0 {
		return false
	}
	var buf [32]byte
	return list.set[string(appendLower(buf[:0], word))]
}

func appendLower(dst, text []byte) []byte {
	for _, b := range text {
		dst = append(dst, toLower(b))
	}
	return dst
}
