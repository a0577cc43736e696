// Package sovereignty reads, checks and writes the Sovereignty contracts: the
// review packet that a local model hands to a main agent, and the records
// around it.
//
// Start with [Parse] to read a document and [NewPacket] to build a packet. A
// [Validator] adds a [Policy] and a [Budget], and [Decide] picks a backend.
//
// Every contract has a type here. Each refuses an invalid document in both
// directions, through encoding/json too, with [schemas.Violations]. Members
// whose value is fixed, such as schema_version, have no field: marshalling
// writes them.
package sovereignty
