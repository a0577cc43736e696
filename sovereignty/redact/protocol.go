package redact

import "bytes"

var (
	authorization = &label{"authorization", Credential, rankProtocol}
	cookie        = &label{"cookie", Credential, rankProtocol}
	urlPassword   = &label{"url-password", Credential, rankProtocol}
	signedURL     = &label{"signed-url", Credential, rankProtocol}
)

func protocolKeywords() []keyword {
	return []keyword{
		{text: "bearer ", initial: true, family: familyScheme, look: lookBearer},
		{text: "basic ", initial: true, family: familyScheme, look: lookBasic},
		{text: "://", family: familyURL, look: lookURL},
		{text: "@tcp(", look: lookDSN},
		{text: ":thin:", look: lookOracle},
		{text: ":oci:", look: lookOracle},
		{text: "sqlplus ", look: lookOracle},
		{text: "identified ", initial: true, family: familySQL, look: lookIdentified},
	}
}

var authSchemes = listOf("bearer basic token digest negotiate ntlm apikey api-key key bot oauth dpop splunk ssws aws4-hmac-sha256")

// schemeLen measures the scheme, and the space after it, that a value starts with.
func schemeLen(value []byte) int {
	if end := base64URL.skip(upTo(value, 20), 0); byteAt(value, end) == ' ' && authSchemes.has(value[:end]) {
		return blank.skip(value, end)
	}
	return 0
}

func lookBearer(s *scanner, at int) int {
	const minOpaque, minWords = 6, 20
	start := blank.skip(s.line, at+len("bearer"))
	end := trimValue(s.line, start, token68.skip(s.line, start))
	value := s.line[start:end]
	switch shape := shapeOf(value); {
	case shape >= shapeOpaque && len(value) >= minOpaque && (digit.any(value) || shape == shapeRandom),
		shape != shapeNothing && len(value) >= minWords && (s.scope == Everything || !readsAsWords(value)):
		s.add(start, end, authorization)
	}
	return start
}

// lookBasic takes only base64 of user:password, since "basic" is a common word.
func lookBasic(s *scanner, at int) int {
	start := blank.skip(s.line, at+len("basic"))
	if end := base64.skip(s.line, start); encodesLogin(s.line[start:end]) {
		s.add(start, end, authorization)
	}
	return start
}

func encodesLogin(encoded []byte) bool {
	const alphabet = uppercase + lowercase + digits + "+/"
	var window, bits, colons int
	for _, b := range bytes.TrimRight(encoded, "=") {
		window = window<<6 | bytes.IndexByte([]byte(alphabet), b)
		if bits += 6; bits >= 8 {
			bits -= 8
			switch decoded := byte(window >> bits); {
			case decoded < ' ' || decoded > '~':
				return false
			case decoded == ':':
				colons++
			}
		}
	}
	return colons > 0 && len(encoded) >= 8
}

// readHeader masks an unquoted value that is a list of cookies or starts with
// a scheme, and returns where it ends, or 0.
func (s *scanner) readHeader(a assignment) int {
	line, start, l := s.line, a.value, cookie
	if a.syntax != syntaxColon && a.syntax != syntaxTight || a.grade < likely {
		return 0
	}
	if n := schemeLen(line[start:]); n > 0 {
		start, l = start+n, authorization
	} else if !hasSuffixFold(a.name, "cookie") || a.syntax != syntaxColon {
		return 0
	}
	name := dotted.skip(upTo(line, start+maxName), start)
	if byteAt(line, name) == '=' && (l == cookie || name+1 < len(line) && !oneOf(line[name+1], "= \r\"',")) || hasPrefix(line[name:], `="`) && alnum.at(line, name+2) {
		end := parametersEnd(line, start)
		s.add(start, end, l)
		return end
	}
	if l == cookie {
		return 0
	}
	end := trimValue(line, start, bareEnd(line, start))
	if value := line[start:end]; shapeOf(value) > shapeWords || shapeOf(value) == shapeWords && hasSuffixFold(a.name, "authorization") && !proseWords.has(value) {
		s.add(start, end, l)
	}
	return max(end, 1)
}

// parametersEnd returns the end of a list such as a=1; b="2": the end of the
// line, or of the string that the list is in.
func parametersEnd(line []byte, start int) int {
	i := start
	for ; i < len(line) && !hasPrefix(line[i:], `\n`) && !hasPrefix(line[i:], `\r`) && !hasPrefix(line[i:], `\"`); i++ {
		if quote[line[i]] {
			if line[i-1] != '=' || !alnum.at(line, i+1) {
				break
			}
			i = closingQuote(line, i)
		}
	}
	return blank.skipBack(line, min(i, len(line)), start)
}

var signatureNames = listOf("sig signature x-amz-signature x-goog-signature oauth_signature sharedaccesssignature sid session")

