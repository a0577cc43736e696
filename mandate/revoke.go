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

type revocationClaims struct {
	Link ID `json:"link_id"`
}

var errRevoker = errors.New("a link can be revoked only by its holder, its signer or the signer of a link above it")

// Revocation signs the end of the mandate's last link, and of everything
// delegated from it. It takes effect when [Gate.Revoke] or [Revoke] records it.
func (m *Mandate) Revocation(revoker crypto.Signer) (string, error) {
	key, err := jws.PublicKey(revoker)
	if err != nil {
		return "", err
	}
	if !hasKey(m.holders(), key) && !m.SignedBy(key) {
		return "", errRevoker
	}
	return sign(revoker, SchemaRevocation, revocationClaims{m.last().ID})
}

// Revoke records, for good, a revocation of one of the mandate's links. A
// mandate does not hold its issuer's public key, so give that too if the issuer
// signed the revocation. Use [Gate.Revoke] for revocations that strangers send.
func Revoke(ctx context.Context, ledger Ledger, m *Mandate, revocation string, issuer ed25519.PublicKey) error {
	if len(revocation) > maxNoteBytes {
		return fmt.Errorf("the revocation is larger than the limit of %d bytes", maxNoteBytes)
	}
	token, err := split(revocation, SchemaRevocation)
	if err != nil {
		return fmt.Errorf("the revocation: %w", err)
	}
	claims, vs := read(token.Payload, SchemaRevocation)
	if vs != nil {
		return fmt.Errorf("the revocation: %w", vs)
	}
	link := idOf(claims.Get("link_id"))
	at := slices.Index(m.ids, link)
	if at < 0 {
		return errors.New("the revocation is for a link that is not in this mandate")
	}
	// A link's id covers its signer's id and its parent's, so nobody can put
	// another's link under a chain of their own.
	entitled := m.holders()[:at+1]
	if m.SignedBy(issuer) {
		entitled = append(entitled, issuer)
	}
	if !slices.ContainsFunc(entitled, func(key ed25519.PublicKey) bool { return token.Verify(key) == nil }) {
		return errRevoker
	}
	return ledger.Update(ctx, func(tx Tx) error { return tx.PutRevocation(link, revocation) })
}
