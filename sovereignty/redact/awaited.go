package redact

import "bytes"

// An awaited is a secret name that ended its line, so that its value may start
// the next. With syntaxNone, the two are items of a list.
type awaited struct {
	grade  grade // ordinary when nothing is awaited
	syntax joiner
}

// awaitFlag reports whether the flag that ends at i is the last word of a line
// after which the command goes on.
func (s *scanner) awaitFlag(a assignment, i int) bool {
	line := s.line
	if a.name[0] != '-' {
		return false
	}
	end, more := commandEnd(line)
	if !more || pairByte.skip(upTo(line, i+8), i) < end || oneOf(byteAt(line, i), ":=") {
		return false
	}
	if g := gradeName(a.name); g != ordinary {
		s.carry.awaited = awaited{g, syntaxFlag}
	}
	return true
}

// readAwaited reads the value that the line before announced. The line's text
// starts at i.
func (s *scanner) readAwaited(w awaited, i int) {
	line := s.line
	a := assignment{grade: w.grade, syntax: w.syntax, start: i, value: i, quoted: w.syntax == syntaxColon}
	start, end := argument(line, i)
	isName := byteAt(line, end-1) == ':' && start == i || start > i && byteAt(line, end+1) == ':'
	switch {
	case isName:
	case w.syntax == syntaxNone:
		s.readItem(nil, w.grade, i)
	case w.syntax == syntaxElement:
		// More than one word is likelier to be the help for a <password> argument.
		value, _, _ := bytes.Cut(line[i:blank.skipBack(line, len(line), i)], []byte("</"))
		if line[i] != '<' && !blank.any(value) && s.isSecretLiteral(a, value) {
			s.add(i, i+len(value), named)
		}
	case w.syntax == syntaxFlag && byteAt(line, start) != '-', w.syntax != syntaxFlag && (start > i || opensList(line[i:])):
		s.readValue(a)
	}
}

// skipDash moves past the dash that starts an item of a YAML list.
func skipDash(line []byte, i int) int {
	if hasPrefix(line[i:], "- ") {
		return blank.skip(line, i+1)
	}
	return i
}
