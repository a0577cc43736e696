package mandate

import (
	"crypto/ed25519"
	"slices"
	"strings"
	"sync"

	"github.com/sovereignty-go/protocol/internal/jws"
	"github.com/sovereignty-go/protocol/schemas"
)

// maxCached bounds the text of the chains that a reader remembers.
const maxCached = 8 << 20

// A trust holds keys by their thumbprints.
type trust map[string]ed25519.PublicKey

// A reader verifies chains and calls. It checks each signature before it reads
// what was signed. With no roots it skips the first, and remembers nothing.
type reader struct {
	limits Limits
	roots  trust

	mu     sync.RWMutex
	chains map[string]*Mandate // verified, by their text
	cached int
}

func (r *reader) call(text string) (*Call, *Refusal) {
	end := strings.LastIndex(text, separator)
	if end < 0 {
		return nil, refuse(Malformed, 0, "a signed call is a mandate, ~ and the call")
	}
	m, refusal := r.chain(text[:end])
	if refusal != nil {
		return nil, refusal
	}
	return m.readCall(text, true)
}

// chain reads the parent first, so a new child of a known parent costs one link.
func (r *reader) chain(text string) (m *Mandate, refusal *Refusal) {
	if text == "" {
		return nil, refuse(Malformed, 0, "the mandate is empty")
	}
	if len(text) > r.limits.chainBytes() {
		return nil, refuse(Malformed, 0, "the mandate is larger than the limit of %d bytes", r.limits.chainBytes())
	}
	r.mu.RLock()
	m = r.chains[text]
	r.mu.RUnlock()
	if m != nil {
		return m, nil
	}
	if strings.Count(text, separator) >= r.limits.links() {
		return nil, refuse(TooDeep, 0, "the mandate has more than the limit of %d links", r.limits.links())
	}
	parent, end := new(Mandate), strings.LastIndex(text, separator)
	if end >= 0 {
		if parent, refusal = r.chain(text[:end]); refusal != nil {
			return nil, refusal
		}
	}
	text = strings.Clone(text) // or the cache would keep a whole call alive
	if m, refusal = r.extend(parent, text, text[end+1:]); refusal == nil && r.roots != nil {
		r.remember(m)
	}
	return m, refusal
}

// extend reads the link that ends text. The parent of a root has no links.
func (r *reader) extend(parent *Mandate, text, compact string) (*Mandate, *Refusal) {
	n := len(parent.links) + 1
	token, err := split(compact, SchemaLink)
	if err != nil {
		return nil, refuse(Malformed, n, "%v", err)
	}
	root, signer, parentID := token, r.roots[token.KeyID], ID{}
	if n > 1 {
		root, signer, parentID = parent.root, parent.last().Holder, parent.last().ID
	}
	switch {
	case signer == nil && r.roots != nil:
		return nil, refuse(UntrustedRoot, n, "its signer is not one of the gate's roots")
	case signer != nil && token.Verify(signer) != nil:
		return nil, parent.unsigned(n, "it was altered, or signed with the wrong key")
	}
	// At a gate, each holder's key goes on to verify the next link or the call.
	checkKey := jws.CheckKey
	if r.roots != nil {
		checkKey = jws.CheckNotWeak
	}
	link, vs := readLink(token, compact, checkKey)
	if vs != nil {
		return nil, refuse(Malformed, n, "%v", vs)
	}
	if link.parent != parentID {
		return nil, refuse(BadSignature, n, "it was signed for another chain")
	}
	return &Mandate{text, append(slices.Clip(parent.links), link), append(slices.Clip(parent.ids), link.ID), root, r.limits}, nil
}

// unsigned refuses what the last holder's key did not verify. The cause may be that key.
func (m *Mandate) unsigned(link int, message string) *Refusal {
	if len(m.links) > 0 {
		if err := jws.CheckKey(m.last().Holder); err != nil {
			return refuse(Malformed, len(m.links), "cnf/jwk/x is refused: %v", err)
		}
	}
	return refuse(BadSignature, link, "%s", message)
}

func readLink(token jws.Token, text string, checkKey func(ed25519.PublicKey) error) (Link, schemas.Violations) {
	claims, vs := read(token.Payload, SchemaLink)
	if vs != nil {
		return Link{}, vs
	}
	link := Link{
		ID: token.ID(), Signer: token.KeyID, parent: idOf(claims.Get("par_hash")), text: text,
		Audience: claims.Get("aud").Str(), Subject: claims.Get("sub").Str(),
		IssuedAt: instant(claims.Get("iat"), &vs), NotBefore: instant(claims.Get("nbf"), &vs), Expires: instant(claims.Get("exp"), &vs),
		Scope: compileScope(claims.Get("scope"), &vs),
	}
	x := claims.Get("cnf").Get("jwk").Get("x")
	var err error
	if link.Holder, err = jws.Decode(x.Str()); err == nil {
		err = checkKey(link.Holder)
	}
	if err != nil {
		vs.Add(x, schemas.CodeInvalidValue, "is refused: "+err.Error())
	}
	return link, vs
}

// remember makes room by dropping chains in map order, which is random.
func (r *reader) remember(m *Mandate) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.chains[m.text] != nil {
		return
	}
	for r.cached += len(m.text); r.cached > maxCached && len(r.chains) > 0; {
		for text := range r.chains {
			r.cached -= len(text)
			delete(r.chains, text)
			break
		}
	}
	r.chains[m.text] = m
}
