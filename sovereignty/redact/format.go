package redact

import (
	"bytes"
	b64 "encoding/base64"
	"strings"

	"github.com/sovereignty-go/protocol/internal/strictjson"
)

// A format is how one provider's credentials look: a prefix, then a body.
type format struct {
	rule     string
	prefixes string // separated by spaces
	alphabet *byteSet
	length   int // of the body, at least
	fit      fit
}

// A fit says what a body of the right alphabet and length must also be.
type fit uint8

const (
	// orMore is for prefixes that occur nowhere else: any longer body will do.
	orMore fit = iota
	// mixed is for prefixes that also start ordinary names: the body must look
	// like random upper case, lower case and digits.
	mixed
	// exactly is for the weakest prefixes: the body has just that length, and
	// prefix and body stand alone.
	exactly
	// loosely takes any body that is not a few short words or numbers.
	loosely
)

// lookalikes are too short or too wordy to be real keys, but may be parts of
// them. Only the Everything scope takes them.
var lookalikes = []format{
	{"key-lookalike", "sk-", base64URL, 10, loosely},
	{"key-lookalike", "ghp_ gho_ ghu_ ghs_ ghr_", identifier, 10, loosely},
}

var (
	jwt      = &label{"jwt", Credential, rankFormat}
	telegram = &label{"telegram-bot-token", Credential, rankFormat}
	pos1     = &label{"pos1-token", Credential, rankFormat}
)

func formatKeywords(scope Scope) []keyword {
	keywords := append(make([]keyword, 0, 2*len(formats)),
		keyword{text: "eyJ", exact: true, initial: true, family: familyJWT, look: lookJWT},
		keyword{text: "pos1.", exact: true, family: familyFormat, look: lookPos1},
		keyword{text: ":AA", exact: true, family: familyFormat, look: lookTelegram},
	)
	add := func(formats []format, family family, rank rank) {
		for i := range formats {
			f := &formats[i]
			l := &label{f.rule, Credential, rank}
			for prefix := range strings.FieldsSeq(f.prefixes) {
				// A long prefix with a separator is telling even when glued to a word.
				telling := f.fit == orMore && len(prefix) >= 4 && f.length >= 30 && strings.ContainsAny(prefix, "_-")
				keywords = append(keywords, keyword{text: prefix, exact: true, initial: !telling, family: family,
					look: func(s *scanner, at int) int { return f.look(s, at, at+len(prefix), l) }})
			}
		}
	}
	add(formats, familyFormat, rankFormat)
	if scope == Everything {
		add(lookalikes, familyLookalike, rankNamed)
	}
	return append(keywords, infixKeywords()...)
}

func (f *format) look(s *scanner, at, body int, l *label) int {
	const judged = 48 // bytes read beyond the least length, before deciding
	line := s.line
	end := f.alphabet.skip(upTo(line, body+f.length+judged), body)
	if end-body < f.length || !f.fits(line, at, body, end) || insideBlob(line, at) {
		return 0
	}
	// Whatever is glued to the end goes too: it may be a second key.
	end = base64URL.skip(line, f.alphabet.skip(line, end))
	for line[end-1] == '.' {
		end--
	}
	s.add(at, end, l)
	return end
}

var filler = setOf("xX0_-.")

func (f *format) fits(line []byte, at, start, end int) bool {
	body := line[start:end]
	switch {
	case f.fit == loosely:
		return !isSlug(body)
	case filler.all(body):
		return false
	case f.fit == mixed:
		return upper.any(body) && lower.any(body) && !readsAsWords(body)
	case f.fit == exactly && (len(body) > f.length || identifier.at(line, end) || byteAt(line, at-1) == '+'):
		return false
	}
	return hex.all(body) || !f.alphabet['z'] || !readsAsWords(body)
}

var keyStages = listOf("test live proj ant")

// isSlug recognises the rest of a name such as sk-fading-circle: words and
// short numbers, none of which speaks of a key.
func isSlug(body []byte) bool {
	parts := 0
	for part := range bytes.FieldsFuncSeq(body, func(r rune) bool { return r == '-' || r == '_' }) {
		if parts++; parts == 1 && keyStages.has(part) || len(part) >= minScrambled && (digit.any(part) || !readsAsWords(part)) {
			return false
		}
	}
	return parts > 1 && !namesSecret(body)
}

var blobByte = setOf(letters + digits + "+/_-")

// insideBlob reports whether at is in the middle of base64 data, which given
// enough bytes holds every prefix by chance.
func insideBlob(line []byte, at int) bool {
	const enough = 48
	start := blobByte.skipBack(line, at, at-enough)
	return at-start == enough && looksRandom(line[start:at])
}

// lookJWT finds a JWS or JWE in compact form.
func lookJWT(s *scanner, at int) int {
	const minHeader, minRest = 15, 16
	line := s.line
	header := base64URL.skip(line, at)
	end, dots := header, 0
	for byteAt(line, end) == '.' && dots < 4 && (base64URL.at(line, end+1) || dots < 2) {
		end, dots = base64URL.skip(line, end+1), dots+1
	}
	if header-at < minHeader || end-header < minRest || dots < 2 && !hasPrefix(line[header:], ".eyJ") {
		return header
	}
	if dots != 2 || !isAttestation(line[at:end]) {
		s.add(at, end, jwt)
		return end
	}
	for family := range s.resume { // one signature in ten thousand spells some provider's prefix
		s.resume[family] = max(s.resume[family], end)
	}
	return end
}

// isAttestation reports whether a JWS of three parts is a packet's signed
// evidence, which is meant to be shown and opens nothing. A header is signed,
// so no real token can be given this one.
func isAttestation(token []byte) bool {
	const signature = 86
	parts := bytes.Split(token, []byte("."))
	if len(parts[2]) != signature {
		return false
	}
	object := func(part []byte) strictjson.Value {
		decoded, _ := b64.RawURLEncoding.AppendDecode(nil, part)
		doc, _ := strictjson.Parse(decoded, strictjson.Limits{})
		return doc
	}
	header, payload := object(parts[0]), object(parts[1])
	return header.Len() == 3 && header.Get("typ").Is("sovereignty-attestation+jwt") && payload.Len() == 2 && payload.Get("packet_digest").Exists()
}

func lookPos1(s *scanner, at int) int {
	const minPayload = 20
	body := at + len("pos1.")
	sample := upTo(s.line, body+64)
	if end := base64URL.skip(sample, body); end-body < minPayload || readsAsWords(sample[body:end]) {
		return 0
	}
	end := base64URL.skip(s.line, body)
	if byteAt(s.line, end) == '.' && base64URL.at(s.line, end+1) {
		end = base64URL.skip(s.line, end+1)
	}
	s.add(at, end, pos1)
	return end
}

// lookTelegram finds a bot's number, a colon and its 35-byte secret.
func lookTelegram(s *scanner, colon int) int {
	const minID, maxID, length = 8, 12, 35
	start := digit.skipBack(s.line, colon, colon-maxID)
	end := base64URL.skip(upTo(s.line, colon+length+2), colon+1)
	if colon-start < minID || end-colon-1 != length {
		return 0
	}
	s.add(start, end, telegram)
	return end
}
