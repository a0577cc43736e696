package mandate

import (
	"crypto"
	"errors"
	"fmt"

	"github.com/sovereignty-go/protocol/internal/jws"
)

var (
	// ErrNoSuchCall is the error for settling a call that the ledger never allowed.
	ErrNoSuchCall = errors.New("the ledger has not allowed a call with this id")
	// ErrSettled is the error for changing an outcome that is final.
	ErrSettled = errors.New("the call's outcome is final")
)

// Settle records how an allowed call ended, inside a writing transaction, and
// returns the receipt. Repeating an outcome changes nothing, and returns the
// same receipt. Only the executor may settle: an agent that could say "failed"
// could spend its budget twice.
func Settle(tx Tx, gateKey crypto.Signer, call ID, outcome Outcome) (string, error) {
	if outcome != Done && outcome != Failed && outcome != Unknown {
		return "", errOutcome
	}
	record, found, err := tx.Call(call)
	switch {
	case err != nil:
		return "", err
	case !found:
		return "", ErrNoSuchCall
	case record.Outcome == outcome:
		return storedReceipt(tx, record.Settled)
	case record.Outcome == Done || record.Outcome == Failed:
		return "", fmt.Errorf("%w: it is %s", ErrSettled, record.Outcome)
	}
	token, err := storedReceipt(tx, record.Allowed)
	if err != nil {
		return "", err
	}
	// The ledger is believed here, as it is about totals. An audit checks both.
	allowed, err := readReceipt(token, func(jws.Token) error { return nil })
	if err != nil || allowed.Call != call {
		return "", fmt.Errorf("%w: receipt %d is not this call's", ErrAudit, record.Allowed)
	}
	receipt := Receipt{Call: call, Links: allowed.Links, Verdict: Allow, Reason: Allowed, Outcome: outcome}
	if err := receipt.place(tx); err != nil {
		return "", err
	}
	for _, charge := range allowed.Charges {
		if outcome != Failed || !charge.Refundable {
			continue
		}
		if refunded, err := refund(tx, allowed, charge); err != nil {
			return "", err
		} else if refunded {
			receipt.Refunds = append(receipt.Refunds, charge)
		}
	}
	if err := tx.PutCall(call, CallRecord{record.Allowed, receipt.Sequence, outcome}); err != nil {
		return "", err
	}
	return receipt.append(tx, gateKey)
}

func storedReceipt(tx Tx, sequence int64) (string, error) {
	tokens, err := tx.Receipts(sequence, 1)
	if err != nil {
		return "", err
	}
	if len(tokens) == 0 {
		return "", fmt.Errorf("%w: receipt %d is missing", ErrAudit, sequence)
	}
	return tokens[0], nil
}
