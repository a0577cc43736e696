package vectors

import (
	"encoding/json"

	"github.com/sovereignty-go/protocol/schemas"
	sov "github.com/sovereignty-go/protocol/sovereignty"
)

func as[T sov.Contract](data []byte) (sov.Contract, error) {
	var value T
	err := json.Unmarshal(data, &value)
	return value, err
}

// Decoders reads each contract into its Go type, through encoding/json.
var Decoders = map[schemas.Name]func([]byte) (sov.Contract, error){
	schemas.ReviewPacket: as[sov.Packet], schemas.Exposure: as[sov.Exposure], schemas.Proposal: as[sov.Proposal],
	schemas.Report: as[sov.Report], schemas.Telemetry: as[sov.Telemetry], schemas.ReviewRecord: as[sov.ReviewRecord],
	schemas.Policy: as[sov.Policy], schemas.Budget: as[sov.Budget], schemas.GuardrailEvent: as[sov.GuardrailEvent],
	schemas.LaneHealth: as[sov.LaneHealth], schemas.BrokerDecision: as[sov.BrokerDecision],
	schemas.Measurement: as[sov.Measurement], schemas.VerifierKeys: as[sov.VerifierKeys],
}
