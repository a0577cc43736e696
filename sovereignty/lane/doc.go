// Package lane turns private input into a review packet that is safe to hand
// to a cloud agent.
//
// Start with [New], and give it a [Model]: a [Client] for a local
// OpenAI-compatible server, or a [ModelFunc] of your own rules. Then call
// [Lane.Prepare].
//
// Whatever the model answers is untrusted. The lane masks credentials, holds
// proposals to the policy, cuts quotes, measures the packet against the input
// and signs the evidence. It acts on nothing. A run that fails has telemetry
// and a health record, and never a packet.
package lane
