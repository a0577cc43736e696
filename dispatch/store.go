package dispatch

import (
	"context"
	"crypto/sha256"
	"time"

	"github.com/sovereignty-go/protocol/dispatch/handoff"
	"github.com/sovereignty-go/protocol/mandate"
)

// A Store keeps what a switchboard must not forget. It holds no rules.
type Store interface {
	// Fleet returns the cards and the policy that are in force.
	Fleet(ctx context.Context) (*Fleet, error)
	// Authority returns the mandates and the packet policy that are in force.
	Authority(ctx context.Context) (*Authority, error)
	// Update runs fn at most once, while no other writes. If the result is nil,
	// what fn wrote is durable.
	Update(ctx context.Context, fn func(Tx) error) error
	// Digest is a keyed hash, so that a stored one confirms no guess.
	Digest(parts ...string) Digest
	// Events calls fn with rows of the audit log, oldest first.
	Events(ctx context.Context, filter EventFilter, fn func(*Event) error) error
}

// EventFilter selects audit rows. Each field that is set narrows it.
type EventFilter struct {
	Newest int64 // look only at this many rows from the end of the log
	Since  time.Time
	Caller string
}

// Digest is a keyed hash.
type Digest [sha256.Size]byte

// Tx is a transaction on a [Store].
type Tx interface {
	// Now returns the store's time, which all switchboards share.
	Now() time.Time
	// Append adds a row to the audit log, and sets its ID and Time.
	Append(event *Event) error
	// Claim returns the claim on a key, or nil.
	Claim(key Digest) (*Claim, error)
	PutClaim(claim *Claim) error
	DeleteClaim(key Digest) error
	// Handoffs returns how many dispatches have followed a trace's first.
	Handoffs(traceID string) (int, error)
	PutHandoffs(traceID string, count int, expires time.Time) error
	// Bucket returns a caller's rate bucket, or nil.
	Bucket(caller string) (*Bucket, error)
	PutBucket(caller string, bucket Bucket) error
	// Ledger returns the gate's side of this same transaction.
	Ledger() mandate.Tx
	// Parked returns the call that is parked under a key, or nil.
	Parked(key Digest) (*Parked, error)
	PutParked(parked *Parked) error
	DeleteParked(key Digest) error
}

// Claim is the first use of an idempotency key.
type Claim struct {
	Key     Digest // of the caller, the target and the key
	Payload Digest

	DecisionID, TraceID string
	Caller, Target      string
	CallID              mandate.ID // of an action

	Lease   time.Time // until when the holder counts as alive
	Reason  Reason    // how the work ended; empty while it runs
	Output  string    // a store keeps this encrypted
	Expires time.Time // when the claim is erased; zero for never
}

// EventKind says what an audit row records.
type EventKind string

// The kinds of audit row. A request leaves a denial, a replay, or a forward and
// then its outcome. A forward that has no outcome is running or was interrupted.
const (
	EventDenial  EventKind = "denial"
	EventReplay  EventKind = "replay"
	EventForward EventKind = "forward"
	EventOutcome EventKind = "outcome"
	EventChange  EventKind = "change" // to the cards, the policy or the keys
)

// Event is a row of the audit log. It holds no payload and no output, and its
// free text has been redacted and cut.
type Event struct {
	ID         int64     `json:"id"`
	Time       time.Time `json:"ts"`
	Kind       EventKind `json:"kind"`
	DecisionID string    `json:"decision_id,omitempty"`
	TraceID    string    `json:"trace_id,omitempty"`
	Depth      int       `json:"depth"`
	Caller     string    `json:"caller,omitempty"`
	Target     string    `json:"target,omitempty"`
	Outcome    Outcome   `json:"outcome,omitempty"`
	Reason     Reason    `json:"reason,omitempty"`
	LatencyUS  int64     `json:"latency_us,omitzero"`
	EventDetail
}

// EventDetail is the part of an [Event] that reports do not select by.
type EventDetail struct {
	Provenance   handoff.Provenance `json:"provenance,omitempty"`
	Capability   handoff.Capability `json:"capability,omitempty"`
	Groups       []string           `json:"groups,omitempty"` // the caller's
	Path         []string           `json:"path,omitempty"`   // the cards that led here
	Skill        string             `json:"skill,omitempty"`
	Intent       string             `json:"intent,omitempty"`
	Effect       string             `json:"effect_type,omitempty"` // of an action
	CallID       mandate.ID         `json:"call_id,omitzero"`      // ties an action to its receipts
	Prediction   Prediction         `json:"prediction,omitzero"`
	Rule         string             `json:"rule,omitempty"`
	Message      string             `json:"message,omitempty"`
	ReplayOf     string             `json:"replay_of,omitempty"`
	PayloadBytes int                `json:"payload_bytes,omitzero"`
	OutputBytes  int                `json:"output_bytes,omitzero"`
	Tools        []ToolDecision     `json:"tools,omitempty"`
	// Omitted counts what was not written down: tool decisions past the bound,
	// or unidentified requests since the last such row.
	Omitted int `json:"omitted,omitzero"`
}
