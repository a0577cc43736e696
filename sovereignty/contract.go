package sovereignty

import (
	"encoding/json"

	"github.com/sovereignty-go/protocol/schemas"
)

// Contract is a Go value of one of the contracts.
type Contract interface {
	json.Marshaler
	// Validate checks the value against its schema and the rules beyond it.
	Validate() error
}

// Parse reads and checks one document:
//
//	packet, err := sovereignty.Parse[sovereignty.Packet](data)
//
// A document that fails gives [schemas.Violations]. For other limits than the
// default ones, or for a policy, use a [Validator].
func Parse[T Contract, P interface {
	*T
	json.Unmarshaler
}](document []byte) (T, error) {
	var value T
	err := P(&value).UnmarshalJSON(document)
	return value, err
}

// A contract is what the code needs to know beyond the schema.
type contract struct {
	fixed        string // the members that have no field, each followed by a comma
	metadataOnly bool
	rules        func(doc schemas.Value, vs *schemas.Violations)
}

const (
	version = `"schema_version":"0.1",`
	privacy = `"privacy":{"metadata_only":true,"raw_payload_logged":false,"local_output_logged":false},`
)

var contracts map[schemas.Name]contract

// The table is filled here because some rules check embedded documents through it.
func init() {
	contracts = map[schemas.Name]contract{
		schemas.ReviewPacket:   {fixed: version, rules: packetRules},
		schemas.Exposure:       {rules: exposureRules},
		schemas.Proposal:       {},
		schemas.ReviewRecord:   {fixed: version},
		schemas.Policy:         {fixed: version},
		schemas.Budget:         {fixed: version},
		schemas.Report:         {fixed: version + `"trust_model":"measured",`, metadataOnly: true},
		schemas.Telemetry:      {fixed: version + privacy, metadataOnly: true, rules: telemetryRules},
		schemas.GuardrailEvent: {fixed: version, metadataOnly: true, rules: timingRules},
		schemas.LaneHealth:     {fixed: version, metadataOnly: true, rules: healthRules},
		schemas.BrokerDecision: {fixed: version + privacy + `"executed":false,`, metadataOnly: true, rules: decisionRules},
		schemas.Measurement:    {fixed: version},
		schemas.VerifierKeys:   {rules: verifierKeyRules},
	}
}

// check applies a contract's schema and every rule beyond it.
func check(name schemas.Name, doc schemas.Value) schemas.Violations {
	vs := schemas.Check(name, doc)
	c := contracts[name]
	if c.rules != nil {
		c.rules(doc, &vs)
	}
	checkStrings(doc, c.metadataOnly, &vs)
	return vs
}

func checkBytes(name schemas.Name, document []byte, limits schemas.Limits) (schemas.Value, schemas.Violations) {
	doc, vs := schemas.Read(document, limits)
	if vs != nil {
		return doc, vs
	}
	return doc, check(name, doc)
}
