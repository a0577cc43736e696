package redact

import (
	"bytes"
	"net/netip"
	"slices"
)

var (
	localIP    = &label{"local-ip", Address, rankAddress}
	localHost  = &label{"local-host", Address, rankAddress}
	localLink  = &label{"local-url", Address, rankAddress}
	unixSocket = &label{"unix-socket", Address, rankAddress}
)

var localSuffixes = [...]string{".local", ".lan", ".internal", ".ts.net", ".localhost", ".localdomain", ".home.arpa"}

func addressKeywords() []keyword {
	keywords := slices.Concat(
		keywordsOf("10. 127. 172. 192.168. 169.254. 100. 0.0.0.0", keyword{initial: true, family: familyHost, look: lookIPv4}),
		keywordsOf("::1 ::ffff: [::] 0:0:0:0: 0000:0000: fe8 fe9 fea feb fec", keyword{initial: true, family: familyHost, look: lookIPv6}),
		keywordsOf("localhost", keyword{initial: true, family: familyHost, look: lookHostName}),
		keywordsOf(".local .lan .internal .ts.net .home.arpa .svc:", keyword{family: familyHost, look: lookHostName}),
	)
	for _, h := range digits + "abcdef" {
		keywords = append(keywords, keywordsOf("fc"+string(h)+" fd"+string(h), keyword{initial: true, family: familyHost, look: lookIPv6})...)
	}
	return keywords
}

// isLocalIP covers loopback, private, link-local, unspecified and the shared
// range that tailnets use.
func isLocalIP(ip netip.Addr) bool {
	ip = ip.Unmap()
	if b := ip.As16(); ip.Is4() && b[12] == 100 && b[13]&0xc0 == 64 || ip.Is6() && b[0] == 0xfe && b[1]&0xc0 == 0xc0 {
		return true
	}
	return ip.IsLoopback() || ip.IsPrivate() || ip.IsLinkLocalUnicast() || ip.IsUnspecified()
}

// withPort extends an address that ends at i over its port.
func withPort(line []byte, i int) int {
	if byteAt(line, i) == ':' && digit.at(line, i+1) {
		return digit.skip(line, i+1)
	}
	return i
}

// readIPv4 reads a dotted quad at i. Unlike netip it accepts leading zeros, and
// does not allocate when it fails.
func readIPv4(line []byte, i int) (ip netip.Addr, end int) {
	var quad [4]byte
	for n := range quad {
		if n > 0 {
			if byteAt(line, i) != '.' {
				return netip.Addr{}, 0
			}
			i++
		}
		start, value := i, 0
		for ; digit.at(line, i) && i < start+4; i++ {
			value = value*10 + int(line[i]-'0')
		}
		if i == start || value > 255 {
			return netip.Addr{}, 0
		}
		quad[n] = byte(value)
	}
	return netip.AddrFrom4(quad), i
}

func lookIPv4(s *scanner, at int) int {
	line := s.line
	ip, end := readIPv4(line, at)
	// tcpdump and netstat write a port after a fifth dot.
	if port := digit.skip(upTo(line, end+len(".65535")), end+1); end > 0 && byteAt(line, end) == '.' && port > end+2 {
		end = port
	}
	longer := byteAt(line, at-1) == '.' && digit.at(line, at-2) || byteAt(line, end) == '.' && digit.at(line, end+1)
	if end == 0 || longer || alnum.at(line, end) || !isLocalIP(ip) || isVersion(line, at, end) {
		return 0
	}
	end = withPort(line, end)
	s.add(at, end, localIP)
	return end
}

var addressWords = listOf("ip ipv addr address host hostname src dst source destination server client peer remote gateway dns")

// isVersion recognises package==10.3.2.1, Version=10.0.0.0 and Chrome/127.0.0.0.
func isVersion(line []byte, start, end int) bool {
	if oneOf(byteAt(line, end), ":/") {
		return false
	}
	if byteAt(line, start-1) == '/' {
		product := letter.skipBack(line, start-1, start-maxName)
		return upper.at(line, product) && byteAt(line, product-1) != '/' && hasSuffixFold(line[:end], ".0.0.0")
	}
	if hasSuffixFold(line[:pairByte.skipBack(line, start, start-4)], "version") {
		return true
	}
	if byteAt(line, start-1) != '=' || !oneOf(byteAt(line, start-2), "=<>~") || !hasPrefix(line[start:], "10.") {
		return false
	}
	var buf [12][]byte
	words := lastWords(buf[:0], line[dotted.skipBack(line, start-2, start-maxName):start-2])
	return len(words) > 0 && !slices.ContainsFunc(words, addressWords.has)
}

var ipv6Byte = setOf(digits + "abcdefABCDEF:.")

