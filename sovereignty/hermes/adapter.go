package hermes

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/sovereignty-go/protocol/sovereignty/lane"
)

// DefaultMaxBytes is the most text that one call may work on.
const DefaultMaxBytes = 16 << 20

// atOnce bounds the calls that hold a file in memory. The others wait.
const atOnce = 4

// Config sets up an [Adapter].
type Config struct {
	// Lane does the work, and signs and limits the packets.
	Lane lane.Config
	// Folders are where a call's path may lead. There must be at least one.
	Folders []string
	// AllowInstructions lets a call about a file carry an instruction or labels.
	// The cloud model can then ask the local one to translate or respell the
	// file, and the meter finds only quotes.
	AllowInstructions bool
	// MaxBytes bounds a file after decompression; [DefaultMaxBytes] if zero.
	MaxBytes int64
	// Record, if set, is given each report, perhaps several at once. If it
	// fails, so does the call.
	Record func(Report) error
}

// Adapter answers calls of the tool. It is safe for concurrent use if its model is.
type Adapter struct {
	config  Config
	lane    *lane.Lane
	folders folders
	turns   chan struct{}
}

// New opens the folders, and holds them until [Adapter.Close].
func New(config Config) (*Adapter, error) {
	config.MaxBytes = cmp.Or(config.MaxBytes, DefaultMaxBytes)
	local, err := lane.New(config.Lane)
	if err != nil {
		return nil, err
	}
	allowed, err := openFolders(config.Folders)
	if err != nil {
		return nil, err
	}
	return &Adapter{config, local, allowed, make(chan struct{}, atOnce)}, nil
}

// Close lets go of the folders.
func (a *Adapter) Close() error { return a.folders.close() }

// Call holds the tool's arguments. It has a Path or a Text, and not both.
type Call struct {
	// Path is a file in an allowed folder: absolute, under ~, or relative to the folder.
	Path string `json:"path,omitzero"`
	// Text came through the agent, so it is reported as seen by the cloud.
	Text string `json:"text,omitzero"`
	// Action, Instruction and Labels are those of a [lane.Task].
	Action      lane.Action `json:"action,omitzero"`
	Instruction string      `json:"instruction,omitzero"`
	Labels      []string    `json:"labels,omitzero"`
	// Progress, if set, is told how many bytes the model has worked through.
	Progress func(done, total int) `json:"-"`
}

// Route has the lane work on one call.
func (a *Adapter) Route(ctx context.Context, call Call) (Report, error) {
	if err := a.check(call); err != nil {
		return Report{}, err
	}
	select {
	case a.turns <- struct{}{}:
		defer func() { <-a.turns }()
	case <-ctx.Done():
		return Report{}, discreet(lane.ErrCancelled)
	}
	input, seen := lane.Input{Name: "text", Text: []byte(call.Text)}, call.Path == ""
	if !seen {
		var err error
		if input, err = a.folders.read(call.Path, a.config.MaxBytes); err != nil {
			return Report{}, err
		}
	}
	task := lane.Task{Action: call.Action, Inputs: []lane.Input{input}, Instruction: call.Instruction, Labels: call.Labels, Progress: call.Progress}
	report, err := prepare(ctx, a.lane, task, &seen)
	if err == nil && a.config.Record != nil && a.config.Record(report) != nil {
		return Report{}, errors.New("the packet cannot be recorded, so it was withheld")
	}
	return report, err
}

func (a *Adapter) check(call Call) error {
	switch {
	case (call.Path == "") == (call.Text == ""):
		return errors.New("give either path or text; only path keeps the content from the cloud")
	case call.Action != "" && !slices.Contains(lane.Actions(), call.Action):
		return fmt.Errorf("action must be one of %v", lane.Actions())
	case call.Path != "" && !a.config.AllowInstructions && (call.Instruction != "" || len(call.Labels) > 0):
		return errors.New("this adapter takes no instruction or labels about a file; call again without them")
	case len(call.Labels) > 0 && (call.Action != lane.Classify || slices.Contains(call.Labels, "")):
		return errors.New("labels are for the action classify, and none may be empty")
	case int64(len(call.Text)) > a.config.MaxBytes:
		return fmt.Errorf("the text is larger than the limit of %d bytes", a.config.MaxBytes)
	case call.Path == "":
		return admit(a.config.Lane.Policy, claim(new(true)))
	}
	return nil
}

var causes = map[lane.Failure]string{
	lane.ErrUnreachable: "the local model's server does not answer; ask the user to start it",
	lane.ErrTimeout:     "the local model did not answer in time",
	lane.ErrServer:      "the local model reported an error; ask the user to check the model's name and its server",
	lane.ErrBadAnswer:   "the local model's answer makes no valid packet",
	lane.ErrTooLong:     "the local model's context is too small",
	lane.ErrRemoteModel: "the model would run on another machine, so it was given nothing",
	lane.ErrCooldown:    "the local model keeps failing, and is resting; try again later",
	lane.ErrBadTask:     "the input is empty or not UTF-8 text, or the instruction is too long",
	lane.ErrBlocked:     "the packet would break the policy, so it was withheld",
	lane.ErrSigning:     "the evidence cannot be signed",
	lane.ErrCancelled:   "the call was cancelled",
}

// discreet keeps only the class of a lane's error, whose words can name the
// file or the model's address, or be a model's own.
func discreet(err error) error {
	class, _ := errors.AsType[lane.Failure](err)
	return fmt.Errorf("%w: %s", class, causes[class])
}
