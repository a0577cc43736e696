package redact

import (
	"bytes"
	b64 "encoding/base64"
)

var privateKey = &label{"private-key", Credential, rankFormat}

// A keyBlock is the inside of a PEM, OpenSSH, PGP or PuTTY private key. Its
// base64 is masked and its armour lines stay. So a program that only mentions
// the armour holds no key, and a key that is cut short, quoted line by line or
// has a prefix on each line is still found.
type keyBlock struct {
	patience int  // how many more lines without base64 are allowed; 0 when closed
	started  bool // the line before held part of the key
}

const (
	keyPatience = 5 // enough for the headers of an encrypted or PGP key
	minKeyRun   = 20
)

func keyKeywords() []keyword {
	return append(keywordsOf("MII MIG MIH MHc MHQ MC4 MEc b3BlbnNzaC1rZXktdjE", keyword{exact: true, initial: true, family: familyKey, look: lookKeyStart}), []keyword{
		{text: "PRIVATE KEY", exact: true, family: familyKey, look: lookArmour},
		{text: "Private-Lines:", exact: true, family: familyKey, look: func(s *scanner, at int) int {
			return s.openKey(at + len("Private-Lines:"))
		}},
	}...)
}

var armourByte = setOf(uppercase + digits + " ")

func lookArmour(s *scanner, at int) int {
	start := armourByte.skipBack(s.line, at, at-32)
	end := armourByte.skip(upTo(s.line, at+32), at)
	if !bytes.Contains(s.line[start:at], []byte("BEGIN ")) || byteAt(s.line, end) != '-' {
		return 0
	}
	return s.openKey(end)
}

// lookKeyStart knows the first line of a key without its armour.
func lookKeyStart(s *scanner, at int) int {
	const sample, minLine = 16, 48
	if base64.skip(upTo(s.line, at+minLine), at) < at+minLine {
		return 0
	}
	var head [sample]byte
	if _, err := b64.StdEncoding.Decode(head[:], s.line[at:at+sample]); err != nil || !startsKey(head[:]) {
		return 0
	}
	return s.openKey(at)
}

// startsKey recognises OpenSSH's format and, by the version that follows the
// DER length, PKCS #8, PKCS #1 and SEC 1. Certificates and public keys have none.
func startsKey(head []byte) bool {
	fields := head[2:]
	if head[1] == 0x81 || head[1] == 0x82 {
		fields = fields[head[1]&3:]
	}
	return hasPrefix(head, "openssh-key") || hasPrefix(fields, "\x02\x01\x00\x30") && fields[5] == 0x06 ||
		hasPrefix(fields, "\x02\x01\x00\x02") || hasPrefix(fields, "\x02\x01\x01\x04")
}

// include leaves k at least as open as other.
func (k *keyBlock) include(other keyBlock) {
	*k = keyBlock{max(k.patience, other.patience), k.started || other.started}
}

func (s *scanner) openKey(from int) int {
	s.carry.key = keyBlock{patience: keyPatience}
	return s.continueKey(from)
}

// continueKey masks what the line holds of an open key, from an offset on, and
// returns how far it read.
func (s *scanner) continueKey(from int) int {
	key, line := &s.carry.key, s.line
	if key.patience == 0 {
		return from
	}
	const maxGap = 256 // bytes without base64 that end a key inside one line
	var body, tail span
	i, closed := from, false
	for i < len(line) && !closed && i-max(from, body.end) < maxGap {
		switch n := markerLen(line[i:]); {
		case n > 0:
			i, tail = i+n, span{}
		case line[i] == '\\' && byteAt(line, i+1) != '/':
			i += 2
		case hasPrefix(line[i:], "--END ") || hasPrefix(line[i:], "- END "):
			closed = true
		case base64[line[i]]:
			run := span{i, base64.skip(line, i), privateKey}
			if i = run.end; isKeyData(line[run.start:i], key.started) {
				if body.label == nil {
					body = run
				}
				body.end, tail, key.started = i, span{}, true
			} else if key.started {
				tail = run
			}
		default:
			i++
		}
	}
	// The last line of a key can be short. Base64 comes in fours.
	if size := tail.end - tail.start; size > 0 && (closed || size%4 == 0 && !lower.all(line[tail.start:tail.end]) && !letter.any(line[min(tail.end+2, len(line)):])) {
		if body.label == nil {
			s.add(tail.start, tail.end, privateKey)
		} else if closed {
			body.end = tail.end
		}
	}
	s.add(body.start, body.end, privateKey)
	if key.patience--; body.label != nil {
		key.patience = keyPatience
	}
	if key.started = body.label != nil; closed || key.patience == 0 {
		*key = keyBlock{}
	}
	return min(i, len(line))
}

func isKeyData(run []byte, started bool) bool {
	const fullLine = 60
	if hex.all(run) && !started { // a digest
		return false
	}
	if len(run) >= fullLine || len(run) >= minKeyRun && started {
		return true
	}
	return len(run) >= minKeyRun && !readsAsWords(run)
}
