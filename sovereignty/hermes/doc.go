// Package hermes gives Hermes, or any MCP client, a local_llm_router tool. The
// agent names a private file and gets a review packet, and never the file's text.
//
// Start with [New]. Serve [Adapter.Server] on standard input, or
// [Adapter.Handler] over HTTP. [Convert] makes the same report of what another
// router has already answered.
//
// An agent may show any error of this package to its cloud model, so none holds
// a path, an address or text from a file or a model.
package hermes
