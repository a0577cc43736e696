package sovereignty_test

import (
	"encoding/json"
	"fmt"
	"log"

	"github.com/sovereignty-go/protocol/sovereignty"
)

func Example() {
	packet, err := sovereignty.NewPacket(sovereignty.Packet{
		Lane:          "triage",
		Action:        "summarize",
		LocalOutput:   json.RawMessage(`"The export job retries without a limit."`),
		ModelMetadata: json.RawMessage(`{"model": "phi4", "base_url": "http://localhost:11434"}`),
		Exposure:      sovereignty.Exposure{Classification: sovereignty.ClassExcerpt, TrustModel: sovereignty.CallerAttested},
	})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(string(packet.ModelMetadata))

	validator := sovereignty.Validator{Policy: &sovereignty.Policy{MaxExposure: sovereignty.ClassSummary}}
	for _, v := range validator.CheckPacket(packet).Violations {
		fmt.Println(v.Code+":", v.Message)
	}
	// Output:
	// {"model":"phi4"}
	// exposure_exceeded: exposure/classification is excerpt, but the policy allows at most summary
}
