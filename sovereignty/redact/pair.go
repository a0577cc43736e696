package redact

import "bytes"

// A name and its value can also be two things side by side: two items of a
// list, or the "name" and the "value" of one record.

var bareHeaders = listOf("authorization cookie apikey")

// isPairedSecret judges the item that follows a name in a list. The list may as
// well be one of names, so a value that reads as a name is spared.
func isPairedSecret(name []byte, g grade, value []byte) bool {
	const minLength = 6
	header := bytes.IndexByte(name, '-') > 0 || bareHeaders.has(name)
	scheme := schemeLen(value)
	value = upTo(value[scheme:], maxJudged)
	switch shape := shapeOf(value); {
	case g == ordinary || shape == shapeNothing || len(name) > 0 && bytes.HasPrefix(value, name) && shapeOf(value[len(name):]) < shapeOpaque:
		return false
	case g == possible || shape == shapeRandom:
		return shape == shapeRandom
	case hasSuffixFold(name, "cookie") && bytes.IndexByte(value, '=') > 0:
		return true
	case len(value) < minLength || blank.any(value) || value[0] == '-' || isHarmless(g, value),
		shape == shapeWords && namesSecret(value):
		return false
	case header && (scheme > 0 || shape != shapeWords):
		return true
	case shape == shapeWords:
		return letter.all(value) && upper.any(value[1:]) && lower.any(value) && len(value) >= minScrambled && oddities(value)*3 >= len(value)
	default:
		return shape == shapeOpaque && !readsAsWords(value)
	}
}

// readNextItem finds the value in ('x-api-key', 'value'). The name ends at end.
func (s *scanner) readNextItem(a assignment, end int) {
	line := s.line
	if !a.quoted || byteAt(line, a.start-1) != line[end] || byteAt(line, end+1) != ',' {
		return
	}
	if next := blank.skip(line, end+2); next < len(line) {
		s.readItem(a.name, gradeName(a.name), next)
	} else if g := gradeName(a.name); g != ordinary {
		s.carry.awaited = awaited{grade: g, syntax: syntaxNone}
	}
}

func (s *scanner) readItem(name []byte, g grade, open int) {
	const maxItem = 8 * maxName
	line := s.line
	if open = skipStringPrefix(line, open); !quote.at(line, open) || open < s.itemEnd {
		return
	}
	if end := closingQuote(upTo(line, open+maxItem), open); byteAt(line, end+1) != ':' && isPairedSecret(name, g, line[open+1:end]) {
		s.itemEnd = closingQuote(line, open)
		s.add(open+1+schemeLen(line[open+1:end]), s.itemEnd, named)
	}
}

var pairByte = setOf(" \t\r\"',:=")

// readPair finds the value in `name: DB_PASSWORD, value: ...`, where the secret
// name is itself a value. The second half may be on the next line.
func (s *scanner) readPair(a assignment, end int) {
	line := s.line
	before := line[:pairByte.skipBack(line, a.start, a.start-8)]
	if !hasSuffixFold(before, "name") && !hasSuffixFold(before, "key") || !bytes.ContainsAny(line[len(before):a.start], ":=") {
		s.readNextItem(a, end)
		return
	}
	if next := pairByte.skip(upTo(line, end+8), end); next == len(line) {
		s.carry.pair = gradeName(a.name)
	} else {
		s.readPairValue(next, gradeName(a.name))
	}
}

func (s *scanner) readPairValue(at int, g grade) {
	if g == ordinary || !hasPrefixFold(s.line[at:], "value") {
		return
	}
	a := assignment{name: s.line[at : at+len("value")], grade: g, start: at}
	if a.readSyntax(s.line, at+len(a.name)); a.syntax != syntaxNone {
		s.readValue(a)
	}
}

// maxValueFirst is the longest line whose value may be named by the next line.
const maxValueFirst = 4096

// isValueFirst reports whether a line may be the first half of
// `- value: ...`, `name: DB_PASSWORD`. No other line depends on the next.
func isValueFirst(line []byte) bool {
	if len(line) > maxValueFirst {
		return false
	}
	line = line[blank.skip(line, 0):]
	return hasPrefix(line, "- value:") || hasPrefix(line, `"value":`) && hasSuffixFold(line[:blank.skipBack(line, len(line), 0)], `",`)
}

func valueFirstKeywords() []keyword {
	model := keyword{exact: true, family: familyPair, look: lookValueFirst}
	yaml, json := model, model
	yaml.text, json.text = "- value:", `"value":`
	return []keyword{yaml, json}
}

// lookValueFirst finds a value whose name comes after it.
func lookValueFirst(s *scanner, at int) int {
	line := s.line
	start := lineLead.skip(line, at)
	end, after := start+len("value"), []byte(nil)
	if open := blank.skip(line, at+len(`"value":`)); blank.skipBack(line, at, at-maxName) == 0 && isValueFirst(line) {
		after = upTo(s.following, 4*maxName)
		after = after[blank.skip(after, 0):]
	} else if quote.at(line, open) {
		end = closingQuote(line, open)
		after = upTo(line[min(end+1, len(line)):], 4*maxName)
		after = bytes.TrimLeft(after, ", ")
	}
	after = bytes.TrimPrefix(after, []byte(`"`))
	if key := letter.skip(after, 0); equalFold(after[:key], "name") || equalFold(after[:key], "key") {
		name := pairByte.skip(after, key)
		if stop := dotted.skip(after, name); stop == len(after) || oneOf(after[stop], "\"' \r\n") {
			s.readPairValue(start, gradeName(after[name:stop]))
		}
	}
	return end
}
