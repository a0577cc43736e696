// Package mandate lets a person give an agent signed authority that can be
// delegated, capped, approved and revoked.
//
// Start with [ParseScope] and [Grant]. The holder can pass a narrower part on
// with [Mandate.Attenuate], and asks to act with [Mandate.Call]. A [Gate]
// answers: a call must pass every link of the chain on its own, so a link can
// only subtract. [Guard.Do] does that whole round for a Go function.
//
// A gate keeps what it has allowed in a [Ledger]: [MemoryLedger] for one run
// of one process, or package ledger for SQLite and PostgreSQL.
package mandate
