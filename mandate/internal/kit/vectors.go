package kit

import (
	"testing"

	"github.com/sovereignty-go/protocol/internal/vectors"
	"github.com/sovereignty-go/protocol/mandate"
)

// Vector is one case of spec/vectors/mandate.json: a scope, a scope with
// arguments, or steps.
type Vector struct {
	Name, Level, Rule      string
	Scope, Target, Payload string
	Reason                 mandate.Reason
	Root, Aud              string
	Steps                  []Step
}

// Step is a call, a settlement or a revocation.
type Step struct {
	At         int64           `json:"at"`
	Call       string          `json:"call,omitzero"`
	Approvals  []string        `json:"approvals,omitzero"`
	Reason     mandate.Reason  `json:"reason,omitzero"`
	Settle     mandate.ID      `json:"settle,omitzero"`
	Outcome    mandate.Outcome `json:"outcome,omitzero"`
	Mandate    string          `json:"mandate,omitzero"`
	Revocation string          `json:"revocation,omitzero"`
	OK         bool            `json:"ok,omitzero"`
}

// Vectors loads them all.
func Vectors(t testing.TB) []Vector { return vectors.Load[Vector](t, "mandate.json") }
