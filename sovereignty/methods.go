package sovereignty

import "github.com/sovereignty-go/protocol/schemas"

// Each contract's fields without its methods, for the encoder to walk.
type (
	plainPacket         Packet
	plainExposure       Exposure
	plainProposal       Proposal
	plainReport         Report
	plainMeasurement    Measurement
	plainTelemetry      Telemetry
	plainReviewRecord   ReviewRecord
	plainPolicy         Policy
	plainBudget         Budget
	plainGuardrailEvent GuardrailEvent
	plainLaneHealth     LaneHealth
	plainBrokerDecision BrokerDecision
)

// Validate implements [Contract].
func (p Packet) Validate() error { return validate(p) }

// MarshalJSON refuses an invalid value.
func (p Packet) MarshalJSON() ([]byte, error) { return marshal(schemas.ReviewPacket, p.fields()) }

// UnmarshalJSON refuses an invalid document.
func (p *Packet) UnmarshalJSON(data []byte) error {
	return unmarshal(schemas.ReviewPacket, data, (*plainPacket)(p))
}

// Validate implements [Contract].
func (e Exposure) Validate() error { return validate(e) }

// MarshalJSON refuses an invalid value.
func (e Exposure) MarshalJSON() ([]byte, error) { return marshal(schemas.Exposure, plainExposure(e)) }

// UnmarshalJSON refuses an invalid document.
func (e *Exposure) UnmarshalJSON(data []byte) error {
	return unmarshal(schemas.Exposure, data, (*plainExposure)(e))
}

// Validate implements [Contract].
func (p Proposal) Validate() error { return validate(p) }

// MarshalJSON refuses an invalid value.
func (p Proposal) MarshalJSON() ([]byte, error) { return marshal(schemas.Proposal, p.fields()) }

// UnmarshalJSON refuses an invalid document.
func (p *Proposal) UnmarshalJSON(data []byte) error {
	return unmarshal(schemas.Proposal, data, (*plainProposal)(p))
}

// Validate implements [Contract].
func (r Report) Validate() error { return validate(r) }

// MarshalJSON refuses an invalid value.
func (r Report) MarshalJSON() ([]byte, error) { return marshal(schemas.Report, plainReport(r)) }

// UnmarshalJSON refuses an invalid document.
func (r *Report) UnmarshalJSON(data []byte) error {
	return unmarshal(schemas.Report, data, (*plainReport)(r))
}

// Validate implements [Contract].
func (t Telemetry) Validate() error { return validate(t) }

// MarshalJSON refuses an invalid value.
func (t Telemetry) MarshalJSON() ([]byte, error) {
	return marshal(schemas.Telemetry, plainTelemetry(t))
}

// UnmarshalJSON refuses an invalid document.
func (t *Telemetry) UnmarshalJSON(data []byte) error {
	return unmarshal(schemas.Telemetry, data, (*plainTelemetry)(t))
}

// Validate implements [Contract].
func (r ReviewRecord) Validate() error { return validate(r) }

// MarshalJSON refuses an invalid value.
func (r ReviewRecord) MarshalJSON() ([]byte, error) {
	return marshal(schemas.ReviewRecord, plainReviewRecord(r))
}

// UnmarshalJSON refuses an invalid document.
func (r *ReviewRecord) UnmarshalJSON(data []byte) error {
	return unmarshal(schemas.ReviewRecord, data, (*plainReviewRecord)(r))
}

// Validate implements [Contract].
func (p Policy) Validate() error { return validate(p) }

// MarshalJSON refuses an invalid value.
func (p Policy) MarshalJSON() ([]byte, error) { return marshal(schemas.Policy, plainPolicy(p)) }

// UnmarshalJSON refuses an invalid document.
func (p *Policy) UnmarshalJSON(data []byte) error {
	return unmarshal(schemas.Policy, data, (*plainPolicy)(p))
}

// Validate implements [Contract].
func (b Budget) Validate() error { return validate(b) }

// MarshalJSON refuses an invalid value.
func (b Budget) MarshalJSON() ([]byte, error) { return marshal(schemas.Budget, plainBudget(b)) }

// UnmarshalJSON refuses an invalid document.
func (b *Budget) UnmarshalJSON(data []byte) error {
	return unmarshal(schemas.Budget, data, (*plainBudget)(b))
}

// Validate implements [Contract].
func (e GuardrailEvent) Validate() error { return validate(e) }

// MarshalJSON refuses an invalid value.
func (e GuardrailEvent) MarshalJSON() ([]byte, error) {
	return marshal(schemas.GuardrailEvent, plainGuardrailEvent(e))
}

// UnmarshalJSON refuses an invalid document.
func (e *GuardrailEvent) UnmarshalJSON(data []byte) error {
	return unmarshal(schemas.GuardrailEvent, data, (*plainGuardrailEvent)(e))
}

// Validate implements [Contract].
func (h LaneHealth) Validate() error { return validate(h) }

// MarshalJSON refuses an invalid value.
func (h LaneHealth) MarshalJSON() ([]byte, error) {
	return marshal(schemas.LaneHealth, plainLaneHealth(h))
}

// UnmarshalJSON refuses an invalid document.
func (h *LaneHealth) UnmarshalJSON(data []byte) error {
	return unmarshal(schemas.LaneHealth, data, (*plainLaneHealth)(h))
}

// Validate implements [Contract].
func (d BrokerDecision) Validate() error { return validate(d) }

// MarshalJSON refuses an invalid value.
func (d BrokerDecision) MarshalJSON() ([]byte, error) {
	return marshal(schemas.BrokerDecision, plainBrokerDecision(d))
}

// UnmarshalJSON refuses an invalid document.
func (d *BrokerDecision) UnmarshalJSON(data []byte) error {
	return unmarshal(schemas.BrokerDecision, data, (*plainBrokerDecision)(d))
}

// Validate implements [Contract].
func (m Measurement) Validate() error { return validate(m) }

// MarshalJSON refuses an invalid value.
func (m Measurement) MarshalJSON() ([]byte, error) {
	return marshal(schemas.Measurement, plainMeasurement(m))
}

// UnmarshalJSON refuses an invalid document.
func (m *Measurement) UnmarshalJSON(data []byte) error {
	return unmarshal(schemas.Measurement, data, (*plainMeasurement)(m))
}
