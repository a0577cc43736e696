// Package handoff mints and verifies pos1 tokens, which carry a trace from one
// agent to the next: where it has been, whether it is tainted, and what it may
// still do.
//
// Start with [LoadSecrets]. Begin a trace with [Start], or continue one with
// [Secrets.Verify]. [Trace.Next] takes it one hop further, and [Secrets.Mint]
// gives that hop its token. There is no other way to get a [Trace], so one
// cannot be widened by accident.
//
// A token proves what the switchboard said about a trace. It does not identify
// whoever presents it: check that the caller is the agent of [Trace.Card].
package handoff

// Code is the stable name of a refusal. It is a dispatch decision's reason.
type Code string

// The refusals.
const (
	CodeInvalid   Code = "handoff_invalid"
	CodeLoop      Code = "loop_detected"
	CodeDepth     Code = "depth_exceeded"
	CodeExhausted Code = "trace_exhausted"
)

// Error is a refused token or hop. Its message repeats nothing from the token.
type Error struct {
	Code    Code
	Message string
}

func (e *Error) Error() string { return e.Message }

func invalid(why string) error { return &Error{CodeInvalid, "the handoff token " + why} }
