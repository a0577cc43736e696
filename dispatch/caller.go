package dispatch

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"errors"
	"net/http"
	"slices"
)

// Caller is who a connection proved to be. The zero Caller is nobody.
type Caller struct {
	// ID is node:NAME, key:NAME, local:USER or agent:CARD. Idempotency keys and
	// rate limits belong to it.
	ID string
	// Groups are the other names that a rule can match it by: a node's tag:T
	// names, or else its user:LOGIN.
	Groups []string
}

// Is reports whether name is the caller's ID or one of its groups.
func (c Caller) Is(name string) bool {
	return name != "" && (c.ID == name || slices.Contains(c.Groups, name))
}

// An Identifier says who sent a request. It believes the connection or a
// credential, and nothing that the sender merely states.
type Identifier interface {
	// Identify returns an error if the sender is not known. The sender may be
	// shown its text. One that wraps [ErrUnavailable] is not the sender's fault.
	Identify(r *http.Request) (Caller, error)
}

var (
	// ErrUnknownCaller is the error for a sender who could not be identified.
	ErrUnknownCaller = errors.New("the caller is not known")
	// ErrUnavailable is the error for a store that cannot be read or written.
	ErrUnavailable = errors.New("the store is unavailable")
)

// KeyHash is all that is stored of an API key.
type KeyHash [sha256.Size]byte

// NewKey returns a random API key.
func NewKey() string { return "sbd_" + rand.Text() + rand.Text() }

// HashKey returns the hash under which a key is stored. A key is random, so the
// hash needs no salt and need not be slow.
func HashKey(key string) KeyHash { return sha256.Sum256([]byte(key)) }

// A KeyFinder knows which API keys are in force.
type KeyFinder interface {
	// KeyName returns a key's name, without "key:". For a key that is unknown or
	// revoked, the error is [ErrUnknownCaller].
	KeyName(ctx context.Context, hash KeyHash) (string, error)
}
