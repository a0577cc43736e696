package redact

import (
	"bytes"
	"strings"
)

var commandPassword = &label{"command-password", Credential, rankProtocol}

// A holding is what the value of a command's option is.
type holding uint8

const (
	holdsNothing  holding = iota
	holdsPassword         // in the same word or the next
	holdsGlued            // a password, only in the same word
	holdsLogin            // user:password
	holdsCookies          // name=value, and not a file's name
)

// tools lists the options that take a secret but whose names do not say so.
var tools = [...]struct {
	names    string
	options  map[string]holding
	switches string // letters that may come before an option's, as in curl -su
}{
	{"curl", map[string]holding{"u": holdsLogin, "U": holdsLogin, "-user": holdsLogin, "-proxy-user": holdsLogin, "b": holdsCookies}, "sSLkvfiIgGNnOJZ46#"},
	{"mysql mysqldump mysqladmin mysqlimport mysqlcheck mysqlsh mariadb mariadb-dump mariadb-admin", map[string]holding{"p": holdsGlued}, ""},
	{"sshpass login mongosh mongodump mongorestore", map[string]holding{"p": holdsPassword}, ""},
	{"redis-cli valkey-cli redis-benchmark", map[string]holding{"a": holdsPassword}, ""},
	{"sqlcmd", map[string]holding{"P": holdsPassword}, ""},
	{"ldapsearch ldapadd ldapmodify", map[string]holding{"w": holdsPassword}, ""},
}

const curlBit = 1 << 0

// toolBits gives each name the bit of its place in tools.
var toolBits = func() map[string]uint8 {
	bits := map[string]uint8{}
	for i, tool := range tools {
		for name := range strings.FieldsSeq(tool.names) {
			bits[name] = 1 << i
		}
	}
	return bits
}()

func commandKeywords() []keyword {
	keywords := keywordsOf("curl mysql mariadb sshpass mongosh mongod mongor redis- valkey- sqlcmd ldap",
		keyword{exact: true, initial: true, family: familyCommand, look: func(s *scanner, at int) int { return s.readCommand(command{}, at) }})
	return append(keywords,
		keyword{text: " login ", exact: true, family: familyCommand, look: func(s *scanner, at int) int { return s.readCommand(command{}, at) }},
		keyword{text: " -u ", exact: true, family: familyCommand, look: lookLoneUser},
		keyword{text: " --user", exact: true, family: familyCommand, look: lookLoneUser},
	)
}

// lookLoneUser takes a line that starts with -u for a part of a curl command.
func lookLoneUser(s *scanner, at int) int {
	if blank.skipBack(s.line, at, at-maxName) > 0 {
		return 0
	}
	return s.readCommand(command{tools: curlBit}, at)
}

// A command is what has been read of a command line, one word at a time. The
// words may come from text or from a JSON array.
type command struct {
	tools uint8   // a bit for each tool named
	next  holding // what the next word holds
}

// read takes a word that is no option's value. If the word is an option with its
// value attached, read returns what that holds and where it starts.
func (c *command) read(word []byte) (holding, int) {
	if !hasPrefix(word, "-") {
		name := bytes.TrimSuffix(word, []byte(".exe"))
		c.tools |= toolBits[string(name[dotted.skipBack(name, len(name), len(name)-maxName):])]
		return holdsNothing, 0
	}
	for i := range tools {
		if c.tools>>i&1 == 0 {
			continue
		}
		start := 1
		for start < len(word) && oneOf(word[start], tools[i].switches) {
			start++
		}
		end := min(start+1, len(word))
		if hasPrefix(word, "--") {
			end = base64URL.skip(word, 1)
		}
		switch h := tools[i].options[string(word[start:end])]; {
		case h != holdsNothing && end < len(word):
			return h, end
		case h != holdsNothing:
			c.next = h
			return holdsNothing, 0
		}
	}
	return holdsNothing, 0
}

// secretIn returns where the secret starts in an option's value, or its length.
func (h holding) secretIn(value []byte) int {
	start := 0
	switch h {
	case holdsLogin:
		start = bytes.IndexByte(value, ':') + 1
		if start == 0 || digit.all(value[:start-1]) && digit.all(value[start:]) { // docker's -u 1000:1000
			return len(value)
		}
	case holdsCookies:
		if bytes.IndexByte(value, '=') < 0 {
			return len(value)
		}
	}
	if h == holdsNothing || hasPrefix(value, "--") || isMasked(value) || shapeOf(value[start:]) == shapeNothing {
		return len(value)
	}
	return start
}

var commandWordByte = visibleExcept("\"'`,;|&()[]\\")

// readCommand masks the secrets in the command line that goes on at i, written
// for a shell or as a list of strings, and returns how far it read.
func (s *scanner) readCommand(c command, i int) int {
	const reach = 256 // how far from its name a tool other than curl is followed
	line := s.line
	end, more := commandEnd(line)
	for limit := i + reach; i < end; {
		switch {
		case i > limit && c.tools&curlBit == 0, hasPrefix(line[i:], `\n`), hasPrefix(line[i:], " | "), hasPrefix(line[i:], " && "):
			return i
		case c.next != holdsNothing && !oneOf(line[i], " \t,"):
			i, c.next = s.readOption(c.next, i), holdsNothing
		case commandWordByte[line[i]]:
			stop, before := commandWordByte.skip(line, i), c.tools
			h, value := c.read(line[i:stop])
			switch {
			case c.tools == 0:
				return stop
			case c.tools != before:
				limit = stop + reach
			case h != holdsNothing:
				stop = max(stop, s.readOption(h, i+value))
			case c.next != holdsNothing && quote.at(line, stop) && byteAt(line, i-1) == line[stop]:
				stop++ // the option's own closing quote
			}
			if c.next == holdsGlued && !quote.at(line, stop) {
				c.next = holdsNothing
			}
			i = stop
		default:
			i++
		}
	}
	if more {
		s.carry.command = c
	}
	return len(line)
}

// commandEnd returns where the words of a line end, and whether the next line
// may hold more: after a shell's continuation mark, or an item of a list.
func commandEnd(line []byte) (end int, more bool) {
	end = blank.skipBack(line, len(line), len(line)-maxName)
	if oneOf(byteAt(line, end-1), "\\`^") && blank.at(line, end-2) {
		return end - 1, true
	}
	return end, byteAt(line, end-1) == ',' && quote.at(line, end-2) || hasPrefix(line[blank.skip(upTo(line, maxName), 0):], "- ")
}

// readOption masks the secret in the option's value at i, and returns its end.
func (s *scanner) readOption(h holding, i int) int {
	start, end := argument(s.line, i)
	s.add(start+h.secretIn(s.line[start:end]), end, commandPassword)
	return max(end, i+1)
}

// argument returns the bounds of the shell word at i, without its quotes.
func argument(line []byte, i int) (start, end int) {
	if quote.at(line, i) {
		return i + 1, closingQuote(line, i)
	}
	return i, bareEnd(line, i)
}
