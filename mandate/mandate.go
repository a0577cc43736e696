package mandate

import (
	"cmp"
	"crypto/ed25519"
	"slices"
	"time"

	"github.com/sovereignty-go/protocol/internal/jws"
)

const separator = "~"

// Limits bounds what is read. A zero field means the default.
type Limits struct {
	MaxLinks      int // 8
	MaxChainBytes int // 64 KiB
	MaxCallBytes  int // 8 MiB, encoded, without the chain
	// MaxChecks bounds the work of applying a chain's scopes to one call. A
	// check is one member, element or value looked at, or 16 bytes of one read.
	MaxChecks int // 1,000,000
}

func (l Limits) links() int      { return cmp.Or(l.MaxLinks, 8) }
func (l Limits) chainBytes() int { return cmp.Or(l.MaxChainBytes, 64<<10) }
func (l Limits) callBytes() int  { return cmp.Or(l.MaxCallBytes, 8<<20) }
func (l Limits) checks() int     { return cmp.Or(l.MaxChecks, 1_000_000) }

// Link is one grant in a chain.
type Link struct {
	ID        ID
	Signer    string // the RFC 7638 thumbprint of the key that signed it
	Holder    ed25519.PublicKey
	Audience  string
	Subject   string // the only caller that it is for, or ""
	IssuedAt  time.Time
	NotBefore time.Time // zero if it starts when it is issued
	Expires   time.Time
	Scope     Scope

	parent ID
	text   string
}

// Mandate is a chain of links, each signed by the holder of the one before. It
// grants nothing until a [Gate] that trusts its root has allowed a call. It
// never changes, so it is safe for concurrent use.
type Mandate struct {
	text   string
	links  []Link
	ids    []ID
	root   jws.Token
	limits Limits
}

// Parse reads a mandate under the default limits; see [Limits.Parse].
func Parse(text string) (*Mandate, error) { return Limits{}.Parse(text) }

// Parse reads a mandate, and verifies every signature but the root's, which
// [Mandate.SignedBy] checks. Any error is a [*Refusal].
func (l Limits) Parse(text string) (*Mandate, error) {
	m, refusal := (&reader{limits: l}).chain(text)
	return m, refusal.orNil()
}

// String returns the mandate as it is stored and sent: its links, joined by "~".
func (m *Mandate) String() string { return m.text }

// Links returns a copy of the links, root first.
func (m *Mandate) Links() []Link {
	links := slices.Clone(m.links)
	for i := range links {
		links[i].Holder = slices.Clone(links[i].Holder)
	}
	return links
}

// Last returns the last link, whose holder may call.
func (m *Mandate) Last() Link { return m.Links()[len(m.links)-1] }

func (m *Mandate) last() *Link { return &m.links[len(m.links)-1] }

// SignedBy reports whether this key signed the root link.
func (m *Mandate) SignedBy(root ed25519.PublicKey) bool {
	return jws.CheckKey(root) == nil && m.root.Verify(root) == nil
}

// Expires returns when the first of the links ends.
func (m *Mandate) Expires() time.Time {
	return slices.MinFunc(m.links, func(a, b Link) int { return a.Expires.Compare(b.Expires) }).Expires
}

// Subject returns the only caller that the mandate is for, or "".
func (m *Mandate) Subject() (subject string) {
	for i := range m.links {
		subject = cmp.Or(subject, m.links[i].Subject)
	}
	return subject
}

func (m *Mandate) holders() []ed25519.PublicKey {
	keys := make([]ed25519.PublicKey, len(m.links))
	for i := range m.links {
		keys[i] = m.links[i].Holder
	}
	return keys
}

// spare returns how many more links may follow the last.
func (m *Mandate) spare() int {
	spare := m.limits.links() - len(m.links)
	for i := range m.links {
		spare = min(spare, m.links[i].Scope.delegations-(len(m.links)-1-i))
	}
	return spare
}
