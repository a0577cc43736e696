package redact

import (
	"bytes"
	"slices"
)

var (
	posixPath   = &label{"posix-path", Path, rankPath}
	homePath    = &label{"home-path", Path, rankPath}
	windowsPath = &label{"windows-path", Path, rankPath}
	fileURL     = &label{"file-url", Path, rankPath}
)

func pathKeywords() []keyword {
	keywords := slices.Concat(
		keywordsOf("~ $home/ ${home}/ %userprofile%", keyword{initial: true, family: familyPath, look: lookHome}),
		keywordsOf(`:\ :/`, keyword{family: familyPath, look: lookDrive}),
		keywordsOf(`\\`, keyword{initial: true, family: familyPath, look: lookUNC}),
		keywordsOf(`\users\`, keyword{initial: true, family: familyPath, look: func(s *scanner, at int) int {
			if !pathByte.at(s.line, at+len(`\users\`)) || byteAt(s.line, at-1) == '.' {
				return 0
			}
			return s.addPath(at, at, windowsByte, windowsPath)
		}}),
		keywordsOf("file:/", keyword{initial: true, family: familyPath, look: func(s *scanner, at int) int {
			return s.addPath(at, at+len("file:"), pathByte, fileURL)
		}}),
	)
	for _, first := range lowercase {
		keywords = append(keywords, keyword{text: "/" + string(first), initial: true, family: familyPath, look: lookPOSIX})
	}
	// A compiler flag is glued to its path.
	return append(keywords, keywordsOf("-I/ -L/", keyword{exact: true, initial: true, family: familyPath, look: func(s *scanner, at int) int {
		return lookPOSIX(s, at+len("-I"))
	}})...)
}

var (
	// An absolute path and an API route look alike. A path is one that starts
	// in a well-known folder or ends in a file's name.
	fileRoots = listOf("home root etc var tmp opt mnt srv usr private volumes media run proc sys dev nix snap bin sbin lib lib64 boot" +
		" library applications system data work workspace workspaces scratch storage export nfs gpfs lustre app cygdrive sdcard builds")
	routeRoots    = listOf("api static assets docs public")
	webExtensions = listOf("html htm php asp aspx jsp css js ico png svg jpg gif")
	httpMethods   = listOf("get head post put patch delete options")
	devices       = listOf("/dev/null /dev/zero /dev/stdin /dev/stdout /dev/stderr /dev/tty /dev/random /dev/urandom")
)

var (
	pathByte    = visibleExcept("\"'`<>|*?,;:()[]{}\\")
	windowsByte = visibleExcept("\"'`<>|*?,;:[]{}")
	// After one of these, a slash continues something else: a relative path, a
	// URL, a closing tag or a division.
	continuesByte = setOf("/.<_-~})%+\\")
)

func lookPOSIX(s *scanner, at int) int {
	line := s.line
	if continuesByte.at(line, at-1) && !hasSuffixFold(line[:at], "...") {
		return 0
	}
	stop := pathByte.skip(line, at)
	path := bytes.TrimRight(line[at:stop], ".!")
	root, rest, nested := bytes.Cut(path[1:], []byte("/"))
	method := line[letter.skipBack(line, max(at-1, 0), at-10):max(at-1, 0)]
	switch home := string(root) == "Users" || string(root) == "home"; {
	case home && len(rest) > 0, len(root) == 1 && hasPrefix(rest, "Users/"): // a drive, in Git Bash
	case !nested && string(root) != "root", devices.has(path), upper.all(method) && httpMethods.has(method):
		return stop
	case !fileRoots.has(root) && (isRouteRoot(root) || !isFileName(rest)):
		return stop
	}
	if hasSuffixFold(path, ".sock") || hasSuffixFold(path, ".socket") {
		return s.addPath(at, at, pathByte, unixSocket)
	}
	return s.addPath(at, at, pathByte, posixPath)
}

func isRouteRoot(root []byte) bool {
	return routeRoots.has(root) || root[0] == 'v' && digit.at(root, 1)
}

func isFileName(path []byte) bool {
	name := path[bytes.LastIndexByte(path, '/')+1:]
	extension := lastSegment(name)
	return len(extension) < len(name) && letter.at(extension, 0) && alnum.all(extension) && !webExtensions.has(extension) ||
		bytes.Contains(path, []byte("/.")) || bytes.Contains(path, []byte("home/"))
}

func lookHome(s *scanner, at int) int {
	line := s.line
	end := at + 1
	if line[at] != '~' {
		end += bytes.IndexAny(line[end:], "/%")
		if line[end] == '%' {
			end++
		}
	} else if lower.at(line, end) { // ~dana/
		end = base64URL.skip(upTo(line, end+32), end)
	}
	switch {
	case !pathByte.at(line, end+1) || byteAt(line, at-1) == '/':
		return 0
	case line[end] == '/':
		return s.addPath(at, end, pathByte, homePath)
	case line[end] == '\\' && alnum.at(line, end+2):
		return s.addPath(at, end, windowsByte, homePath)
	}
	return 0
}

func lookDrive(s *scanner, colon int) int {
	line, drive := s.line, colon-1
	if !letter.at(line, drive) || identifier.at(line, drive-1) || oneOf(byteAt(line, drive-1), "%-.") {
		return 0
	}
	name := colon + 2
	if line[colon+1] == '\\' && byteAt(line, name) == '\\' {
		name++
	}
	if !pathByte.at(line, name) || line[name] == '/' {
		return 0
	}
	// In "x:\n" the backslash starts an escape.
	end := pathByte.skip(upTo(line, name+maxName), name)
	if line[colon+1] == '\\' && oneOf(line[name], "nrt") && (end == name+1 || lower[line[drive]] && byteAt(line, end) != '\\') {
		return 0
	}
	return s.addPath(drive, colon+1, windowsByte, windowsPath)
}

var uncHostByte = setOf(letters + digits + "-._$")

func lookUNC(s *scanner, at int) int {
	line, host := s.line, at+2
	end := uncHostByte.skip(line, host)
	if byteAt(line, at-1) == '\\' || end-host < 2 || byteAt(line, end) != '\\' || !pathByte.at(line, end+1) || !pathByte.at(line, end+2) ||
		line[host] == 'x' && end-host == 3 {
		return 0
	}
	return s.addPath(at, host, windowsByte, windowsPath)
}

// addPath masks from start to the end of the path that goes on at i.
func (s *scanner) addPath(start, i int, set *byteSet, l *label) int {
	line := s.line
	end := set.skip(line, i)
	for next := end; next > 0; next = pathAfterGap(line, end, set) {
		end = set.skip(line, next)
	}
	end = lastNameEnd(line, start, end, set)
	if quote.at(line, end) && line[end-1] == '\\' { // an escaped quote
		end = jsonEscape.skipBack(line, end, i)
	}
	end = punctuation.skipBack(line, end, i)
	s.add(start, end, l)
	return end
}

// pathAfterGap returns where a path goes on after a space or an apostrophe in
// a folder's name, as in "Dana O'Neil/notes", or 0 if it ends at i.
func pathAfterGap(line []byte, i int, set *byteSet) int {
	const maxWords = 3
	switch {
	case hasPrefix(line[i:], `\ `):
		return i + 2
	case byteAt(line, i) == '\'' && letter.at(line, i+1) && letter.at(line, i-1):
		return i + 1
	case byteAt(line, i) != ' ' || punctuation.at(line, i-1) && line[i-1] != ')':
		return 0
	}
	if extension := alnum.skipBack(line, i, i-12); byteAt(line, extension-1) == '.' {
		return 0
	}
	for words := 0; words < maxWords && byteAt(line, i) == ' '; words++ {
		start := i + 1
		if !upper.at(line, start) && byteAt(line, start) < 0x80 && byteAt(line, start) != '(' && (words > 0 || !alnum.at(line, start)) {
			return 0
		}
		for i = start; i < start+maxName && (set.at(line, i) || byteAt(line, i) == '\''); i++ {
			if line[i] == '/' || line[i] == '\\' {
				return i
			}
		}
	}
	return 0
}

// hasExtension reports whether text ends like a file's name.
func hasExtension(text []byte) bool {
	const maxExtension = 8
	start := alnum.skipBack(text, len(text), len(text)-maxExtension)
	return byteAt(text, start-1) == '.' && letter.at(text, start) && len(text)-start > 1
}

// lastNameEnd returns the end of a path whose last name may go on past the space
// at i: over capitalised words, as in Dana Smith, up to a file's extension, or
// up to the quote or line end that closes a path standing by itself.
func lastNameEnd(line []byte, start, i int, set *byteSet) int {
	const maxWords = 6
	name := start + bytes.LastIndexAny(line[start:i], `/\`) + 1
	if byteAt(line, i) != ' ' || name == i || hasExtension(line[name:i]) || punctuation.at(line, i-1) {
		return i
	}
	isCapital := func(at int) bool { return upper[line[at]] || line[at] >= 0xc3 && line[at] < 0xe0 }
	titled, quoted := isCapital(name), quote.at(line, start-1)
	spacious := titled || set == windowsByte || hasPrefix(line[start:], "/Users/")
	alone := spacious && (quoted || start == 0 || line[start-1] == '=' || hasSuffixFold(line[:start], "ps "))
	end := i
	for range maxWords {
		word := i + 1
		if i = set.skip(upTo(line, word+maxName), word); i == word || bytes.ContainsAny(line[word:i], `/\=`) {
			break
		}
		closed := i == len(line) || oneOf(line[i], ">\r") || quoted && line[i] == line[start-1]
		if (spacious || quoted) && hasExtension(bytes.TrimRight(line[word:i], ".!)")) || alone && closed {
			return i
		}
		if titled = titled && isCapital(word); titled {
			end = i
		}
		if byteAt(line, i) != ' ' || line[i-1] == '.' {
			break
		}
	}
	return end
}
