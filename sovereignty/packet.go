package sovereignty

import (
	"crypto/rand"
	"encoding/json"
	"slices"
	"strings"

	"github.com/sovereignty-go/protocol/internal/strictjson"
	"github.com/sovereignty-go/protocol/schemas"
)

// Packet is a review packet: what a local lane hands to the main agent. Its
// open members are raw JSON, so their numbers keep their digits.
type Packet struct {
	PacketID       string          `json:"packet_id"`
	Lane           string          `json:"lane"`
	Action         string          `json:"action"`
	LocalOutput    json.RawMessage `json:"local_output"`   // any value; nil is null
	ModelMetadata  json.RawMessage `json:"model_metadata"` // an object; nil is {}
	Exposure       Exposure        `json:"exposure"`
	SideEffects    []Proposal      `json:"side_effects"`
	ReviewRequired bool            `json:"review_required"`
}

// Risk is a proposer's own estimate of what a side effect could cost.
type Risk string

// The risks, in rising order.
const (
	RiskLow    Risk = "low"
	RiskMedium Risk = "medium"
	RiskHigh   Risk = "high"
)

func (r Risk) rank() int { return slices.Index([]Risk{RiskLow, RiskMedium, RiskHigh}, r) }

// Proposal is a side effect that a local lane suggests. It is for review only.
type Proposal struct {
	EffectID   string          `json:"effect_id"`
	EffectType string          `json:"effect_type"`
	Tool       string          `json:"tool"`
	Intent     string          `json:"intent"`
	Target     json.RawMessage `json:"target"`  // an object; nil is {}
	Payload    json.RawMessage `json:"payload"` // an object; nil is {}
	Risk       Risk            `json:"risk"`
}

func (p Packet) fields() plainPacket {
	p.ModelMetadata = orEmpty(p.ModelMetadata)
	return plainPacket(p)
}

func (p Proposal) fields() plainProposal {
	p.Target, p.Payload = orEmpty(p.Target), orEmpty(p.Payload)
	return plainProposal(p)
}

// NewPacket turns a draft into a packet that is safe to send. It removes from
// the metadata whatever redaction finds, masks credentials in known formats
// everywhere else, requires review if there is a proposal, gives the packet a
// random id if it has none, and validates the result.
func NewPacket(draft Packet) (Packet, error) {
	if draft.PacketID == "" {
		draft.PacketID = NewID("pkt")
	}
	draft.ReviewRequired = draft.ReviewRequired || len(draft.SideEffects) > 0
	document, err := encode(schemas.ReviewPacket, draft.fields())
	if err != nil {
		return Packet{}, err
	}
	result := Validator{Redact: true}.Check(schemas.ReviewPacket, document)
	if result.Violations != nil {
		return Packet{}, result.Violations
	}
	return result.Packet()
}

// NewID returns a random id, such as "run_" and 26 letters and digits for "run".
func NewID(prefix string) string { return prefix + "_" + strings.ToLower(rand.Text()) }

func packetRules(packet schemas.Value, vs *schemas.Violations) {
	checkRedacted(everything.Metadata, packet.Get("model_metadata"), vs)
	exposureRules(packet.Get("exposure"), vs)
	checkUnique(packet.Get("side_effects"), "effect_id", vs)
}

// checkUnique demands that no two items of a list have the same id.
func checkUnique(list schemas.Value, member string, vs *schemas.Violations) {
	if list.Len() < 2 {
		return
	}
	seen := make(map[string]bool)
	for item := range list.Children() {
		if id := item.Get(member); id.Kind() == strictjson.String {
			if seen[id.Str()] {
				vs.Add(id, CodeDuplicateID, "repeats an earlier "+member)
			}
			seen[id.Str()] = true
		}
	}
}
