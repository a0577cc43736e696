package mandate

import (
	"cmp"
	"crypto"
	"crypto/ed25519"
	"crypto/rand"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/sovereignty-go/protocol/internal/jws"
)

// How long a link lasts if its terms do not say.
const (
	DefaultGrantTTL     = time.Hour
	DefaultAttenuateTTL = 10 * time.Minute
)

// Terms describe a new link.
type Terms struct {
	// To is the key of the holder, who may call and perhaps delegate.
	To    ed25519.PublicKey
	Scope Scope
	// Audience names the one gate that may honour the link. A child has its parent's.
	Audience string
	// Subject, if set, is the only caller for whom the holder may call.
	Subject string
	// NotBefore, if set, is when the link starts.
	NotBefore time.Time
	// TTL is how long it lasts from its start. A child never outlasts its parent.
	TTL time.Duration
	// Limits bounds the mandate. A child has its parent's.
	Limits Limits
}

type linkClaims struct {
	Nonce     string `json:"jti"`
	Audience  string `json:"aud"`
	IssuedAt  int64  `json:"iat"`
	NotBefore int64  `json:"nbf,omitzero"`
	Expires   int64  `json:"exp"`
	Holder    struct {
		JWK jws.JWK `json:"jwk"`
	} `json:"cnf"`
	Parent  ID     `json:"par_hash,omitzero"`
	Subject string `json:"sub,omitzero"`
	Scope   Scope  `json:"scope"`
}

// Grant signs the first link of a mandate.
func Grant(issuer crypto.Signer, terms Terms) (*Mandate, error) {
	if terms.Audience == "" {
		return nil, errors.New("a mandate needs an audience: the name of its gate")
	}
	claims, err := terms.claims(DefaultGrantTTL)
	if err = cmp.Or(err, terms.Scope.checkSense(Scope{}, []ed25519.PublicKey{terms.To})); err != nil {
		return nil, err
	}
	return (&Mandate{limits: terms.Limits}).add(issuer, claims)
}

// Attenuate returns the mandate with one more link, signed by its holder. The
// parent's budgets and approvals still apply, so the scope need not repeat
// them. A rule that is wider than the parent's would gain nothing, and is refused.
func (m *Mandate) Attenuate(holder crypto.Signer, terms Terms) (*Mandate, error) {
	parent := m.last()
	claims, err := terms.claims(DefaultAttenuateTTL)
	switch err = cmp.Or(m.checkHolder(holder), err); {
	case err != nil:
	case len(m.links) >= m.limits.links():
		err = fmt.Errorf("the mandate already has the limit of %d links", m.limits.links())
	case m.spare() < 1:
		err = errors.New(`the mandate may not be delegated further: its "delegations" are used up`)
	case terms.Scope.delegations >= m.spare():
		err = fmt.Errorf("delegations is wider than the parent mandate, which leaves at most %d", m.spare()-1)
	case terms.Audience != "" && terms.Audience != parent.Audience:
		err = errors.New("a child link is for the same gate as its parent")
	case terms.Subject != "" && m.Subject() != "" && terms.Subject != m.Subject():
		err = errors.New("the parent mandate is for another caller")
	case m.Expires().Unix() <= max(claims.IssuedAt, claims.NotBefore):
		err = fmt.Errorf("the parent mandate ends at %s, before this link would start", stamp(m.Expires()))
	default:
		err = cmp.Or(terms.Scope.checkNarrower(parent.Scope), terms.Scope.checkSense(parent.Scope, append(m.holders(), terms.To)))
	}
	if err != nil {
		return nil, err
	}
	claims.Audience, claims.Parent, claims.Expires = parent.Audience, parent.ID, min(claims.Expires, m.Expires().Unix())
	return m.add(holder, claims)
}

func (t Terms) claims(defaultTTL time.Duration) (claims linkClaims, err error) {
	if !t.Scope.source.Exists() {
		return claims, errEmptyScope
	}
	if err := jws.CheckKey(t.To); err != nil {
		return claims, fmt.Errorf("the holder's key: %w", err)
	}
	start := time.Now()
	claims = linkClaims{Nonce: rand.Text(), Audience: t.Audience, IssuedAt: start.Unix(), Subject: t.Subject, Scope: t.Scope}
	claims.Holder.JWK = jws.NewJWK(t.To)
	if t.NotBefore.After(start) {
		start, claims.NotBefore = t.NotBefore, t.NotBefore.Unix()
	}
	claims.Expires, err = expiry(start, cmp.Or(t.TTL, defaultTTL))
	return claims, err
}

// add reads back what it signs, so that it returns nothing that a gate could not read.
func (m *Mandate) add(key crypto.Signer, claims linkClaims) (*Mandate, error) {
	link, err := sign(key, SchemaLink, claims)
	if err != nil {
		return nil, err
	}
	return m.limits.Parse(strings.TrimPrefix(m.text+separator+link, separator))
}

func (m *Mandate) checkHolder(signer crypto.Signer) error {
	key, err := jws.PublicKey(signer)
	if err == nil && !key.Equal(m.last().Holder) {
		return fmt.Errorf("this key does not hold the mandate; its holder is %s", formatKey(m.last().Holder))
	}
	return err
}
