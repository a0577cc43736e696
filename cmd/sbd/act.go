package main

import (
	"context"
	"time"

	"github.com/spf13/cobra"

	"github.com/sovereignty-go/protocol/dispatch"
	"github.com/sovereignty-go/protocol/internal/cli"
	"github.com/sovereignty-go/protocol/mandate"
	"github.com/sovereignty-go/protocol/sovereignty"
)

func actCommand(at *site) *cobra.Command {
	var action dispatch.Action
	cmd := &cobra.Command{
		Use:   "act [--effect ID] FILE",
		Short: "Carry out a proposal under a mandate, as local:USER",
		Long: `Carry out a proposal under a mandate, as local:USER, and print the answer as JSON.
FILE is a proposal, or with --effect a review packet. No server needs to be running.

Exit status: 0 when it has run, now or earlier; 3 if it waits for approval; otherwise 1.`,
		Example: "  sbd act proposal.json\n  sbd act --effect fx_1 packet.json",
		Args:    cobra.ExactArgs(1),
		RunE: at.run(writing, func(j job) (err error) {
			if action.EffectID != "" {
				action.Packet, err = cli.ReadFile(j.args[0])
			} else {
				action.Proposal = new(sovereignty.Proposal)
				*action.Proposal, err = cli.Load(j.args[0], sovereignty.Parse[sovereignty.Proposal])
			}
			if err != nil {
				return err
			}
			return j.asLocalUser(func(ctx context.Context, board *dispatch.Switchboard, from dispatch.Origin) error {
				answer := board.Act(ctx, from, action)
				d := answer.Decision
				if err := j.JSON(answer); err != nil || d.OK() {
					return err
				}
				if j.Notef("sbd: %s: %s: %s", d.Outcome, d.Reason, d.Message); d.Outcome == dispatch.NeedsApproval {
					return cli.Exit(3)
				}
				return cli.Failed
			})
		}),
	}
	cmd.Flags().StringVar(&action.EffectID, "effect", "", "FILE is a packet; carry out its proposal with this `ID`")
	cmd.Flags().StringVar((*string)(&action.Provenance), "provenance", "", "tainted, if untrusted text led to this action")
	cmd.Flags().BoolVar(&action.DryRun, "dry-run", false, "only say whether the policy and a mandate's scope allow it")
	return cmd
}

func unsettledCommand(at *site) *cobra.Command {
	cmd := &cobra.Command{Use: "unsettled", Short: "List the actions that were charged, and may or may not have happened", Example: "  sbd unsettled"}
	return listing(at, cmd, "ID CALLER TARGET REASON TIME DECISION", func(t *table) error {
		list, err := t.store.Unsettled(t.ctx)
		for i := 0; i < len(list) && err == nil; i++ {
			u := list[i]
			err = t.add(u, shortID(u.CallID), u.Caller, u.Target, string(u.Reason), u.Time.Format(time.RFC3339), u.DecisionID)
		}
		return err
	})
}

func settleCommand(at *site) *cobra.Command {
	return &cobra.Command{
		Use: "settle ID done|failed", Short: "Record what became of an unsettled action; failed refunds it", Example: "  sbd settle 3f1c9a07b2e4 done",
		Args: cobra.ExactArgs(2),
		RunE: at.run(writing, func(j job) error {
			outcome := mandate.Outcome(j.args[1])
			if err := cli.OneOf("the outcome", outcome, mandate.Done, mandate.Failed); err != nil {
				return err
			}
			return j.store.Settle(j.ctx, j.args[0], outcome)
		}),
	}
}
