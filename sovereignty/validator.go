package sovereignty

import (
	"errors"

	"github.com/sovereignty-go/protocol/internal/strictjson"
	"github.com/sovereignty-go/protocol/schemas"
	"github.com/sovereignty-go/protocol/sovereignty/redact"
)

// Validator checks documents against their contract and, if given, a policy
// and a budget. The zero Validator checks the contract alone. It is safe for
// concurrent use.
type Validator struct {
	// Policy applies to a packet, an exposure or a proposal.
	Policy *Policy
	// Origin says who supplied the packet's metadata. Empty is untrusted, like
	// [OriginLocalLane].
	Origin Origin
	// Keys are the verifiers' public keys. With Keys or a Policy, measured
	// evidence must carry a signature that verifies, since anyone can type a
	// trusted name.
	Keys *VerifierKeys
	// AllowUnsigned admits measured evidence whose signature is absent, as it is
	// from 0.1 producers, or cannot be checked for want of Keys.
	AllowUnsigned bool
	// Budget applies to a packet or to telemetry.
	Budget *Tracker
	// Telemetry finds the run that made a packet, for the budget's token and
	// latency limits. If it is set, a packet without telemetry fails.
	Telemetry func(packetID string) (Telemetry, bool)
	// Redact cleans a packet, as [NewPacket] does, before checking it.
	Redact bool
	Limits schemas.Limits
}

// Result is the verdict on one document.
type Result struct {
	// Violations is nil if the document passed.
	Violations schemas.Violations
	// Document is the JSON that passed, cleaned if that was asked for. It is
	// nil on failure, and may alias the input.
	Document []byte
	// Evidence is set for a measured claim.
	Evidence EvidenceStatus
	// Redacted lists what cleaning took out.
	Redacted []redact.Finding
	// Unchecked names the budget's limits that this document cannot show.
	Unchecked []string
	// Resembles names another contract that a failed document seems to be.
	Resembles schemas.Name

	name schemas.Name
}

// Err returns the violations as an error, or nil if the document passed.
func (r Result) Err() error { return r.Violations.Err() }

// Packet returns the review packet that passed.
func (r Result) Packet() (Packet, error) {
	var p plainPacket
	switch {
	case r.Violations != nil:
		return Packet{}, r.Violations
	case r.name != schemas.ReviewPacket:
		return Packet{}, errors.New("the document was not checked as a review packet")
	}
	err := decode(r.Document, &p)
	return Packet(p), err
}

// CheckPacket is [Validator.Check] for a packet held as a Go value.
func (v Validator) CheckPacket(packet Packet) Result {
	document, err := encode(schemas.ReviewPacket, packet.fields())
	if vs, ok := errors.AsType[schemas.Violations](err); ok {
		return Result{Violations: vs}
	}
	return v.Check(schemas.ReviewPacket, document)
}

// Check lists every rule that a document breaks.
func (v Validator) Check(name schemas.Name, document []byte) Result {
	r := Result{name: name}
	doc, vs := schemas.Read(document, v.Limits)
	if vs == nil && v.Redact && name == schemas.ReviewPacket {
		doc, r.Redacted, vs = clean(doc)
	}
	if vs != nil {
		r.Violations = vs
		return r
	}

	vs = check(name, doc)
	if vs.Has(schemas.CodeMissingMember) {
		if guess := schemas.Guess(doc); guess != name {
			r.Resembles = guess
		}
	}
	switch name {
	case schemas.ReviewPacket:
		r.Evidence = v.checkEvidence(doc, doc.Get("exposure"), &vs)
	case schemas.Exposure:
		r.Evidence = v.checkEvidence(schemas.Value{}, doc, &vs)
	}
	if v.Policy != nil {
		switch name {
		case schemas.ReviewPacket:
			v.Policy.checkPacket(doc, v.Origin, &vs)
		case schemas.Exposure:
			v.Policy.checkExposure(doc, &vs)
		case schemas.Proposal:
			v.Policy.checkProposal(doc, &vs)
		}
	}
	if v.Budget != nil {
		switch name {
		case schemas.ReviewPacket:
			r.Unchecked = v.Budget.check(doc, v.telemetryOf(doc, &vs), &vs)
		case schemas.Telemetry:
			r.Unchecked = v.Budget.check(schemas.Value{}, doc, &vs)
		}
	}
	if r.Violations = vs; vs == nil {
		r.Document = doc.Raw()
	}
	return r
}

func (v Validator) telemetryOf(packet schemas.Value, vs *schemas.Violations) schemas.Value {
	id := packet.Get("packet_id")
	if v.Telemetry == nil || !id.Exists() {
		return schemas.Value{}
	}
	if telemetry, ok := v.Telemetry(id.Str()); ok && telemetry.PacketID == id.Str() {
		if document, err := telemetry.MarshalJSON(); err == nil {
			doc, _ := schemas.Read(document, schemas.Limits{})
			return doc
		}
	}
	vs.Add(id, CodeTelemetryMismatch, "has no valid telemetry, which the budget needs")
	return schemas.Value{}
}

// clean removes what the metadata may not hold, and masks credentials in known
// formats in the rest of a packet.
func clean(packet schemas.Value) (schemas.Value, []redact.Finding, schemas.Violations) {
	document := packet.Raw()
	var removed []redact.Finding
	if metadata := packet.Get("model_metadata"); metadata.Kind() == strictjson.Object {
		kept, findings, err := everything.Metadata(metadata.Raw())
		if err != nil {
			return packet, nil, schemas.Violations{schemas.Malformed(err)}
		}
		for _, f := range findings {
			removed = append(removed, redact.Finding{Kind: f.Kind, Rule: f.Rule, Pointer: "/model_metadata" + f.Pointer})
		}
		document = splice(packet, metadata, kept)
	}
	document, masked, err := knownFormats.Mask(document)
	if err != nil {
		return packet, nil, schemas.Violations{schemas.Malformed(err)}
	}
	if len(removed)+len(masked) == 0 {
		return packet, nil, nil
	}
	packet, vs := schemas.Read(document, schemas.Limits{MaxBytes: unlimited, MaxDepth: unlimited})
	return packet, append(removed, masked...), vs
}
