package handoff

import "strings"

// Provenance says whether work may hold text from an untrusted source.
type Provenance string

// The provenances.
const (
	Trusted Provenance = "trusted"
	Tainted Provenance = "tainted"
)

// Narrow returns [Trusted] if both values are trusted or absent. Any other
// value, a misspelt one too, gives [Tainted].
func (p Provenance) Narrow(other Provenance) Provenance {
	if widest(p, Trusted) && widest(other, Trusted) {
		return Trusted
	}
	return Tainted
}

// Capability bounds the tools that an agent may use.
type Capability string

// The capabilities.
const (
	Compute Capability = "compute" // read, search, fetch and think
	Full    Capability = "full"
)

// Narrow returns [Full] if both bounds are full or absent. Any other value, a
// misspelt one too, gives [Compute]. An absent bound limits nothing, so give a
// card its default before narrowing by it.
func (c Capability) Narrow(other Capability) Capability {
	if widest(c, Full) && widest(other, Full) {
		return Full
	}
	return Compute
}

// Allows reports whether work under this bound may use a tool of this kind, as
// the Agent Client Protocol names kinds. Only [Full] allows a kind that is
// missing or unknown. Tainted work is held to [Compute], and loses "fetch".
func (c Capability) Allows(kind string, provenance Provenance) bool {
	trusted := widest(provenance, Trusted)
	switch kind {
	case "read", "search", "think":
		return true
	case "fetch":
		return trusted
	}
	return trusted && c == Full
}

// widest forgives case and surrounding space, but no look-alike letter: equal
// lengths leave only ASCII to fold.
func widest[T ~string](value, wide T) bool {
	if value == "" || value == wide {
		return true
	}
	text := strings.TrimSpace(string(value))
	return len(text) == len(wide) && strings.EqualFold(text, string(wide))
}
