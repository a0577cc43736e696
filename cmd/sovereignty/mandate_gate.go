package main

import (
	"cmp"
	"context"
	"crypto"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/sovereignty-go/protocol/internal/cli"
	"github.com/sovereignty-go/protocol/mandate"
	"github.com/sovereignty-go/protocol/mandate/ledger"
	"github.com/sovereignty-go/protocol/sovereignty"
)

const (
	ledgerUsage = "the ledger `DB`: a SQLite file, or a postgres:// URL"
	// needsApproval is the exit status of a call that waits for a person.
	needsApproval cli.Exit = 3
)

// gateFlags name a ledger and the key that signs its receipts.
type gateFlags struct{ location, keyFile string }

func (f *gateFlags) register(cmd *cobra.Command) {
	cli.RequiredFlag(cmd, &f.location, "ledger", ledgerUsage)
	cmd.Flags().StringVar(&f.keyFile, "gate-key", "", "the `FILE` with the key that signs receipts (default DB.key; required for PostgreSQL)")
}

// open returns a ledger for the caller to close.
func (f *gateFlags) open(ctx context.Context, options ledger.Options) (_ *ledger.Ledger, key crypto.Signer, err error) {
	store, err := ledger.Open(ctx, f.location, options)
	if err != nil {
		return nil, nil, err
	}
	path, err := store.EnsureKey(ctx, f.keyFile)
	if err == nil {
		key, err = cli.LoadSigner(path)
	}
	if err != nil {
		_ = store.Close()
		return nil, nil, fmt.Errorf("--gate-key: %w", err)
	}
	return store, key, nil
}

func authorizeCommand() *cobra.Command {
	var (
		flags                    gateFlags
		audience                 string
		rootFiles, approvalFiles []string
	)
	cmd := &cobra.Command{
		Use:   "authorize --ledger DB --root ISSUER.pub --aud GATE CALL",
		Short: "Decide a call, and charge its budgets",
		Long: `Print the decision as JSON. If the call is allowed, carry out the "proposal" in
that output, never another copy, and then run 'settle'. The ledger and its key
are created if need be. Always give a gate the same ledger: in a new one, every
budget is whole and nothing is revoked.

Exit status: 0 for allow, 1 for deny, 3 for needs_approval.`,
		Example: `  sovereignty mandate authorize --ledger gate.db --root me.pub --aud laptop call
  sovereignty mandate authorize --ledger gate.db --root me.pub --aud laptop --approval approval call`,
		Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			roots, badRoot := loadEach(rootFiles, loadPublic)
			approvals, badApproval := loadEach(approvalFiles, func(path string) (string, error) { return cli.LoadToken(path, asText) })
			call, badCall := cli.LoadToken(args[0], asText)
			if err := cmp.Or(nonEmpty(cmd, "aud"), badRoot, badApproval, badCall); err != nil {
				return err
			}
			store, key, err := flags.open(cmd.Context(), ledger.Options{})
			if err != nil {
				return cmp.Or(cli.PrintJSON(mandate.Decision{Verdict: mandate.Deny, Reason: mandate.LedgerUnavailable}), err)
			}
			defer store.Close()
			gate, err := mandate.NewGate(mandate.Config{Audience: audience, Roots: roots, Ledger: store, Key: key})
			if err != nil {
				return err
			}
			return printDecision(gate.Authorize(cmd.Context(), call, approvals...))
		},
	}
	flags.register(cmd)
	cli.RequiredFlag(cmd, &audience, "aud", "this `GATE`'s name")
	cmd.Flags().StringArrayVar(&rootFiles, "root", nil, "trust grants from the public key in `FILE`; may be repeated")
	cmd.Flags().StringArrayVar(&approvalFiles, "approval", nil, "an approval `FILE`; may be repeated")
	_ = cmd.MarkFlagRequired("root")
	return cmd
}

func printDecision(decision mandate.Decision) error {
	answer := struct {
		mandate.Decision
		Proposal *sovereignty.Proposal `json:"proposal,omitzero"`
	}{Decision: decision}
	proposal, refused := decision.Proposal()
	if refused == nil {
		answer.Proposal = &proposal
	} else if decision.Verdict == mandate.NeedsApproval {
		refused = needsApproval
	}
	return cmp.Or(cli.PrintJSON(answer), refused)
}

func settleCommand() *cobra.Command {
	var flags gateFlags
	outcomes := []mandate.Outcome{mandate.Done, mandate.Failed, mandate.Unknown}
	cmd := &cobra.Command{
		Use:   "settle --ledger DB CALL_ID done|failed|unknown",
		Short: "Record how an allowed call ended",
		Long: `'failed' means that the action certainly did not happen, and refunds amounts.
After an error that leaves any doubt, say 'unknown', which stays charged.
'done' and 'failed' are final.`,
		Example: `  sovereignty mandate settle --ledger gate.db "$(jq -r .call_id decision.json)" done`,
		Args:    cobra.ExactArgs(2),
		RunE: func(cmd *cobra.Command, args []string) error {
			settled := struct {
				Call    mandate.ID      `json:"call_id"`
				Outcome mandate.Outcome `json:"outcome"`
				Receipt string          `json:"receipt"`
			}{Outcome: mandate.Outcome(args[1])}
			if err := settled.Call.UnmarshalText([]byte(args[0])); err != nil {
				return cli.Usagef("CALL_ID is the call_id that 'authorize' printed: %v", err)
			}
			if err := cli.OneOf("the outcome", settled.Outcome, outcomes...); err != nil {
				return err
			}
			store, key, err := flags.open(cmd.Context(), ledger.Options{MustExist: true})
			if err != nil {
				return err
			}
			defer store.Close()
			if err := store.Update(cmd.Context(), func(tx mandate.Tx) (err error) {
				settled.Receipt, err = mandate.Settle(tx, key, settled.Call, settled.Outcome)
				return err
			}); err != nil {
				return err
			}
			return cli.PrintJSON(settled)
		},
		ValidArgsFunction: cli.Complete(outcomes...),
	}
	flags.register(cmd)
	return cmd
}
