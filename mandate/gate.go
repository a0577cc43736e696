package mandate

import (
	"context"
	"crypto"
	"crypto/ed25519"
	"errors"
	"fmt"
	"slices"

	"github.com/sovereignty-go/protocol/internal/jws"
)

// Config describes a gate. All but Limits is required.
type Config struct {
	// Audience is the gate's name. Gates with the same name must share a
	// ledger, or each would allow a whole budget.
	Audience string
	// Roots are the keys of those who may grant.
	Roots  []ed25519.PublicKey
	Ledger Ledger
	// Key signs the receipts.
	Key    crypto.Signer
	Limits Limits
}

// Gate decides whether calls may be carried out. It is safe for concurrent use.
type Gate struct {
	config Config
	reader reader
}

// NewGate returns a gate.
func NewGate(config Config) (*Gate, error) {
	if config.Audience == "" || len(config.Roots) == 0 || config.Ledger == nil {
		return nil, errors.New("a gate needs an audience, at least one root key and a ledger")
	}
	if _, err := jws.PublicKey(config.Key); err != nil {
		return nil, fmt.Errorf("the gate's key: %w", err)
	}
	g := &Gate{config: config, reader: reader{limits: config.Limits, roots: make(trust), chains: make(map[string]*Mandate)}}
	for i, root := range config.Roots {
		if err := jws.CheckKey(root); err != nil {
			return nil, fmt.Errorf("root %d: %w", i+1, err)
		}
		g.reader.roots[jws.Thumbprint(root)] = slices.Clone(root)
	}
	return g, nil
}

// Authorize decides a signed call. If it allows the call, every budget has been
// charged, durably, and the call will never be allowed again. Act on
// [Decision.Proposal], and then call [Gate.Settle].
func (g *Gate) Authorize(ctx context.Context, call string, approvals ...string) Decision {
	request := g.Verify(call, approvals...)
	if !request.recorded() {
		return request.decision(request.refusal)
	}
	var decision Decision
	if err := g.config.Ledger.Update(ctx, func(tx Tx) (err error) {
		decision, err = request.Decide(tx)
		return err
	}); err != nil {
		return request.Unavailable(err)
	}
	return decision
}

// Verify does the part of Authorize that needs no ledger and no clock. It is
// for a dry run, and for deciding inside a transaction of the caller's own.
func (g *Gate) Verify(call string, approvals ...string) *Request {
	r := &Request{key: g.config.Key}
	if r.call, r.refusal = g.reader.call(call); r.refusal != nil {
		return r
	}
	if len(approvals) > maxApprovals {
		r.refusal = refuse(Malformed, 0, "there are more than the limit of %d approvals", maxApprovals)
	} else if r.refusal = r.examine(g.config.Audience); r.refusal == nil {
		r.approvals, r.ignored = r.call.readApprovals(r.needs, approvals)
	}
	return r
}

// Settle records how an allowed call ended, and returns the receipt; see [Settle].
func (g *Gate) Settle(ctx context.Context, call ID, outcome Outcome) (receipt string, err error) {
	if err := g.config.Ledger.Update(ctx, func(tx Tx) (err error) {
		receipt, err = Settle(tx, g.config.Key, call, outcome)
		return err
	}); err != nil {
		return "", err
	}
	return receipt, nil
}

// Revoke records a revocation of one of the links of a mandate from a root
// that the gate trusts; see [Revoke].
func (g *Gate) Revoke(ctx context.Context, m *Mandate, revocation string) error {
	root := g.reader.roots[m.root.KeyID]
	if !m.SignedBy(root) {
		return refuse(UntrustedRoot, 1, "its signer is not one of the gate's roots")
	}
	return Revoke(ctx, g.config.Ledger, m, revocation, root)
}
