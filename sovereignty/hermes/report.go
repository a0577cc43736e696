package hermes

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"sync"

	"github.com/sovereignty-go/protocol/internal/strictjson"
	"github.com/sovereignty-go/protocol/schemas"
	"github.com/sovereignty-go/protocol/sovereignty"
	"github.com/sovereignty-go/protocol/sovereignty/lane"
)

// ToolName is the name of the adapter's one tool.
const ToolName = "local_llm_router"

const adapterName = "hermes-local-router"

// Report is the outcome of one call, or of one router result.
type Report struct {
	Packet sovereignty.Packet `json:"review_packet"`
	// Measured is the report in the packet's evidence; nil if the claim is only attested.
	Measured      *sovereignty.Report   `json:"measured_exposure_report,omitzero"`
	Telemetry     sovereignty.Telemetry `json:"packet_telemetry"`
	Compatibility Compatibility         `json:"current_router_compatibility"`
}

// Compatibility restates a run in a Hermes router's terms.
type Compatibility struct {
	RegisteredTool string `json:"registered_tool"`
	// These three are the packet's metadata of the same names, where it has them.
	WorkerProfile json.RawMessage `json:"worker_profile,omitzero"`
	ModelUsed     json.RawMessage `json:"model_used,omitzero"`
	LaneModelMap  json.RawMessage `json:"lane_model_map,omitzero"`
	// RawContextSeenByCloud is nil if a router did not say.
	RawContextSeenByCloud *bool `json:"raw_context_seen_by_cloud"`
	sovereignty.TokenAccounting
	sovereignty.AvoidedTokens
}

// claim is the exposure that follows from a caller's word alone.
func claim(seen *bool) sovereignty.Exposure {
	class := sovereignty.ClassSummary
	if seen == nil {
		class = sovereignty.ClassUnknown
	} else if *seen {
		class = sovereignty.ClassRaw
	}
	return sovereignty.Exposure{Classification: class, TrustModel: sovereignty.CallerAttested}
}

func keptLocal(seen *bool) bool { return seen != nil && !*seen }

// admit holds an attested claim to the policy, before any work is done.
func admit(policy *sovereignty.Policy, exposure sovereignty.Exposure) error {
	document, err := exposure.MarshalJSON()
	if err == nil && (sovereignty.Validator{Policy: policy}).Check(schemas.Exposure, document).Err() != nil {
		err = fmt.Errorf("%w: the policy allows no packet about text that the cloud has seen, or may have", lane.ErrBlocked)
	}
	return err
}

// prepare runs a lane. Its measurement stands only if the cloud saw nothing before.
func prepare(ctx context.Context, local *lane.Lane, task lane.Task, seen *bool) (Report, error) {
	result, err := local.Prepare(ctx, task)
	if err != nil {
		return Report{}, discreet(err)
	}
	if !keptLocal(seen) {
		result.Packet.Exposure = claim(seen)
		result.Telemetry.StatusFields.Exposure = sovereignty.ExposureCallerAttested
	}
	// The server's count includes the lane's own prompts, which no cloud model was spared.
	var raw int64
	for _, input := range task.Inputs {
		raw += int64(lane.EstimateTokens(string(input.Text)))
	}
	result.Telemetry.TokenAccounting.RawInput = raw
	return newReport(*result.Packet, result.Telemetry, seen)
}

// newReport counts the whole packet as exposed, its evidence too, since the cloud model reads all of it.
func newReport(packet sovereignty.Packet, telemetry sovereignty.Telemetry, seen *bool) (Report, error) {
	document, err := packet.MarshalJSON()
	if err != nil {
		return Report{}, discreet(lane.ErrBadAnswer)
	}
	raw, output := telemetry.TokenAccounting.RawInput, telemetry.TokenAccounting.LocalOutput
	tokens := sovereignty.CountTokens(raw, output, int64(lane.EstimateTokens(string(document))))
	avoided := tokens.Avoided(seen)
	if !keptLocal(seen) {
		tokens = sovereignty.CountTokens(raw, output, raw+tokens.ExposedToCloud)
	}
	telemetry.Adapter, telemetry.TokenAccounting = adapterName, tokens

	doc, err := strictjson.Parse(document, strictjson.Limits{})
	metadata := doc.Get("model_metadata")
	report := Report{Packet: packet, Telemetry: telemetry, Compatibility: Compatibility{
		ToolName, metadata.Get("worker_profile").Raw(), metadata.Get("model_used").Raw(), metadata.Get("lane_model_map").Raw(),
		seen, tokens, avoided,
	}}
	if measured := doc.Get("exposure").Get("evidence").Get("report"); measured.Exists() {
		report.Measured = new(sovereignty.Report)
		err = report.Measured.UnmarshalJSON(measured.Raw())
	}
	return report, err
}

// TelemetryTo returns a [Config.Record] that writes each report's telemetry as one line.
func TelemetryTo(w io.Writer) func(Report) error {
	var mu sync.Mutex
	return func(report Report) error {
		line, err := report.Telemetry.MarshalJSON()
		if err != nil {
			return err
		}
		mu.Lock()
		defer mu.Unlock()
		_, err = w.Write(append(line, '\n'))
		return err
	}
}
