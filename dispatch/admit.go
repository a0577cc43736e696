package dispatch

import (
	"context"
	"errors"
	"time"

	"github.com/sovereignty-go/protocol/dispatch/handoff"
)

// Admit decides a request from its metadata. It changes nothing.
func (s *Switchboard) Admit(ctx context.Context, from Origin, request Request) *Run {
	r := s.newRun(from, request)
	d := &r.answer.Decision
	defer func() { d.Timings.DecideMS = milliseconds(time.Since(r.started)) }()
	if from.Caller.ID == "" {
		r.end(refusal{UnknownCaller, ErrUnknownCaller.Error()})
		return r
	}
	var err error
	if r.fleet, err = s.Store().Fleet(context.WithoutCancel(ctx)); err != nil {
		r.unavailable(err)
		return r
	}
	if !request.bySkill() {
		if d.Target = request.Target; r.fleet.Card(d.Target) == nil {
			d.Target = bounded(d.Target)
		}
	}
	trace, why := s.continueTrace(r.fleet, from)
	if why != nil {
		r.end(*why)
		return r
	}
	r.trace = trace.Narrow(request.Provenance, request.MaxCapability)
	d.TraceID, d.Depth = r.trace.ID(), r.trace.Depth()
	switch {
	case request.act != nil:
		r.admitAction(ctx)
	case request.bySkill():
		r.follow(r.question().bySkill(request.Skill))
	default:
		r.follow(r.question().byName(request.Target))
	}
	if r.step == admitted && request.DryRun {
		r.end(refusal{reason: Allowed})
		d.Outcome = DryRun
	}
	return r
}

// continueTrace returns the trace that a caller's token carries, or a new one
// for a caller who may start one.
func (s *Switchboard) continueTrace(fleet *Fleet, from Origin) (handoff.Trace, *refusal) {
	if from.Token == "" {
		if fleet.needsToken(from.Caller) {
			return handoff.Trace{}, &refusal{HandoffRequired, "this caller is an agent, and must present the pos1 token that it was given"}
		}
		return handoff.Start(), nil
	}
	trace, err := s.options.Secrets.Verify(from.Token, time.Now())
	if err != nil {
		return trace, handoffRefusal(err)
	}
	if !fleet.mayPresent(from.Caller, trace.Card()) {
		return trace, &refusal{HandoffInvalid, "the handoff token was not issued to this caller: its card must name the caller as its identity"}
	}
	return trace, nil
}

func handoffRefusal(err error) *refusal {
	reason := HandoffInvalid
	if refused, ok := errors.AsType[*handoff.Error](err); ok {
		reason = Reason(refused.Code)
	}
	return &refusal{reason, err.Error()}
}

// follow makes a route the run's own.
func (r *Run) follow(to route) {
	d := &r.answer.Decision
	r.route, r.step = to, admitted
	d.Rule, d.Provenance, d.Capability = to.rule, to.hop.Provenance(), to.hop.Capability()
	if to.card != nil {
		d.Target = to.card.Name
	}
	if to.refusal != nil {
		r.end(*to.refusal)
	}
}

// A question is all that the rules get to see. It has no field for the payload.
type question struct {
	board  *Switchboard
	fleet  *Fleet
	caller Caller
	trace  handoff.Trace
	acting bool // a mandate will be asked for
}

func (r *Run) question() question {
	return question{r.board, r.fleet, r.from.Caller, r.trace, r.request.act != nil}
}

// A route is the answer to a question.
type route struct {
	card    *Card // nil unless the policy lets the caller know of it
	rule    string
	hop     handoff.Trace
	refusal *refusal
}

func (to route) refuse(reason Reason, message string) route {
	to.refusal = &refusal{reason, message}
	return to
}

// byName asks the policy before it looks for the card, so that a denial does not
// show which cards exist.
func (q question) byName(target string) route {
	to := route{hop: q.trace}
	hop, err := q.trace.Next(target, q.board.options.Limits)
	if err != nil {
		to.refusal = handoffRefusal(err)
		return to
	}
	rule, allowed := q.fleet.policy.Decide(q.caller, target)
	if !allowed && !rule.Deny {
		return to.refuse(NoPolicy, "no rule lets this caller reach a target of this name")
	}
	if to.rule = rule.String(); rule.Deny {
		return to.refuse(PolicyDenied, "a rule denies this caller a target of this name")
	}
	if to.card = q.fleet.Card(target); to.card == nil {
		return to.refuse(UnknownTarget, "no card has this name")
	}
	if rule.Taints {
		hop = hop.Narrow(handoff.Tainted, "")
	}
	to.hop = hop.Narrow("", to.card.Bound())
	switch tainted := to.hop.Provenance() == handoff.Tainted; {
	case tainted && to.card.Sensitivity.Sensitive():
		return to.refuse(TaintedSensitive, "tainted work cannot reach a sensitive target")
	case tainted && rule.TrustedOnly:
		return to.refuse(PolicyDenied, "the work is tainted, and the rule allows only trusted work")
	case to.card.RequireMandate && !q.acting:
		return to.refuse(MandateRequired, "this target acts only under a mandate")
	case to.hop.Capability() != to.card.Bound() && !q.board.options.Forwarder.Enforces(to.card):
		return to.refuse(CapabilityUnenforceable, "the work is held to compute, but the target is full, and its transport cannot restrict it")
	}
	return to
}

func (q question) bySkill(skill string) route {
	return q.among(q.fleet.skilled[skill], func() route {
		return route{hop: q.trace}.refuse(UnknownTarget, "no agent that this caller may reach offers this skill")
	})
}

// byTool takes the cards that list a tool as theirs, or else the card of that name.
func (q question) byTool(tool string) route {
	return q.among(q.fleet.tools[tool], func() route { return q.byName(tool) })
}

// among returns the first route that is open and ready; failing that the first
// that is open; and failing that the first refusal that the caller may know of.
func (q question) among(cards []*Card, otherwise func() route) route {
	var open, closed *route
	for _, card := range cards {
		if _, allowed := q.fleet.policy.Decide(q.caller, card.Name); !allowed {
			continue
		}
		switch to := q.byName(card.Name); {
		case to.refusal == nil && q.board.Ready(card):
			return to
		case to.refusal == nil && open == nil:
			open = &to
		case to.refusal != nil && closed == nil:
			closed = &to
		}
	}
	switch {
	case open != nil:
		return *open
	case closed != nil:
		return *closed
	}
	return otherwise()
}
