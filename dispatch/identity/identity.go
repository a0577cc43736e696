// Package identity says who is calling a switchboard: the holder of an API key,
// or the user of this process.
//
// Start with [Key] for a server, or [Local] for standard input and the command
// line. The tailnet package below identifies the nodes of a Tailscale network.
package identity

import (
	"errors"
	"fmt"
	"net"
	"net/http"
	"os"
	"os/user"
	"strconv"

	"github.com/sovereignty-go/protocol/dispatch"
)

// KeyHeader is the header that carries an API key.
const KeyHeader = "X-API-Key"

// Key returns an Identifier that names a caller key:NAME by its API key. It asks
// keys on every request, so a revoked key stops at once. It accepts a key only
// over TLS or loopback.
func Key(keys dispatch.KeyFinder) dispatch.Identifier { return byKey{keys} }

type byKey struct{ keys dispatch.KeyFinder }

func (k byKey) Identify(r *http.Request) (dispatch.Caller, error) {
	presented := r.Header.Values(KeyHeader)
	local, _ := r.Context().Value(http.LocalAddrContextKey).(*net.TCPAddr)
	switch {
	case r.TLS == nil && (local == nil || !local.IP.IsLoopback()):
		return dispatch.Caller{}, fmt.Errorf("%w: an API key is accepted only over TLS or on loopback", dispatch.ErrUnknownCaller)
	case len(presented) != 1 || presented[0] == "":
		return dispatch.Caller{}, fmt.Errorf("%w: send one %s header", dispatch.ErrUnknownCaller, KeyHeader)
	}
	name, err := k.keys.KeyName(r.Context(), dispatch.HashKey(presented[0]))
	switch {
	case errors.Is(err, dispatch.ErrUnknownCaller), err == nil && name == "":
		return dispatch.Caller{}, fmt.Errorf("%w: the API key is unknown or revoked", dispatch.ErrUnknownCaller)
	case err != nil: // its text is not for a stranger
		return dispatch.Caller{}, fmt.Errorf("%w: the API key cannot be checked", dispatch.ErrUnavailable)
	}
	return dispatch.Caller{ID: "key:" + name}, nil
}

// Local returns local:USER, the operating-system user that runs this process,
// or local:UID if that user has no name. It proves no more than the database's
// file permissions do: whoever can open the database can change its policy.
func Local() (dispatch.Caller, error) {
	account, err := user.Current()
	switch {
	case err == nil && account.Username != "":
		return dispatch.Caller{ID: "local:" + account.Username}, nil
	case os.Getuid() >= 0:
		return dispatch.Caller{ID: "local:" + strconv.Itoa(os.Getuid())}, nil
	}
	return dispatch.Caller{}, fmt.Errorf("%w: the system does not say who runs this process", dispatch.ErrUnknownCaller)
}
