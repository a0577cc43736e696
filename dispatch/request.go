package dispatch

import (
	"cmp"

	"github.com/sovereignty-go/protocol/dispatch/handoff"
	"github.com/sovereignty-go/protocol/schemas"
)

// auto, as a target, asks for routing by skill.
const auto = "auto"

// Request is work for an agent. [RequestSchema] describes each member.
type Request struct {
	Target         string             `json:"target,omitempty"`
	Payload        string             `json:"payload"`
	Skill          string             `json:"skill,omitempty"`
	Intent         string             `json:"intent,omitempty"`
	Provenance     handoff.Provenance `json:"provenance,omitempty"`
	MaxCapability  handoff.Capability `json:"max_capability,omitempty"`
	IdempotencyKey string             `json:"idempotency_key,omitempty"`
	DryRun         bool               `json:"dry_run,omitzero"`

	act *act // set for an action, whose Target is its tool
}

func (r *Request) bySkill() bool { return r.act == nil && (r.Target == "" || r.Target == auto) }

// RoutingSkill returns the skill that chooses the agent, or "" if the request names one.
func (r *Request) RoutingSkill() string {
	if r.bySkill() {
		return r.Skill
	}
	return ""
}

// ParseRequest reads a request of at most [MaxBytes]. An unknown member is
// refused, since it may be a misspelt restriction. Any error is [schemas.Violations].
func ParseRequest(data []byte) (Request, error) {
	doc, err := readDocument(RequestSchema, data, MaxBytes)
	if err != nil {
		return Request{}, err
	}
	text := func(name string) string { return doc.Get(name).Str() }
	r := Request{
		Target: text("target"), Payload: text("payload"), Skill: cmp.Or(text("skill"), text("capability")), Intent: text("intent"),
		Provenance: handoff.Provenance(text("provenance")), MaxCapability: handoff.Capability(text("max_capability")),
		IdempotencyKey: text("idempotency_key"), DryRun: isSet(doc.Get("dry_run")),
	}
	if r.bySkill() && r.Skill == "" {
		var vs schemas.Violations
		vs.Add(doc, schemas.CodeMissingMember, "must name a target or a skill")
		return Request{}, vs
	}
	return r, nil
}

// Origin is what an interface knows about a request, apart from its body.
type Origin struct {
	Caller Caller
	Token  string // the pos1 token that came with it, if any
	// Progress, if set, hears from the agent while it works. It must not block.
	Progress func(message string)
}

func readDocument(name schemas.Name, data []byte, maxBytes int) (schemas.Value, error) {
	doc, vs := schemas.Read(data, schemas.Limits{MaxBytes: maxBytes})
	if vs == nil {
		vs = schemas.Check(name, doc)
	}
	return doc, vs.Err()
}

// isSet reads a flag that is written as true or as 1.
func isSet(v schemas.Value) bool { return string(v.Raw()) == "true" || v.Float() == 1 }
