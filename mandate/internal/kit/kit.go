// Package kit holds what the tests of mandates share.
package kit

import (
	"context"
	"crypto/ed25519"
	"crypto/sha256"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/sovereignty-go/protocol/mandate"
)

// AnyAct is the rules of a scope that allows every call that [Call] makes.
const AnyAct = `"allow":[{"effect_type":"act","tool":"act","open":true}]`

// Key returns the key whose seed is the SHA-256 of a name.
func Key(name string) ed25519.PrivateKey {
	seed := sha256.Sum256([]byte(name))
	return ed25519.NewKeyFromSeed(seed[:])
}

// Public returns the public half of [Key].
func Public(name string) ed25519.PublicKey { return Key(name).Public().(ed25519.PublicKey) }

// Terms returns terms for the gate that [Gate] makes.
func Terms(t require.TestingT, to, scope string) mandate.Terms {
	parsed, err := mandate.ParseScope([]byte(scope))
	require.NoError(t, err)
	return mandate.Terms{To: Public(to), Audience: "gate", Scope: parsed, TTL: time.Hour}
}

// Grant returns a mandate from "root".
func Grant(t require.TestingT, to, scope string) *mandate.Mandate {
	m, err := mandate.Grant(Key("root"), Terms(t, to, scope))
	require.NoError(t, err)
	return m
}

// Child adds a link.
func Child(t require.TestingT, m *mandate.Mandate, by, to, scope string) *mandate.Mandate {
	child, err := m.Attenuate(Key(by), Terms(t, to, scope))
	require.NoError(t, err)
	return child
}

// Call signs a call of the tool "act".
func Call(t require.TestingT, m *mandate.Mandate, by, payload string) *mandate.Call {
	call, err := m.Call(Key(by), mandate.ToolCall("act", []byte(payload)), mandate.CallOptions{})
	require.NoError(t, err)
	return call
}

// Gate returns a gate that trusts "root", and signs as "gate".
func Gate(t require.TestingT, ledger mandate.Ledger) *mandate.Gate {
	gate, err := mandate.NewGate(mandate.Config{Audience: "gate", Roots: []ed25519.PublicKey{Public("root")}, Ledger: ledger, Key: Key("gate")})
	require.NoError(t, err)
	return gate
}

// Audit returns the report on a ledger that must be sound.
func Audit(t require.TestingT, ledger mandate.Ledger) mandate.Report {
	report, err := mandate.Audit(context.Background(), ledger, []ed25519.PublicKey{Public("gate")})
	require.NoError(t, err)
	return report
}

// Wrapped is a ledger whose transactions are altered by Wrap.
type Wrapped struct {
	mandate.Ledger
	Wrap func(mandate.Tx) mandate.Tx
}

// Update implements [mandate.Ledger].
func (w Wrapped) Update(ctx context.Context, fn func(mandate.Tx) error) error {
	return w.Ledger.Update(ctx, func(tx mandate.Tx) error { return fn(w.Wrap(tx)) })
}

// View implements [mandate.Ledger].
func (w Wrapped) View(ctx context.Context, fn func(mandate.Tx) error) error {
	return w.Ledger.View(ctx, func(tx mandate.Tx) error { return fn(w.Wrap(tx)) })
}

type frozen struct {
	mandate.Tx
	now time.Time
}

func (f frozen) Now() time.Time { return f.now }

// At returns the ledger with a clock that the test sets.
func At(ledger mandate.Ledger, now *time.Time) mandate.Ledger {
	return Wrapped{ledger, func(tx mandate.Tx) mandate.Tx { return frozen{tx, *now} }}
}
