package redact

import "bytes"

var named = &label{"secret-name", Credential, rankNamed}

// maxName is how far a name is read on each side of its keyword.
const maxName = 64

// A joiner is what joins a name to its value.
type joiner uint8

const (
	syntaxNone    joiner = iota
	syntaxTight          // name=value: env, query string, logfmt, keyword argument
	syntaxFlag           // --name value
	syntaxColon          // name: value
	syntaxSpaced         // name = value: INI or code
	syntaxCode           // name := value, name == value, f("name", value)
	syntaxElement        // <name>value</name>
	syntaxProse          // name value, name is value
)

// An assignment is a name and the place of its value, in the current line.
type assignment struct {
	name   []byte
	grade  grade
	syntax joiner
	start  int  // of the name
	value  int  // where the value starts
	quoted bool // the name is in quotes
}

func lookName(s *scanner, at int) int {
	line := s.line
	start := dotted.skipBack(line, at, at-maxName)
	end := dotted.skip(upTo(line, at+maxName), at)
	a := assignment{name: line[start:end], start: start}
	if s.awaitFlag(a, end) {
		return end
	}
	if a.readSyntax(line, end); a.syntax != syntaxNone && !isPlainProse(line, a) {
		if hasPrefixFold(a.name, "key") && byteAt(line, start-1) == ' ' { // as in "API key: ..."
			if word := letter.skipBack(line, start-1, start-maxName); secretQualifiers.has(line[word : start-1]) {
				a.name, a.start = line[word:end], word
			}
		}
		if a.grade = gradeName(a.name); a.grade != ordinary {
			// A value that was masked may end in the next name.
			return max(end, s.readValue(a)-maxName)
		}
		s.readSignature(a)
	}
	if a.syntax == syntaxNone || a.syntax == syntaxCode || a.syntax == syntaxProse {
		s.readPair(a, end)
	}
	return end
}

// isPlainProse spares the commonest case, a word in a sentence, a closer look.
func isPlainProse(line []byte, a assignment) bool {
	end := lower.skip(upTo(line, a.value+minScrambled), a.value)
	return a.syntax == syntaxProse && end > a.value && blank.at(line, end)
}

// readSyntax reads what follows the name, which ends at i.
func (a *assignment) readSyntax(line []byte, i int) {
	if a.quoted = quote.at(line, i); a.quoted {
		if i++; byteAt(line, i) == ']' {
			i++
		}
	} else if byteAt(line, i) == ']' && byteAt(line, a.start-1) == '[' { // user[password]=
		i++
	}
	op := blank.skip(line, i)
	size := 1
	switch rest := line[op:]; {
	case hasPrefix(rest, "::"), hasPrefix(rest, "://"):
		return
	case hasPrefix(rest, "==="), hasPrefix(rest, "!=="):
		a.syntax, size = syntaxCode, 3
	case hasPrefix(rest, ":="), hasPrefix(rest, "?="), hasPrefix(rest, "=>"), hasPrefix(rest, "== "), hasPrefix(rest, "!="):
		a.syntax, size = syntaxCode, 2
	case hasPrefix(rest, "=") && op == i && !blank.at(line, op+1):
		a.syntax = syntaxTight
	case hasPrefix(rest, "="):
		a.syntax = syntaxSpaced
	case hasPrefix(rest, ":"):
		a.syntax = syntaxColon
	case hasPrefix(rest, ",") && a.quoted && a.name[0] == '-':
		a.syntax = syntaxFlag
	case hasPrefix(rest, ",") && a.quoted && byteAt(line, a.start-2) == '(', hasPrefix(rest, "(") && quote.at(rest, 1) && hasPrefixFold(lastSegment(a.name), "set"):
		a.syntax = syntaxCode
	case hasPrefix(rest, ">") && byteAt(line, a.start-1) == '<':
		a.syntax = syntaxElement
	case op == i || len(rest) == 0 || a.quoted:
		return
	case a.name[0] == '-':
		a.syntax, size = syntaxFlag, 0
	case hasPrefix(rest, "is ") || hasPrefix(rest, "is: "):
		a.syntax, size = syntaxProse, 3
	default:
		a.syntax, size = syntaxProse, 0
	}
	a.value = blank.skip(line, op+size)
	if a.syntax == syntaxProse {
		a.readSentence(line)
	}
	if a.syntax == syntaxColon || a.syntax == syntaxProse {
		a.skipType(line)
	}
}

var (
	setters     = [...]string{"config set ", "configure set ", "_header ", "header set ", "setenv ", "setx "}
	participles = listOf("provided given supplied used received specified passed sent found was")
	scopeByte   = visibleExcept("")
)

// readSentence finds the sentences that assign: "config set NAME value" and
// "NAME provided: value".
func (a *assignment) readSentence(line []byte) {
	if end := lower.skip(upTo(line, a.value+maxName), a.value); byteAt(line, end) == ':' && blank.at(line, end+1) && participles.has(line[a.value:end]) {
		a.syntax, a.value = syntaxColon, blank.skip(line, end+1)
		return
	}
	before := line[:scopeByte.skipBack(line, a.start, a.start-2*maxName)]
	for _, setter := range setters {
		if hasSuffixFold(before, setter) {
			a.syntax = syntaxFlag
		}
	}
}

// skipProperties moves past a YAML value's anchor and standard tag.
func (a *assignment) skipProperties(line []byte) {
	for range 2 {
		rest := line[a.value:]
		end := base64URL.skip(upTo(rest, maxName), 2)
		if (hasPrefix(rest, "&") || hasPrefix(rest, "!!")) && blank.at(rest, end) && a.leads(line) {
			a.value = blank.skip(line, a.value+end)
		}
	}
}

func lastSegment(name []byte) []byte { return name[bytes.LastIndexByte(name, '.')+1:] }

var typeByte = setOf(letters + "_.&[]<>?")

// skipType moves past the type in `name: str = value` and `name string = value`.
func (a *assignment) skipType(line []byte) {
	if end := typeByte.skip(upTo(line, a.value+maxName), a.value); end > a.value && hasPrefix(line[end:], " = ") {
		a.syntax, a.value = syntaxCode, end+len(" = ")
	}
}

var lineLead = setOf(" \t\"'-")

// leads reports whether the name is the first thing on its line, as in YAML.
func (a *assignment) leads(line []byte) bool { return lineLead.skipBack(line, a.start, 0) == 0 }

// isEnv reports whether the assignment is written NAME=value.
func (a *assignment) isEnv() bool { return a.syntax == syntaxTight && !lower.any(a.name) }