// readSignature masks the parameter that makes a URL a capability.
func (s *scanner) readSignature(a assignment) {
	const minLength = 12
	if a.syntax != syntaxTight || !oneOf(byteAt(s.line, a.start-1), "?&;") || !signatureNames.has(a.name) {
		return
	}
	if end := queryValueByte.skip(s.line, a.value); end-a.value >= minLength && shapeOf(s.line[a.value:end]) >= shapeOpaque {
		s.add(a.value, end, signedURL)
	}
}

var (
	queryValueByte = setOf(letters + digits + "_-.~+/=%")
	schemeByte     = setOf(letters + digits + "+")
	userinfoByte   = visibleExcept("\"`<>\\")
	authorityByte  = visibleExcept("\"'`<>\\/?#")
	urlByte        = visibleExcept("\"'`<>\\")
)

// lookURL finds a URL's password and, in the widest scope, a URL that is local.
func lookURL(s *scanner, at int) int {
	line, start := s.line, at+len("://")
	host := s.readUserinfo(start)
	if s.scope != Everything {
		return 0
	}
	scheme := schemeByte.skipBack(line, at, at-32)
	if byteAt(line, scheme-1) == '\\' && oneOf(line[scheme], "nrt") {
		scheme++
	}
	l := localURL(line[scheme:at], line[host:authorityByte.skip(line, host)])
	if l == nil || scheme >= at || at < s.urlEnd {
		return 0
	}
	s.urlEnd = trimValue(line, start, urlByte.skip(line, start))
	if s.urlEnd > start {
		s.add(scheme, s.urlEnd, l)
	}
	return 0
}

// readUserinfo masks the password in user:password@host, and returns where the
// host starts.
func (s *scanner) readUserinfo(start int) int {
	line := s.line
	end := authorityByte.skip(line, start)
	colon := bytes.IndexByte(line[start:end], ':') + start
	at := bytes.LastIndexByte(line[start:end], '@') + start
	if at < start && colon >= start && line[start] != '[' && !numberByte.all(bytes.TrimRight(line[colon+1:end], ",;:)]}")) {
		// What follows the colon is no port, so it may be a password with a raw / ? or #.
		at = bytes.IndexByte(line[start:userinfoByte.skip(upTo(line, end+maxName), end)], '@') + start
	}
	switch {
	case at < start:
		return start
	case markerLen(line[start:]) > 0 && start+markerLen(line[start:]) == at:
	case colon >= start && colon < at-1:
		if !isPlaceholder(line[colon+1:at]) && !hiddenByte.all(line[colon+1:at]) {
			s.add(colon+1, at, urlPassword)
		}
	default: // a token can stand in for the user
		if user := bytes.TrimSuffix(line[start:at], []byte(":")); looksRandom(user) || len(user) >= 32 && hex.all(user) {
			s.add(start, start+len(user), urlPassword)
		}
	}
	return at + 1
}

// lookDSN finds the password in user:password@tcp(host), as Go's MySQL driver has it.
func lookDSN(s *scanner, at int) int {
	login := s.line[userinfoByte.skipBack(s.line, at, at-2*maxName):at]
	if _, password, ok := bytes.Cut(login, []byte(":")); ok && shapeOf(password) != shapeNothing {
		s.add(at-len(password), at, urlPassword)
	}
	return 0
}

// lookOracle finds the password in user/password@host.
func lookOracle(s *scanner, at int) int {
	user := at + 1 + bytes.IndexAny(s.line[at+1:], ": ") + 1
	slash := dotted.skip(upTo(s.line, user+maxName), user)
	if login := s.line[slash:userinfoByte.skip(upTo(s.line, slash+2*maxName), slash)]; slash > user && hasPrefix(login, "/") {
		if end := bytes.LastIndexByte(login, '@'); end > 0 && shapeOf(login[1:end]) != shapeNothing {
			s.add(slash+1, slash+end, urlPassword)
		}
	}
	return 0
}

// lookIdentified finds the password in SQL's IDENTIFIED [WITH plugin] BY.
func lookIdentified(s *scanner, at int) int {
	line, by := s.line, at+len("identified ")
	if hasPrefixFold(line[by:], "with ") {
		by = min(scopeByte.skip(upTo(line, by+maxName), by+len("with "))+1, len(line))
	}
	if !hasPrefixFold(line[by:], "by ") {
		return 0
	}
	value := blank.skip(line, by+len("by"))
	start, end := argument(line, value)
	if start == value {
		end = trimValue(line, start, end)
	}
	// "Identified by" is also English.
	before := line[max(0, at-2*maxName):at]
	isSQL := line[at+1] == 'D' || bytes.Contains(before, []byte("create user ")) || bytes.Contains(before, []byte("alter user "))
	if isSQL && shapeOf(line[start:end]) != shapeNothing && !equalFold(line[start:end], "password") {
		s.add(start, end, commandPassword)
	}
	return end
}
