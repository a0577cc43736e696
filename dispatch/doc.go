// Package dispatch is an agent switchboard: it decides who may reach which
// agent, forwards the work, and records what happened. The decision looks at
// metadata only.
package dispatch
