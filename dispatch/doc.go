// Package dispatch is an agent switchboard: it decides who may reach which
// agent, forwards the work, and records what happened. The decision looks at
// metadata only.
//
// Start with [New], and call [Switchboard.Dispatch]. It takes each request
// through four steps, which a program can also take one by one: see [Run].
// Everything outside the rules sits behind a small interface: the [Store], the
// [Forwarder], the [Limiter] and the [Classifier]. To ask a policy a question
// without any of them, use [NewPolicy].
package dispatch
