package mandate

import (
	"crypto"
	"crypto/ed25519"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/sovereignty-go/protocol/internal/jws"
)

const (
	maxApprovals = 64
	maxNoteBytes = 1 << 10 // of an approval or a revocation
)

type approvalClaims struct {
	Call    ID    `json:"call_id"`
	Expires int64 `json:"exp"`
}

// An approval has been verified: a key that may approve the call signed it.
type approval struct {
	id      ID
	by      ed25519.PublicKey
	expires time.Time
}

// Approvers returns the keys whose approval counts towards this call. It is
// empty if the call needs none. No key that holds a link is among them.
func (c *Call) Approvers() []ed25519.PublicKey {
	var needs []need
	t := c.trial()
	for i := range c.mandate.links {
		needs = append(needs, t.needs(i+1, c.mandate.links[i].Scope)...)
	}
	return c.approvers(needs)
}

func (c *Call) approvers(needs []need) (keys []ed25519.PublicKey) {
	holders := c.mandate.holders()
	for _, rule := range needs {
		for _, key := range rule.by {
			if !hasKey(keys, key) && !hasKey(holders, key) {
				keys = append(keys, slices.Clone(key))
			}
		}
	}
	return keys
}

// CheckApprover returns why this key's approval would be of no use, or nil.
func (c *Call) CheckApprover(key ed25519.PublicKey) error {
	switch approvers := c.Approvers(); {
	case !time.Now().Before(c.Expires()):
		return fmt.Errorf("the call expired at %s", stamp(c.Expires()))
	case hasKey(c.mandate.holders(), key):
		return errors.New("this key holds a link of the mandate, so it cannot approve the call")
	case approvers == nil:
		return errors.New("the call has nobody to approve it: no approval rule applies, or all its keys hold the mandate")
	case !hasKey(approvers, key):
		return errors.New("the mandate does not name this key as an approver of the call")
	}
	return nil
}

// Approve signs one person's consent to exactly this call, for as long as the
// call lasts. Show the person [Call.Describe] first.
func (c *Call) Approve(approver crypto.Signer) (string, error) {
	key, err := jws.PublicKey(approver)
	if err == nil {
		err = c.CheckApprover(key)
	}
	if err != nil {
		return "", err
	}
	return sign(approver, SchemaApproval, approvalClaims{c.id, c.Expires().Unix()})
}

// readApprovals keeps those that count, and says why the last of the others does not.
func (c *Call) readApprovals(needs []need, tokens []string) (valid []approval, ignored string) {
	if len(tokens) == 0 {
		return nil, ""
	}
	approvers := make(trust)
	for _, key := range c.approvers(needs) {
		approvers[jws.Thumbprint(key)] = key
	}
	for i, token := range tokens {
		if a, err := c.readApproval(token, approvers); err != nil {
			ignored = fmt.Sprintf("; approval %d does not count: %v", i+1, err)
		} else {
			valid = append(valid, a)
		}
	}
	return valid, ignored
}

func (c *Call) readApproval(compact string, approvers trust) (approval, error) {
	if len(compact) > maxNoteBytes {
		return approval{}, fmt.Errorf("it is larger than the limit of %d bytes", maxNoteBytes)
	}
	token, err := split(compact, SchemaApproval)
	if err != nil {
		return approval{}, err
	}
	key, named := approvers[token.KeyID]
	if !named {
		return approval{}, errors.New("its signer is not an approver of this call, or holds a link of the mandate")
	}
	if err := token.Verify(key); err != nil {
		return approval{}, err
	}
	claims, vs := read(token.Payload, SchemaApproval)
	if vs == nil && idOf(claims.Get("call_id")) != c.id {
		return approval{}, errors.New("it is for another call")
	}
	expires := instant(claims.Get("exp"), &vs)
	return approval{token.ID(), key, expires}, vs.Err()
}

// approved returns the approvals that count at this time, or the first rule
// that they do not meet.
func (r *Request) approved(now time.Time) (counted []ID, _ *Refusal) {
	var signers []ed25519.PublicKey
	note := r.ignored
	for _, a := range r.approvals {
		if !now.Before(a.expires) {
			note = "; an approval has expired"
		} else if !hasKey(signers, a.by) {
			signers, counted = append(signers, a.by), append(counted, a.id)
		}
	}
	for _, rule := range r.needs {
		have := 0
		for _, key := range rule.by {
			if hasKey(signers, key) {
				have++
			}
		}
		if have < rule.min {
			return nil, refuse(ApprovalRequired, rule.link, "the call has %d of the %d approvals that it needs%s", have, rule.min, note)
		}
	}
	return counted, nil
}
