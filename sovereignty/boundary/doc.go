// Package boundary measures how much private text leaves the machine, and can
// stop it.
//
// Start with [Open], which indexes the private sources. A [Meter] reads
// outgoing requests against that index and gives the evidence for a packet. A
// [Transport] puts a meter in the path of any http.Client, and [NewProxy] puts
// it in front of programs that are not written in Go.
//
// The meter finds quotation. It cannot find paraphrase, nor traffic that does
// not pass through it.
package boundary
