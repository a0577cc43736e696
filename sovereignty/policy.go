package sovereignty

import (
	"bytes"
	"fmt"
	"slices"
	"strings"

	"github.com/sovereignty-go/protocol/schemas"
)

// Origin says who supplied a packet's metadata. The consumer knows it from how
// the packet arrived; nothing in the packet can set it.
type Origin string

// The origins. Only the last two can be trusted by a policy.
const (
	OriginCaller    Origin = "caller"
	OriginLocalLane Origin = "local_lane"
	OriginAuthority Origin = "authority"
	OriginVerifier  Origin = "verifier"
)

// Policy is what a consumer demands of a packet. A [Validator] applies it.
type Policy struct {
	PolicyID                    string          `json:"policy_id"`
	TrustedVerifierIDs          []string        `json:"trusted_verifier_ids"`
	MaxExposure                 Class           `json:"max_cloud_exposure_classification"`
	RequireMeasured             bool            `json:"require_measured_exposure_for_privacy_claims"`
	TrustedMetadataOrigins      []Origin        `json:"trusted_metadata_origins"`
	ForbiddenClientMetadataKeys []string        `json:"forbidden_client_metadata_keys"`
	ForbiddenSideEffectTypes    []string        `json:"forbidden_side_effect_types"`
	RiskFloorByEffectType       map[string]Risk `json:"risk_floor_by_effect_type"`
}

var alwaysForbidden = []string{"policy_tags", "budget_tags", "authority_tags", "trust_tags"}

func (p *Policy) checkPacket(packet schemas.Value, origin Origin, vs *schemas.Violations) {
	if origin != OriginAuthority && origin != OriginVerifier || !slices.Contains(p.TrustedMetadataOrigins, origin) {
		metadata := packet.Get("model_metadata")
		for v := range metadata.Walk() {
			if name := v.Name(); v != metadata && (listed(alwaysForbidden, name) || listed(p.ForbiddenClientMetadataKeys, name)) {
				vs.Add(v, CodeForbiddenMetadata, "may be supplied only by an origin that the policy trusts")
			}
		}
	}
	p.checkExposure(packet.Get("exposure"), vs)
	for proposal := range packet.Get("side_effects").Children() {
		p.checkProposal(proposal, vs)
	}
}

func (p *Policy) checkExposure(exposure schemas.Value, vs *schemas.Violations) {
	checkClaim(exposure, p.MaxExposure, p.RequireMeasured, "policy", vs)
	evidence := exposure.Get("evidence")
	if !exposure.Get("trust_model").Is(string(Measured)) || !evidence.Exists() {
		return
	}
	switch id := evidence.Get("verifier_id"); {
	case !id.Exists():
		vs.Add(evidence, CodeUntrustedVerifier, "must have a verifier_id that the policy trusts")
	case id.Str() == "" || !slices.Contains(p.TrustedVerifierIDs, id.Str()):
		vs.Add(id, CodeUntrustedVerifier, "is not among the policy's trusted verifiers")
	}
}

func (p *Policy) checkProposal(proposal schemas.Value, vs *schemas.Violations) {
	effect, risk := proposal.Get("effect_type"), proposal.Get("risk")
	if listed(p.ForbiddenSideEffectTypes, effect.Text()) {
		vs.Add(effect, CodeForbiddenEffect, "is forbidden by the policy")
	}
	floor := RiskLow
	for name, least := range p.RiskFloorByEffectType {
		if least.rank() < 0 { // a policy built in Go may not have been validated
			least = RiskHigh
		}
		if sameName(name, effect.Text()) && least.rank() > floor.rank() {
			floor = least
		}
	}
	if rank := Risk(risk.Str()).rank(); rank >= 0 && rank < floor.rank() {
		vs.Add(risk, CodeRiskBelowFloor, fmt.Sprintf("must be at least %s for this type of effect under the policy", floor))
	}
}

func listed(names []string, name []byte) bool {
	return slices.ContainsFunc(names, func(one string) bool { return sameName(one, name) })
}

// sameName ignores case and surrounding space, so "Deploy " is no way round "deploy".
func sameName(a string, b []byte) bool {
	return strings.EqualFold(strings.TrimSpace(a), string(bytes.TrimSpace(b)))
}