func lookIPv6(s *scanner, at int) int {
	const maxLength = 45
	line := s.line
	if line[at] == '[' {
		at++
	}
	if byteAt(line, at-1) == ':' && hex.at(line, at-2) && !letter.at(line, hex.skipBack(line, at-1, at-6)-1) {
		return 0 // the middle of another address
	}
	end := ipv6Byte.skip(upTo(line, at+maxLength+len(":65535")), at)
	text := bytes.TrimRight(line[at:end], ".")
	if len(text) > 2 && text[len(text)-1] == ':' && text[len(text)-2] != ':' {
		text = text[:len(text)-1]
	}
	if alnum.at(line, end) || bytes.Count(text, []byte(":")) < 7 && !bytes.Contains(text, []byte("::")) || isSlice(line, at, end) {
		return 0
	}
	ip, err := netip.ParseAddr(string(text))
	if err != nil { // it may end in a port
		ip, err = netip.ParseAddr(string(text[:bytes.LastIndexByte(text, ':')]))
	}
	if err != nil || !isLocalIP(ip) {
		return 0
	}
	if end = at + len(text); byteAt(line, end) == '%' && alnum.at(line, end+1) {
		end = identifier.skip(line, end+1)
	}
	if byteAt(line, at-1) == '[' && byteAt(line, end) == ']' {
		at, end = at-1, withPort(line, end+1)
	}
	s.add(at, end, localIP)
	return end
}

// isSlice recognises Python's items[::1].
func isSlice(line []byte, start, end int) bool {
	return byteAt(line, start-1) == '[' && identifier.at(line, start-2) && byteAt(line, end+1) != ':'
}

var hostByte = setOf(letters + digits + "-._")

var receivers = listOf("self this cls")

func lookHostName(s *scanner, at int) int {
	const maxHost = 253
	line := s.line
	start := hostByte.skipBack(line, at, at-maxHost)
	if byteAt(line, start-1) == '\\' && start < at && oneOf(line[start], "nrt") {
		start++
	}
	stop := hostByte.skip(line, at)
	host := bytes.TrimRight(line[start:stop], ".-_")
	first, _, _ := bytes.Cut(host, []byte("."))
	// threading.local(), self.internal and .env.local are not hosts.
	isCode := byteAt(line, stop) == '(' || receivers.has(first) || len(first) == 0 && byteAt(line, start-1) != '*'
	if (isLocalName(host) || hasSuffixFold(host, ".svc") && withPort(line, stop) > stop) && !isCode {
		s.add(start, withPort(line, start+len(host)), localHost)
	}
	return stop
}

func isLocalName(host []byte) bool {
	return equalFold(host, "localhost") || slices.ContainsFunc(localSuffixes[:], func(suffix string) bool {
		return len(host) > len(suffix) && hasSuffixFold(host, suffix)
	})
}

// In these schemes the host part is a bucket, a package or a page, and a single
// word there is not a machine.
var hostlessSchemes = listOf("s3 s3a gs az oci docker hf chrome about vscode app pkg spiffe did ollama")

var (
	// In these schemes a single word is a machine even without a port.
	networkSchemes = listOf("http https ws wss tcp udp tls ssl grpc grpcs h2c ssh sftp scp git svn rsync ftp ftps smb cifs nfs afp dav davs" +
		" ldap ldaps smtp smtps imap imaps postgres postgresql mysql mariadb mssql sqlserver oracle mongodb redis rediss valkey memcached" +
		" amqp amqps mqtt mqtts nats kafka bolt neo4j clickhouse hdfs spark ray rtsp rtmp vnc rdp telnet socks socks4 socks5 socks5h")
	// Endings that are local in a URL, and elsewhere are likelier a field's name.
	localEndings = listOf("svc consul corp home intranet")
)

// isMachine reports whether a URL's one-word host, followed by rest, names one.
func isMachine(scheme, rest []byte) bool {
	base, transport, _ := bytes.Cut(scheme, []byte("+"))
	hasPort := withPort(rest, 0) > len(":0")
	return byteAt(rest, 0) < 0x80 && (networkSchemes.has(base) || networkSchemes.has(transport) || hasPort && !hostlessSchemes.has(scheme))
}

// localURL returns the label of a URL that is local, and otherwise nil.
func localURL(scheme, authority []byte) *label {
	switch {
	case equalFold(scheme, "file"), hasPrefixFold(scheme, "sqlite"), string(authority) == "file", string(authority) == "vscode-remote":
		return fileURL
	case hasSuffixFold(scheme, "unix"), equalFold(scheme, "npipe"):
		return unixSocket
	case hasPrefix(authority, "["):
		text, _, _ := bytes.Cut(authority[1:], []byte("]"))
		if markerLen(authority) == 0 && ipv6Byte.at(text, 0) {
			if ip, err := netip.ParseAddr(string(text)); err == nil && isLocalIP(ip) {
				return localLink
			}
		}
		return nil
	}
	host := bytes.TrimRight(authority[:hostByte.skip(authority, 0)], ".")
	ip, end := readIPv4(host, 0)
	ending := lastSegment(host)
	private := len(host) > 0 && (len(ending) == len(host) || localEndings.has(ending)) && isMachine(scheme, authority[len(host):])
	if private || isLocalName(host) || end > 0 && end == len(host) && isLocalIP(ip) || hasPrefix(host, "127.") && numberByte.all(host) {
		return localLink
	}
	return nil
}
