package redact

import "bytes"

var (
	stringPrefixes = listOf("b r u f rb br")
	typeWords      = listOf("string str int integer number bool boolean bytes byte any object unknown text char varchar float" +
		" double long list dict array map secretstr secretstring")
	// Words that follow a flag or a colon in a sentence.
	proseWords = listOf("a an the to is are was and or not for of in if as by be with that this option flag argument value when" +
		" must may can will should invalid missing expired incorrect failed error")
)

// readValue masks the value of an assignment if it is a secret, and returns
// where it ends, or 0.
func (s *scanner) readValue(a assignment) int {
	line := s.line
	if a.syntax == syntaxColon {
		a.skipProperties(line)
	}
	a.value = skipStringPrefix(line, a.value)
	switch rest := line[a.value:]; {
	case a.syntax == syntaxElement:
		return s.readElement(a)
	case s.openBlock(a), len(rest) == 0:
		return 0
	case quote[rest[0]]:
		return s.readQuoted(a)
	case a.syntax != syntaxProse && opensList(rest):
		if byteAt(line, a.start-1) == '/' { // "go/token": {...} lists a package, and "/auth": {...} a route
			a.grade = possible
		}
		s.readList(a)
		return 0
	}
	if end := s.readHeader(a); end > 0 {
		return end
	}
	return s.readBare(a)
}

// skipStringPrefix moves past the b in b'...'.
func skipStringPrefix(line []byte, i int) int {
	if end := letter.skip(upTo(line, i+2), i); quote.at(line, end) && stringPrefixes.has(line[i:end]) {
		return end
	}
	return i
}

// closingQuote returns where the string that opens at i ends. One that is never
// closed takes the rest of the line.
func closingQuote(line []byte, i int) int {
	for j := i + 1; j < len(line); j++ {
		switch line[j] {
		case '\\':
			j++
		case line[i]:
			if line[i] != '\'' || byteAt(line, j+1) != '\'' {
				return j
			}
			j++ // YAML and SQL double a quote to escape it
		}
	}
	return blank.skipBack(line, len(line), i+1)
}

func (s *scanner) readQuoted(a assignment) int {
	line, open := s.line, a.value
	q := line[open : open+1]
	if byteAt(line, open+1) == q[0] && byteAt(line, open+2) == q[0] {
		open += 2
	}
	// In print("password: " + p), the quote closes a string.
	if !a.quoted && !alnum.at(line, open+1) && bytes.Count(line[max(0, open-4*maxName):a.value], q)%2 == 1 &&
		(open+1 == len(line) || oneOf(line[open+1], ",;.+)]} \r")) {
		return 0
	}
	end := closingQuote(line, open)
	start := open + 1 + schemeLen(line[open+1:end])
	isTag := a.syntax == syntaxProse && q[0] == '`' && hasPrefix(line[lower.skip(line[:end], start):], `:"`) // of a Go field
	if isTag || !s.isSecretLiteral(a, line[start:end]) {
		return 0
	}
	s.add(start, end, named)
	return end
}

// isSecretLiteral judges a value that is known to be data and not code.
func (s *scanner) isSecretLiteral(a assignment, value []byte) bool {
	const minToken, minSentence = 6, 8
	shape := shapeOf(value)
	data := a.quoted && a.syntax == syntaxColon || a.isEnv() || a.syntax == syntaxFlag || a.syntax == syntaxElement
	switch {
	case shape == shapeNothing || shape == shapeRandom:
		return shape == shapeRandom
	case a.grade == possible || isWorkingDirectory(a, value) || isHarmless(a.grade, value):
		return false
	case s.scope != Everything && len(value) > maxName && namesSecret(upTo(value, maxName)) && bytes.Count(upTo(value, maxJudged), []byte(" ")) >= minSentence:
		return false // a field's description
	case a.syntax == syntaxProse:
		return a.grade == certain && shape == shapeOpaque && digit.any(upTo(value, maxJudged))
	case data && s.scope == Everything && (a.grade == certain || alnum.any(upTo(value, maxJudged))):
		return true
	case shape == shapeWords:
		// A sentence or a URN that speaks of a secret is not one, nor, in source
		// code, is a header's name.
		about := namesSecret(value) && (s.scope != Everything || !base64URL.all(value))
		return a.grade == certain && (data || len(value) > 2 && !about)
	case shape == shapeNumber && a.grade != certain:
		return len(value) >= minToken && digit.all(value)
	}
	return a.grade == certain || len(value) >= minToken && alnum.any(upTo(value, maxJudged))
}

// namesSecret reports whether words are a secret's name, or a sentence about one.
func namesSecret(words []byte) bool {
	var buf [12][]byte
	split := lastWords(buf[:0], upTo(words, maxJudged))
	for _, word := range split {
		if len(split) > 1 && gradeWord(nil, word) != ordinary {
			return true
		}
	}
	return false
}

