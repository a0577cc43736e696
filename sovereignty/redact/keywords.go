package redact

import (
	"math"
	"strings"
)

// A keyword is a few bytes that earn their surroundings a closer look.
type keyword struct {
	text    string // in lower case, unless exact
	exact   bool   // letter case matters
	initial bool   // it may not follow a letter or digit
	dot     int    // if not 0, the offset from its start at which a dot must be
	family  family
	look    look
	anchor  int // the offset in text of the last byte of its indexed trigram
}

// A look examines the line around a keyword that starts at the given offset,
// and adds any spans. It returns the offset before which its family need not
// look again, or 0.
//
// Time stays linear because every look either reads a bounded number of bytes
// or returns an offset past the bytes it read.
type look func(s *scanner, at int) (resume int)

// A family is the keywords that share one resume offset.
type family uint8

const (
	familyNone family = iota // always returns 0
	familyEscape
	familyFormat
	familyInfix
	familyLookalike
	familyJWT
	familyKey
	familyName
	familyPair
	familyScheme
	familySQL
	familyURL
	familyCommand
	familyHost
	familyPath
	families
)

// keywordsOf makes a keyword like the model from each space-separated word.
func keywordsOf(words string, model keyword) []keyword {
	var keywords []keyword
	for model.text = range strings.FieldsSeq(words) {
		keywords = append(keywords, model)
	}
	return keywords
}

// startAt returns where the keyword starts, if its anchor is at text[i].
func (k *keyword) startAt(text []byte, i int) (int, bool) {
	start := i - k.anchor
	switch {
	case start < 0, k.initial && alnum.at(text, start-1), k.dot > 0 && byteAt(text, start+k.dot) != '.':
		return 0, false
	case k.exact:
		return start, hasPrefix(text[start:], k.text)
	default:
		return start, hasPrefixFold(text[start:], k.text)
	}
}

// The table sorts bytes into 32 classes, so that the last three bytes read
// index it directly. Each keyword is listed under its rarest trigram.
const (
	classBits = 5
	classes   = 1 << classBits
	trigrams  = 1 << (3 * classBits)
)

// byteClasses is ordered from common to rare, so a higher class is a better
// anchor. Letters and digits are contiguous, and class 0 is every other byte.
var byteClasses = [classes]string{
	"", "eE", "tT", "rR", "nN", "aA", "sS", "iI", "oO", "cC", "lL", "0", "23456789", "1", "dD", "uU", "pP",
	"fF", "mM", "hH", "gG", "bB", "vVwW", "yY", "xX", "kK", "jJqQzZ", ".", "_-", ":", "/", "\\%~\x1b",
}

type keywordTable struct {
	class   [256]uint8
	listed  [trigrams]uint8 // 1 where first is set; small enough to stay in the cache
	first   [trigrams]int32
	entries []keywordEntry // entry 0 ends a list
}

type keywordEntry struct {
	*keyword
	next int32
}

func newKeywordTable(keywords []keyword) *keywordTable {
	t := &keywordTable{entries: make([]keywordEntry, 1, 4096)}
	for class, members := range byteClasses {
		for i := range len(members) {
			t.class[members[i]] = uint8(class)
		}
	}
	for i := range keywords {
		t.add(&keywords[i])
	}
	return t
}

func (t *keywordTable) add(k *keyword) {
	text := []byte(k.text)
	k.anchor = len(text) - 1
	for i, best := 2, math.MinInt; i < len(text); i++ {
		rarity := (int(t.class[text[i-2]]) + 1) * (int(t.class[text[i-1]]) + 1) * (int(t.class[text[i]]) + 1)
		if rarity > best {
			best, k.anchor = rarity, i
		}
	}
	// A keyword shorter than a trigram is listed under whatever can precede it.
	step := uint(1) << (classBits * min(len(text), 3))
	for trigram := t.trigram(text, k.anchor); trigram < trigrams; trigram += step {
		if before := byteClasses[trigram/step%classes]; k.initial && before != "" && alnum[before[0]] {
			continue
		}
		t.entries = append(t.entries, keywordEntry{k, t.first[trigram]})
		t.listed[trigram], t.first[trigram] = 1, int32(len(t.entries)-1)
	}
}

// trigram returns the index of the three bytes that end at text[i].
func (t *keywordTable) trigram(text []byte, i int) uint {
	return uint(t.class[byteAt(text, i-2)])<<(2*classBits) | uint(t.class[byteAt(text, i-1)])<<classBits | uint(t.class[byteAt(text, i)])
}

// next returns the first offset, at or after from, at which a keyword has its
// anchor, or else len(text).
func (t *keywordTable) next(text []byte, from int) int {
	for i := t.nextListed(text, from); i < len(text); i = t.nextListed(text, i+1) {
		for e := t.first[t.trigram(text, i)]; e != 0; e = t.entries[e].next {
			if _, ok := t.entries[e].startAt(text, i); ok {
				return i
			}
		}
	}
	return len(text)
}

// nextListed is the one loop that reads every byte of the input.
func (t *keywordTable) nextListed(text []byte, from int) int {
	window, rest := t.trigram(text, from-1), text[from:]
	for ; len(rest) >= 4; rest = rest[4:] { // four bytes to a branch
		next := window<<(4*classBits) | uint(t.class[rest[0]])<<(3*classBits) | uint(t.class[rest[1]])<<(2*classBits) |
			uint(t.class[rest[2]])<<classBits | uint(t.class[rest[3]])
		if t.listed[next>>(3*classBits)%trigrams]|t.listed[next>>(2*classBits)%trigrams]|t.listed[next>>classBits%trigrams]|t.listed[next%trigrams] != 0 {
			break
		}
		window = next
	}
	for i, b := range rest {
		window = window<<classBits | uint(t.class[b])
		if t.listed[window%trigrams] != 0 {
			return len(text) - len(rest) + i
		}
	}
	return len(text)
}
