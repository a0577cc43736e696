package handoff

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"errors"
	"fmt"
	"strings"
	"time"
)

// Prefix starts every token.
const Prefix = "pos1."

// MaxTokenBytes is the length of the longest token.
const MaxTokenBytes = 4096

// ClockSkew is how far in the future a token may have been issued.
const ClockSkew = 30 * time.Second

var encoding = base64.RawURLEncoding.Strict()

// Mint returns the token for a hop made by [Trace.Next]. It is valid from now
// until now+lifetime, rounded up to a second.
func (s *Secrets) Mint(hop Trace, now time.Time, lifetime time.Duration) (string, error) {
	switch {
	case s == nil || len(s.keys) == 0:
		return "", errors.New("there is no handoff secret to sign with")
	case hop.card == "":
		return "", errors.New("only a hop to a card can be minted: call Next first")
	case lifetime <= 0:
		return "", errors.New("a token's lifetime must be positive")
	}
	body, err := writePayload(hop, now, now.Add(lifetime+time.Second-1))
	if err != nil {
		return "", fmt.Errorf("cannot write the handoff token: %w", err)
	}
	mac := s.keys[0].sum(body)
	token := encoding.AppendEncode(append(make([]byte, 0, 1024), Prefix...), body)
	token = encoding.AppendEncode(append(token, '.'), mac[:])
	if len(token) > MaxTokenBytes {
		return "", fmt.Errorf("the handoff token would be longer than the limit of %d bytes: use shorter card names", MaxTokenBytes)
	}
	return string(token), nil
}

// Verify returns the trace that a token carries. Any error is an [*Error] with
// [CodeInvalid]: refuse the request, and do not start a new trace for it.
// Nothing is parsed until the signature has been checked.
func (s *Secrets) Verify(token string, now time.Time) (Trace, error) {
	if len(token) > MaxTokenBytes {
		return Trace{}, invalid(fmt.Sprintf("is longer than the limit of %d bytes", MaxTokenBytes))
	}
	rest, prefixed := strings.CutPrefix(token, Prefix)
	first, second, _ := strings.Cut(rest, ".")
	body, bodyOK := decode(make([]byte, 0, encoding.DecodedLen(len(first))), first)
	mac, macOK := decode(make([]byte, 0, sha256.Size), second)
	if !prefixed || !bodyOK || !macOK || len(mac) != sha256.Size {
		return Trace{}, invalid("is not of the form pos1.<payload>.<hmac>")
	}
	if s != nil {
		for _, key := range s.keys {
			if sum := key.sum(body); hmac.Equal(sum[:], mac) {
				return readPayload(body, now)
			}
		}
	}
	return Trace{}, invalid("was altered, or was signed with another secret")
}

// decode accepts one spelling only. The length check finds the line breaks
// that even a strict decoder skips.
func decode(buffer []byte, text string) ([]byte, bool) {
	data, err := encoding.AppendDecode(buffer, []byte(text))
	return data, err == nil && encoding.EncodedLen(len(data)) == len(text)
}