func isWorkingDirectory(a assignment, value []byte) bool {
	return string(a.name) == "PWD" && hasPrefix(value, "/")
}

func (s *scanner) readElement(a assignment) int {
	start := a.value
	if start == len(s.line) && a.start > 0 {
		if before := blank.skipBack(s.line, a.start-1, 0); before == 0 || s.line[before-1] == '>' {
			s.carry.awaited = awaited{a.grade, syntaxElement}
		}
	}
	if hasPrefix(s.line[start:], "<![CDATA[") {
		start += len("<![CDATA[")
	}
	size := bytes.IndexByte(s.line[start:], '<')
	if size < 0 || byteAt(s.line, start+size+1) != '/' {
		return 0
	}
	value := bytes.TrimSuffix(s.line[start:start+size], []byte("]]>"))
	if s.isSecretLiteral(a, value) {
		s.add(start, start+len(value), named)
	}
	return start + size
}

var (
	bareByte = visibleExcept("\"'`\\<&;,")
	trailing = setOf(",;.:)]}")
)

// bareEnd returns where an unquoted value ends. Passwords hold punctuation, so
// punctuation ends one only where something else plainly starts.
func bareEnd(line []byte, start int) int {
	i := bareByte.skip(line, start)
	for ; i < len(line) && line[i] > ' '; i = bareByte.skip(line, i+1) {
		var ends bool
		switch next := byteAt(line, i+1); line[i] {
		case '\\':
			ends = oneOf(next, "nr\"'\\") || next <= ' '
		case '<':
			ends = next == '/'
		case '&', ';', ',':
			name := dotted.skip(upTo(line, i+maxName), i+1)
			ends = name > i+2 && byteAt(line, name) == '=' || quote[next]
		default:
			ends = !alnum[next] || oneOf(byteAt(line, i-1), "([")
		}
		if ends {
			break
		}
	}
	return i
}

// trimValue drops the punctuation of the text around a value from its end.
func trimValue(line []byte, start, end int) int {
	trimmed := trailing.skipBack(line, end, max(start, end-4))
	if trimmed < end {
		if _, markerEnd, ok := markerAround(line, trimmed); ok {
			return markerEnd
		}
	}
	return trimmed
}

func (s *scanner) readBare(a assignment) int {
	line := s.line
	stop := bareEnd(upTo(line, a.value+maxJudged), a.value)
	end := trimValue(line, a.value, stop)
	if end == a.value {
		return 0
	}
	if call := line[a.value : stop-1]; line[stop-1] == '(' && quote.at(line, stop) && isWrapper(call, a.grade) {
		if a.value = stop; a.grade == likely {
			a.grade = certain // the type says so
		}
		return s.readQuoted(a)
	}
	if isExpression(line[a.value:end]) && (oneOf(byteAt(line, stop-1), "()[]") || !s.isSetting(a, end)) {
		return s.readArgument(a, stop)
	}
	if !s.isSecretBare(a, end) {
		return 0
	}
	if a.syntax == syntaxColon && a.leads(line) && !trailing.at(line, end) && markerLen(line[a.value:]) == 0 {
		end = plainScalarEnd(line, a.value)
	} else if stop = bareEnd(line, a.value); a.isEnv() && a.leads(line) && blank.skip(line, stop) == len(line) {
		end = stop
	} else if a.mayHoldSpaces() && blank.at(line, stop) && (!lower.all(a.name) || letter.all(line[a.value:stop])) {
		end = passphraseEnd(line, a.value, stop)
	} else {
		end = trimValue(line, a.value, stop)
	}
	s.add(a.value, end, named)
	return end
}

var (
	secretTypes = listOf("secretstr secretbytes secretstring securestring sensitive")
	conversions = listOf("byte bytes string str some from ptr stringptr")
)

// isWrapper recognises a call that gives back its argument as another type.
func isWrapper(call []byte, g grade) bool {
	name := call[identifier.skipBack(call, len(call), 0):]
	return secretTypes.has(name) || g == certain && conversions.has(name)
}

var (
	commands   = listOf("psql pg_dump pg_restore mysql docker make npm npx node python python3 go cargo java bash sh sudo curl ssh git uv aws kubectl terraform")
	phraseByte = visibleExcept("=/|<>\\\"'`")
)

// mayHoldSpaces recognises a line of an env or properties file.
func (a *assignment) mayHoldSpaces() bool {
	return a.start == 0 && a.grade == certain && (a.syntax == syntaxTight || a.syntax == syntaxSpaced && bytes.Count(a.name, []byte(".")) > 1)
}

