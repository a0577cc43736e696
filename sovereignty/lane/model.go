package lane

import (
	"context"
	"encoding/json"
	"fmt"

	"github.com/sovereignty-go/protocol/sovereignty"
)

// Input is one private text.
type Input struct {
	// Name is never put in a packet or a record. Its extension tells the meter
	// whether the text is prose, code or a table.
	Name string
	Text []byte // UTF-8
}

// Task is the work for one packet.
type Task struct {
	// Action is [Summarize] if empty. A [Client] knows those in [Actions].
	Action Action
	Inputs []Input
	// Instruction adds to the action: what to extract, say, or whom a draft is for.
	Instruction string
	// Labels are the choices for [Classify]. With none, the model makes one up.
	Labels []string
	// Progress, if set, is told how many bytes of input the model has worked through.
	Progress func(done, total int)
}

// Model does a lane's work. It sees the inputs with their credentials masked.
type Model interface {
	Answer(ctx context.Context, task Task) (Answer, error)
}

// ModelFunc lets a function be a [Model].
type ModelFunc func(ctx context.Context, task Task) (Answer, error)

// Answer calls f.
func (f ModelFunc) Answer(ctx context.Context, task Task) (Answer, error) { return f(ctx, task) }

// Answer is what a [Model] made of a task, before any check.
type Answer struct {
	Output   json.RawMessage // becomes local_output
	Metadata json.RawMessage // becomes model_metadata; an object or nil
	// Proposals get their effect ids from the lane.
	Proposals []sovereignty.Proposal
	// InputTokens and OutputTokens are estimated by the lane if they are zero.
	InputTokens, OutputTokens int64
}

// Failure is the class of a failed run, as telemetry and health records name
// it. Test an error for one with errors.Is.
type Failure string

// The classes of failure.
const (
	ErrUnreachable Failure = "unreachable"    // no connection, or it broke
	ErrTimeout     Failure = "timeout"        // no whole answer in time
	ErrServer      Failure = "server_error"   // an HTTP error or a redirect; any other error of a Model
	ErrBadAnswer   Failure = "bad_answer"     // not the JSON that was asked for
	ErrTooLong     Failure = "too_long"       // the server's context is too small for even a part
	ErrRemoteModel Failure = "remote_model"   // the model would run on another machine
	ErrCooldown    Failure = "cooldown"       // the lane is resting after failures
	ErrBadTask     Failure = "bad_task"       // the input or the action cannot be worked on
	ErrBlocked     Failure = "policy_blocked" // the packet would break the policy
	ErrSigning     Failure = "signing"        // the signer failed
	ErrCancelled   Failure = "cancelled"      // the caller gave up
)

func (f Failure) Error() string { return string(f) }

// errorf returns an error of this class that reads as the message alone.
func (f Failure) errorf(format string, args ...any) error {
	return classified{f, fmt.Errorf(format, args...)}
}

type classified struct {
	class Failure
	error
}

func (c classified) Unwrap() []error { return []error{c.class, c.error} }
