package main

import (
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"github.com/sovereignty-go/protocol/internal/cli"
	"github.com/sovereignty-go/protocol/mandate"
	"github.com/sovereignty-go/protocol/sovereignty"
)

func approvalsCommand(at *site) *cobra.Command {
	cmd := &cobra.Command{Use: "approvals", Short: "List the calls that wait for a person", Example: "  sbd approvals"}
	return listingWith(writing, at, cmd, "ID CALLER TARGET EFFECT APPROVALS EXPIRES", func(t *table) error {
		waiting, err := t.store.Waiting(t.ctx)
		for i := 0; i < len(waiting) && err == nil; i++ {
			p := waiting[i]
			var call *mandate.Call
			if call, err = mandate.ParseCall(p.Call); err != nil {
				break
			}
			row := struct {
				ID        mandate.ID           `json:"id"`
				Caller    string               `json:"caller"`
				Target    string               `json:"target"`
				Approvals int                  `json:"approvals"`
				Expires   time.Time            `json:"expires"`
				Proposal  sovereignty.Proposal `json:"proposal"`
			}{p.CallID, p.Caller, p.Target, len(p.Approvals), p.Expires, call.Proposal()}
			err = t.add(row, shortID(row.ID), row.Caller, row.Target, row.Proposal.EffectType, fmt.Sprint(row.Approvals), row.Expires.Format(time.RFC3339))
		}
		return err
	})
}

func approveCommand(at *site) *cobra.Command {
	var (
		keyFile string
		yes     bool
	)
	cmd := &cobra.Command{
		Use: "approve ID --key FILE", Short: "Show a parked call, ask, and sign an approval of it", Example: "  sbd approve 3f1c9a07b2e4 --key ~/.ssh/id_ed25519",
		Long: "Show a parked call, ask, and sign an approval of exactly that call.\nThe action runs, once, when its caller sends it again.",
		Args: cobra.ExactArgs(1),
		RunE: at.run(writing, func(j job) error {
			call, err := j.store.ParkedCall(j.ctx, j.args[0])
			if err != nil {
				return err
			}
			key, err := cli.Approver(call, keyFile, yes)
			if err != nil {
				return err
			}
			return j.store.Approve(j.ctx, call, key)
		}),
	}
	cli.RequiredFlag(cmd, &keyFile, "key", cli.KeyUsage)
	cmd.Flags().BoolVar(&yes, "yes", false, "do not ask")
	return cmd
}

func rejectCommand(at *site) *cobra.Command {
	return &cobra.Command{
		Use: "reject ID", Short: "Refuse a parked call, for good", Example: "  sbd reject 3f1c9a07b2e4", Args: cobra.ExactArgs(1),
		RunE: at.run(writing, func(j job) error {
			call, err := j.store.ParkedCall(j.ctx, j.args[0])
			if err != nil {
				return err
			}
			return j.store.Reject(j.ctx, call.ID())
		}),
	}
}
