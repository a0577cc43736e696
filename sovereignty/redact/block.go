package redact

import "bytes"

// A block is the lines indented under a secret name.
type block struct {
	grade  grade // ordinary when closed
	indent int   // of the line that opened it
	code   bool  // it is in brackets, so only quoted values are data
}

var scalarHeader = setOf("|>+-" + digits)

// openBlock starts a block if the value is on the lines that follow.
func (s *scanner) openBlock(a assignment) bool {
	line := s.line
	rest := line[a.value:]
	if a.grade < likely || a.syntax == syntaxProse || a.syntax == syntaxFlag {
		return false
	}
	header := 0
	if oneOf(byteAt(rest, 0), "|>") {
		header = scalarHeader.skip(rest, 0)
	}
	if after := blank.skip(rest, header); after < len(rest) && !hasPrefix(rest[after:], "# ") {
		return false
	}
	if a.quoted && a.syntax == syntaxColon || a.syntax == syntaxCode {
		s.carry.awaited = awaited{a.grade, a.syntax}
	}
	switch yaml := a.syntax == syntaxColon && a.leads(line); {
	case yaml && header > 0:
		s.carry.scalar = block{grade: a.grade, indent: a.start}
	case yaml || a.syntax == syntaxSpaced:
		s.openNest(a, !yaml)
	}
	return true
}

func (s *scanner) openNest(a assignment, code bool) {
	nest := &s.carry.nest
	if nest.grade == ordinary {
		*nest = block{indent: blank.skip(s.line, 0), code: code}
		if !code {
			nest.indent = a.start
		}
	}
	nest.grade = max(nest.grade, a.grade)
}

// continueBlocks masks what the line holds of the open blocks, or closes them.
func (s *scanner) continueBlocks() {
	line, c := s.line, &s.carry
	indent := blank.skip(line, 0)
	if indent == len(line) {
		return
	}
	before := *c
	c.pair, c.awaited, c.command = ordinary, awaited{}, command{}
	item := hasPrefix(line[indent:], "- ")
	if !item {
		s.readPairValue(lineLead.skip(line, 0), before.pair)
	}
	if first := skipDash(line, indent); first < len(line) {
		if before.awaited.grade != ordinary {
			s.readAwaited(before.awaited, first)
		}
		if before.command.tools != 0 {
			s.resume[familyCommand] = s.readCommand(before.command, first)
		}
	}

	if c.scalar.grade != ordinary && indent > c.scalar.indent {
		s.add(indent, blank.skipBack(line, len(line), indent), named)
		return
	}
	c.scalar = block{}
	switch {
	case c.nest.grade == ordinary:
	case indent < c.nest.indent, indent == c.nest.indent && !item:
		c.nest = block{}
	case c.nest.code:
		s.readItems(indent, c.nest.grade)
	case item:
		s.readEntry(blank.skip(line, indent+1))
	default:
		s.readEntry(indent)
	}
}

// readEntry reads one line of a YAML list or mapping under a secret name.
func (s *scanner) readEntry(start int) {
	line := s.line
	a := assignment{grade: s.carry.nest.grade, syntax: syntaxColon, start: start, value: start}
	name := start
	if quote.at(line, name) {
		name++
	}
	end := dotted.skip(line, name)
	entry := assignment{name: line[name:end], grade: a.grade, start: name}
	if end > name {
		entry.readSyntax(line, end)
	}
	if entry.syntax == syntaxColon && (entry.value == len(line) || blank.at(line, entry.value-1)) {
		if a = entry; descriptors.has(a.name) {
			return
		}
	}
	if byteAt(line, a.value) != '#' {
		s.readValue(a)
	}
}

// opensList reports whether text starts a list or a mapping of literals.
func opensList(text []byte) bool {
	if !oneOf(text[0], "[{(") || markerLen(text) > 0 {
		return false
	}
	next := blank.skip(text, 1)
	if next == len(text) || quote[text[next]] || oneOf(text[next], "[{") && text[0] == '[' {
		return true
	}
	return text[0] == '{' && byteAt(text, identifier.skip(upTo(text, maxName), next)) == ':'
}

func (s *scanner) readList(a assignment) {
	if a.value < s.listEnd {
		return
	}
	var open bool
	if s.listEnd, open = s.readItems(a.value, a.grade); open && a.grade >= likely {
		s.openNest(a, true)
	}
}

// readItems masks the quoted values from an offset to the bracket that closes
// the first one opened. It returns where it stopped and whether that bracket is
// still open.
func (s *scanner) readItems(i int, g grade) (end int, open bool) {
	line, depth := s.line, 0
	a := assignment{grade: g, syntax: syntaxColon, quoted: true}
	for ; i < len(line); i++ {
		switch b := line[i]; {
		case oneOf(b, "[{("):
			depth++
		case oneOf(b, "]})"):
			if depth--; depth == 0 && s.carry.nest.grade == ordinary {
				return i, false
			}
		case b == ':':
			a.name = bytes.Trim(line[dotted.skipBack(line, max(i-1, 0), i-maxName):i], "\"'")
		case b == ',':
			a.name = nil
		case quote[b]:
			end := closingQuote(line, i)
			isName := byteAt(line, blank.skip(line, end+1)) == ':'
			if !isName && !descriptors.has(a.name) && s.isSecretLiteral(a, line[i+1:end]) {
				s.add(i+1, end, named)
			}
			i = end
		}
	}
	return len(line), depth > 0
}
