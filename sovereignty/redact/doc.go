// Package redact finds credentials, host-local addresses and private paths,
// and removes or masks them.
//
// Start with [New]. The zero [Options] find everything:
//
//	r := redact.New(redact.Options{})
//	safe := r.Text("connect 10.0.0.7:5432 with --password s3cr3t")
//
// Then choose by what you hold:
//
//   - text: [Redactor.Text], or [Redactor.Find] for positions only
//   - a stream or a log: [Redactor.NewWriter], [Redactor.NewHandler]
//   - JSON whose shape must stay: [Redactor.Mask]
//   - a packet's model_metadata: [Redactor.Metadata]
//
// Nothing in the input can switch redaction off, redacting twice changes
// nothing more, time is linear in the input, and a [Finding] never holds a
// value. A secret with no known format and no telling name beside it is not
// found: see docs/redaction.md for the limits and the measured rates.
package redact
