package redact

import "strings"

// An infixFormat is a credential whose fixed part is in its middle.
type infixFormat struct {
	rule       string
	head       *byteSet
	headLength int
	infixes    string // separated by spaces
	tail       *byteSet
	tailLength int // at least
}

var entraByte = setOf(letters + digits + "_-.~")

var infixFormats = []infixFormat{
	{"terraform-token", alnum, 14, ".atlasv1.", base64URL, 60},
	{"azure-key", alnum, 52, "JQQJ99", alnum, 22},
	{"entra-client-secret", entraByte, 3, "7Q~ 8Q~", entraByte, 31},
	{"mailchimp-key", hex, 32, "-us", digit, 1},
}

var (
	airtable = &label{"airtable-token", Credential, rankFormat}
	discord  = &label{"discord-bot-token", Credential, rankFormat}
)

const airtableDot = len("pat") + 14

func infixKeywords() []keyword {
	// A Discord token starts with the base64 of a decimal number.
	keywords := keywordsOf("MT Mj Mz ND NT Nj Nz OD OT", keyword{exact: true, initial: true, family: familyFormat, look: lookDiscord})
	keywords = append(keywords, keyword{text: "pat", exact: true, initial: true, dot: airtableDot, family: familyFormat, look: lookAirtable})
	for i := range infixFormats {
		f := &infixFormats[i]
		l := &label{f.rule, Credential, rankFormat}
		for infix := range strings.FieldsSeq(f.infixes) {
			keywords = append(keywords, keyword{text: infix, exact: true, family: familyInfix,
				look: func(s *scanner, at int) int { return f.look(s, at, at+len(infix), l) }})
		}
	}
	return keywords
}

func (f *infixFormat) look(s *scanner, at, tail int, l *label) int {
	line := s.line
	start := f.head.skipBack(line, at, at-f.headLength)
	end := f.tail.skip(upTo(line, tail+f.tailLength), tail)
	if at-start < f.headLength || end-tail < f.tailLength || filler.all(line[start:at]) && f.headLength > f.tailLength || f.tailLength > 1 && filler.all(line[tail:end]) {
		return 0
	}
	end = f.tail.skip(line, end)
	s.add(start, end, l)
	return end
}

func lookAirtable(s *scanner, at int) int {
	const length = 64
	dot := at + airtableDot
	if !alnum.all(s.line[at:dot]) || hex.skip(upTo(s.line, dot+1+length), dot+1) < dot+1+length {
		return 0
	}
	end := alnum.skip(s.line, dot+1)
	s.add(at, end, airtable)
	return end
}

// lookDiscord finds a bot's id, a time and a signature, joined by dots.
func lookDiscord(s *scanner, at int) int {
	const minID, maxID, stamp, minSignature = 23, 28, 6, 27
	line := upTo(s.line, at+maxJudged)
	first := base64URL.skip(upTo(line, at+maxID), at)
	second := first + 1 + stamp
	if first-at < minID || byteAt(line, first) != '.' || byteAt(line, second) != '.' || !base64URL.all(line[first+1:second]) {
		return 0
	}
	end := base64URL.skip(line, second+1)
	if end-second <= minSignature || readsAsWords(line[at:end]) {
		return 0
	}
	end = base64URL.skip(s.line, end)
	s.add(at, end, discord)
	return end
}