// passphraseEnd returns the end of a value that may hold spaces, as in an env
// or properties file. Its first word ends at i. What is plainly a command, a
// comment or another assignment is not part of it.
func passphraseEnd(line []byte, start, i int) int {
	if markerLen(line[start:]) > 0 || looksRandom(line[start:i]) {
		return trimValue(line, start, i)
	}
	for first := true; ; first = false {
		word := blank.skip(line, i)
		end := phraseByte.skip(line, word)
		if end == word || end < len(line) && !blank[line[end]] || oneOf(line[word], "#-&$") || first && commands.has(line[word:end]) {
			return i
		}
		i = end
	}
}

// isSetting reports whether an assignment is taken for configuration even when
// its value could be code, as in password=my.pass.word.
func (s *scanner) isSetting(a assignment, end int) bool {
	return a.isEnv() || s.scope == Everything && a.grade == certain && a.syntax == syntaxTight && !oneOf(byteAt(s.line, end), ",)")
}

// readArgument finds the literal in password = []byte("...") and the like.
func (s *scanner) readArgument(a assignment, open int) int {
	if !quote.at(s.line, open) || s.line[open-1] != '(' {
		return 0
	}
	a.value, a.grade = open, possible
	return s.readQuoted(a)
}

// plainScalarEnd returns the end of a YAML value, which may hold spaces.
func plainScalarEnd(line []byte, start int) int {
	end := len(line)
	if comment := bytes.Index(line[start:], []byte(" #")); comment >= 0 {
		end = start + comment
	}
	return blank.skipBack(line, end, start)
}

// isSecretBare judges an unquoted value that is not an expression.
func (s *scanner) isSecretBare(a assignment, end int) bool {
	const minLength = 4
	value := s.line[a.value:end]
	shape := shapeOf(value)
	switch {
	case shape == shapeNothing || a.syntax == syntaxCode || isWorkingDirectory(a, value):
		return false
	case shape == shapeRandom:
		return a.syntax != syntaxProse || a.grade > possible
	case a.grade == possible || a.syntax == syntaxFlag && value[0] == '-' || isHarmless(a.grade, value):
		return false
	case a.syntax == syntaxProse:
		return a.grade == certain && shape == shapeOpaque && len(value) > minLength+1 &&
			(digit.any(value) || oddities(value)*2 >= len(value)) && isAboutLogin(s.line, a)
	case shape == shapeNumber:
		return len(value) >= minLength && (a.grade == certain || a.isEnv())
	case a.syntax == syntaxSpaced && identifier.all(value) && (isField(a.name) || namesSecret(value)) && readsAsWords(value):
		return false
	case shape == shapeOpaque:
		return a.isEnv() || len(value) >= minLength && alnum.any(value) && !isSizedType(value)
	}
	return s.isSecretWord(a, end)
}

// isField recognises self.password and p.password, but not a properties file's
// spring.datasource.password.
func isField(name []byte) bool { return bytes.Count(name, []byte(".")) == 1 }

var directives = listOf("requirepass masterauth")

// isAboutLogin recognises the places where only a space comes before a secret:
// .netrc, a Dockerfile's ENV, "the password is ...".
func isAboutLogin(line []byte, a assignment) bool {
	return hasSuffixFold(a.name, "password") || directives.has(a.name) || !lower.any(a.name) || hasSuffixFold(line[:a.value], " is ")
}

var sizedTypes = listOf("int uint float u i f")

func isSizedType(value []byte) bool {
	return sizedTypes.has(value[:digit.skipBack(value, len(value), 0)])
}

// isSecretWord decides whether a plain word is a weak password or a variable.
func (s *scanner) isSecretWord(a assignment, end int) bool {
	line, wide := s.line, s.scope == Everything
	word := line[a.value:end]
	if s.isSetting(a, end) || wide && a.syntax == syntaxSpaced && a.mayHoldSpaces() && !namesSecret(word) {
		return true
	}
	isVariable := namesSecret(word) && bytes.IndexByte(word, '-') < 0 || bytes.EqualFold(word, bytes.TrimLeft(a.name, "-"))
	if isVariable || typeWords.has(word) || proseWords.has(word) {
		return false
	}
	next := blank.skip(line, end)
	last := next == len(line) || line[next] == '#'
	inCode := oneOf(byteAt(line, end), ",)")
	switch a.syntax {
	case syntaxFlag:
		return lower.any(word)
	case syntaxTight:
		return a.grade == certain && (wide || !inCode) || wide && !inCode
	case syntaxColon:
		if wide {
			yaml := a.leads(line) && lower[word[0]]
			return yaml && last || a.grade == certain && (last || yaml && letter.at(line, next))
		}
		return a.grade == certain && last && a.leads(line) && !upper.any(word)
	default:
		return wide && a.grade == certain && last && a.leads(line) && !isField(a.name)
	}
}
