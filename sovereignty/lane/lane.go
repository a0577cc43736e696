package lane

import (
	"bytes"
	"cmp"
	"context"
	"crypto"
	"errors"
	"fmt"
	"slices"
	"time"
	"unicode/utf8"

	"github.com/sovereignty-go/protocol/sovereignty"
	"github.com/sovereignty-go/protocol/sovereignty/boundary"
)

// Config sets up a [Lane]. Only Model is required.
type Config struct {
	Model Model
	// Name is the lane's name in packets and records; "local" if empty.
	Name string
	// VerifierID names who measured; [boundary.DefaultVerifierID] if empty.
	VerifierID string
	// Signer signs the evidence. Without one, no policy accepts the packet by default.
	Signer crypto.Signer
	// Policy is what each packet must pass. Without one, a packet may be a
	// summary at most, and any proposal is allowed.
	Policy *sovereignty.Policy
	// Cooldown is how long the lane refuses work after its model has failed
	// three times in a row; 30 seconds if zero.
	Cooldown time.Duration
}

// Lane prepares packets. It is safe for concurrent use if its model is.
type Lane struct {
	config Config
	health *health
}

// New returns a lane. It refuses a policy that none of its packets could pass.
func New(config Config) (*Lane, error) {
	config.Name, config.VerifierID = cmp.Or(config.Name, "local"), cmp.Or(config.VerifierID, boundary.DefaultVerifierID)
	config.Policy = cmp.Or(config.Policy, &sovereignty.Policy{
		PolicyID: "default", TrustedVerifierIDs: []string{config.VerifierID}, MaxExposure: sovereignty.ClassSummary,
	})
	l := &Lane{config, &health{lane: config.Name, cooldown: cmp.Or(config.Cooldown, 30*time.Second)}}
	if err := config.Policy.Validate(); err != nil {
		return nil, fmt.Errorf("the policy: %w", err)
	}
	if err := l.Health().Validate(); err != nil {
		return nil, fmt.Errorf("the lane's name: %w", err)
	}
	switch {
	case config.Model == nil:
		return nil, errors.New("a lane needs a model")
	case !sovereignty.ClassSummary.Within(config.Policy.MaxExposure):
		return nil, errors.New("the policy allows no exposure, and a packet is at least a summary")
	case !slices.Contains(config.Policy.TrustedVerifierIDs, config.VerifierID):
		return nil, fmt.Errorf("the policy does not trust the verifier %q; sign with a key of one that it trusts", config.VerifierID)
	}
	return l, nil
}

// Result is what a run left. All but the packet is metadata, and is set after a failure too.
type Result struct {
	// Packet is nil after a failure.
	Packet    *sovereignty.Packet
	Telemetry sovereignty.Telemetry
	Events    []sovereignty.GuardrailEvent
	Health    sovereignty.LaneHealth
}

// Health returns the lane's state, as its runs so far have shown it.
func (l *Lane) Health() sovereignty.LaneHealth { return l.health.record() }

// Prepare has the model do a task, and makes a measured packet of its answer.
// An error always matches a [Failure].
func (l *Lane) Prepare(ctx context.Context, task Task) (Result, error) {
	task.Action = cmp.Or(task.Action, Summarize)
	r := run{Lane: l, action: task.Action, started: time.Now(), packetID: sovereignty.NewID("pkt")}
	packet, err := r.prepare(ctx, task)
	return Result{packet, r.telemetry(packet, err), r.events, l.Health()}, err
}

// run is one call of Prepare.
type run struct {
	*Lane
	action   Action
	started  time.Time
	packetID string

	index       *boundary.Index
	inputTokens int64 // an estimate
	asked       bool
	answer      Answer
	events      []sovereignty.GuardrailEvent
}

func (r *run) prepare(ctx context.Context, task Task) (_ *sovereignty.Packet, err error) {
	if err := r.health.admit(); err != nil {
		return nil, err
	}
	if r.index, err = boundary.Open(boundary.Config{}); err != nil {
		return nil, ErrBadTask.errorf("%w", err)
	}
	defer r.index.Close()
	if err := r.indexInputs(task.Inputs); err != nil {
		return nil, ErrBadTask.errorf("%w", err)
	}
	task.Inputs = r.maskInputs(task.Inputs)

	asked := time.Now()
	draft, err := r.ask(ctx, task)
	r.health.observe(time.Since(asked), classOf(err))
	if err != nil {
		return nil, err
	}
	return r.seal(draft)
}

func (r *run) indexInputs(inputs []Input) error {
	if !slices.ContainsFunc(inputs, func(input Input) bool { return len(bytes.TrimSpace(input.Text)) > 0 }) {
		return errors.New("the input is empty")
	}
	for i, input := range inputs {
		line := 0
		for text := range bytes.Lines(input.Text) {
			if line++; !utf8.Valid(text) || bytes.IndexByte(text, 0) >= 0 {
				return fmt.Errorf("%s: line %d is not UTF-8 text; save it as UTF-8", input.Name, line)
			}
		}
		r.inputTokens += int64(EstimateTokens(string(input.Text)))
		// The number keeps apart two inputs of one name.
		if err := r.index.Add(fmt.Sprintf("%d-%s", i+1, input.Name), input.Text); err != nil {
			return err
		}
	}
	return nil
}

// ask returns the model's answer as a valid packet that claims nothing yet.
func (r *run) ask(ctx context.Context, task Task) (draft sovereignty.Packet, err error) {
	r.asked = true
	if r.answer, err = r.config.Model.Answer(ctx, task); err != nil {
		return draft, classOf(err).errorf("%w", err)
	}
	if draft, err = r.draft(); err != nil {
		return draft, ErrBadAnswer.errorf("the model's answer makes no valid packet: %w", err)
	}
	return draft, nil
}

// classOf is empty for no error.
func classOf(err error) Failure {
	class, known := errors.AsType[Failure](err)
	switch {
	case known || err == nil:
		return class
	case errors.Is(err, context.DeadlineExceeded):
		return ErrTimeout
	case errors.Is(err, context.Canceled):
		return ErrCancelled
	}
	return ErrServer
}
