package lane

import (
	"cmp"
	"slices"
	"sync"
	"time"

	"github.com/sovereignty-go/protocol/sovereignty"
)

func (r *run) telemetry(packet *sovereignty.Packet, err error) sovereignty.Telemetry {
	t := sovereignty.Telemetry{
		RunID: sovereignty.NewID("run"), PacketID: r.packetID, TraceID: sovereignty.NewID("trace"),
		Adapter: "sovereignty-lane", Lane: r.config.Name, Action: string(r.action),
		Status: sovereignty.RunSuccess, Timing: sovereignty.TimingSince(r.started),
		StatusFields: sovereignty.StatusFields{
			LocalLane: sovereignty.LaneSuccess, Guardrail: sovereignty.GuardrailsSuccess,
			Exposure: sovereignty.ExposureNotApplicable, SideEffect: sovereignty.EffectsNotApplicable,
		},
		Error: sovereignty.RunError{Class: string(classOf(err))},
	}
	fields := &t.StatusFields
	switch class := classOf(err); {
	case class == "":
	case class == ErrBlocked:
		t.Status = sovereignty.RunPolicyBlocked
	case class == ErrTimeout:
		t.Status, fields.LocalLane = sovereignty.RunTimeout, sovereignty.LaneTimeout
	case class == ErrSigning:
		t.Status = sovereignty.RunFailure
	case r.asked:
		t.Status, fields.LocalLane = sovereignty.RunFailure, sovereignty.LaneFailure
	default:
		t.Status, fields.LocalLane, fields.Guardrail = sovereignty.RunFailure, sovereignty.LaneNotRun, sovereignty.GuardrailsNotRun
	}
	if slices.ContainsFunc(r.events, func(e sovereignty.GuardrailEvent) bool { return e.Status == sovereignty.GuardrailIntervened }) {
		fields.Guardrail = sovereignty.GuardrailsIntervened
	}

	var exposed int64
	if packet != nil {
		exposed = exposedTokens(packet)
		fields.Exposure, fields.SideEffect = sovereignty.ExposureMeasured, sovereignty.EffectsNone
		if len(packet.SideEffects) > 0 {
			fields.SideEffect = sovereignty.EffectsPendingReview
		} else if len(r.answer.Proposals) > 0 {
			fields.SideEffect = sovereignty.EffectsBlocked
		}
	}
	t.TokenAccounting = sovereignty.CountTokens(
		cmp.Or(r.answer.InputTokens, r.inputTokens), cmp.Or(r.answer.OutputTokens, int64(EstimateTokens(string(r.answer.Output)))), exposed)
	return t
}

// exposedTokens estimates what a packet holds of the model's words.
func exposedTokens(packet *sovereignty.Packet) int64 {
	sum := EstimateTokens(string(packet.LocalOutput))
	for _, proposal := range packet.SideEffects {
		sum += EstimateTokens(proposal.Intent + string(proposal.Target) + string(proposal.Payload))
	}
	return int64(sum)
}

const failuresBeforeCooldown = 3

// health follows how the model has been doing.
type health struct {
	lane     string
	cooldown time.Duration

	mu          sync.Mutex
	failures    int // in a row
	lastFailure Failure
	lastSuccess time.Time
	latencyMS   *float64
	restUntil   time.Time
}

func (h *health) admit() error {
	h.mu.Lock()
	defer h.mu.Unlock()
	if left := time.Until(h.restUntil); left > 0 {
		return ErrCooldown.errorf("the model failed %d times in a row (%s); try again in %v", h.failures, h.lastFailure, left.Round(time.Second))
	}
	return nil
}

// observe notes how asking the model ended. The caller's own doing is not held against it.
func (h *health) observe(took time.Duration, class Failure) {
	if class == ErrCancelled || class == ErrBadTask {
		return
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	h.latencyMS = new(float64(took.Microseconds()) / 1000)
	if class == "" {
		h.failures, h.lastSuccess, h.restUntil = 0, time.Now(), time.Time{}
		return
	}
	h.failures, h.lastFailure = h.failures+1, class
	if h.failures >= failuresBeforeCooldown {
		h.restUntil = time.Now().Add(h.cooldown)
	}
}

func (h *health) record() sovereignty.LaneHealth {
	h.mu.Lock()
	defer h.mu.Unlock()
	now := time.Now()
	record := sovereignty.LaneHealth{
		Lane: h.lane, Status: sovereignty.HealthDegraded, CheckedAt: now.UTC(),
		LatencyMS: h.latencyMS, LastSuccessAt: h.lastSuccess.UTC(), LastFailureClass: string(h.lastFailure),
	}
	switch {
	case h.failures == 0:
		record.Status = sovereignty.Healthy
	case now.Before(h.restUntil):
		record.Status, record.CooldownUntil = sovereignty.HealthCooldown, h.restUntil.UTC()
	case h.lastFailure == ErrUnreachable || h.lastFailure == ErrRemoteModel:
		record.Status = sovereignty.HealthUnavailable
	}
	return record
}
