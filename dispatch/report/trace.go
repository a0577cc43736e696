package report

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/sovereignty-go/protocol/dispatch"
	"github.com/sovereignty-go/protocol/dispatch/store"
)

// maxTraceRows bounds a tree. A trace has few forwards, but any number of denials.
const maxTraceRows = 10_000

// Hop is one request in a trace: its first row, completed from its outcome's.
// Its Outcome is empty if it is running, or was interrupted.
type Hop struct {
	dispatch.Event
	Hops []*Hop `json:"hops,omitempty"` // what its agent dispatched onward
}

// Trace returns a trace as a tree. It has several roots if its start was pruned.
//
// A row names the cards that led to it, and not the request. So where an agent
// was at work twice at once, what it dispatched is put under the later request.
func Trace(ctx context.Context, log *store.Store, id string) (roots []*Hop, err error) {
	if id == "" {
		return nil, errors.New("the trace id is empty")
	}
	var (
		forwards []*Hop
		running  = make(map[string]*Hop)
		rows     int
	)
	_, err = Events(ctx, log, store.Query{TraceID: id}, func(e *dispatch.Event) error {
		if rows++; rows > maxTraceRows {
			return fmt.Errorf("the trace has over %d rows, too many for a tree; list them instead", maxTraceRows)
		}
		if hop := running[e.DecisionID]; hop != nil && e.Kind == dispatch.EventOutcome {
			hop.Outcome, hop.Reason, hop.Message, hop.LatencyUS = e.Outcome, e.Reason, e.Message, e.LatencyUS
			hop.OutputBytes, hop.Tools, hop.Omitted = e.OutputBytes, e.Tools, e.Omitted
			return nil
		}
		hop := &Hop{Event: *e}
		if parent := parentOf(hop, forwards); parent != nil {
			parent.Hops = append(parent.Hops, hop)
		} else {
			roots = append(roots, hop)
		}
		if e.Kind == dispatch.EventForward {
			forwards, running[e.DecisionID] = append(forwards, hop), hop
		}
		return nil
	})
	if err == nil && len(roots) == 0 {
		err = fmt.Errorf("the log has no trace %q", id)
	}
	return roots, err
}

// parentOf returns the latest forward along the hop's path, and one that is still
// running before any other.
func parentOf(hop *Hop, forwards []*Hop) (parent *Hop) {
	for _, f := range forwards {
		if slices.Equal(hop.Path, append(slices.Clip(f.Path), f.Target)) && (parent == nil || parent.Outcome != "" || f.Outcome == "") {
			parent = f
		}
	}
	return parent
}

// Walk calls fn with each hop, parents first, and the lines that lead to it in a
// drawing of the tree.
func Walk(roots []*Hop, fn func(branch string, hop *Hop)) {
	var below func(parent *Hop, indent string)
	below = func(parent *Hop, indent string) {
		for i, hop := range parent.Hops {
			branch, trunk := "├─ ", "│  "
			if i == len(parent.Hops)-1 {
				branch, trunk = "└─ ", "   "
			}
			fn(indent+branch, hop)
			below(hop, indent+trunk)
		}
	}
	for _, root := range roots {
		fn("", root)
		below(root, "")
	}
}
