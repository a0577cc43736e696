package main

import (
	"context"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"github.com/sovereignty-go/protocol/dispatch/store"
	"github.com/sovereignty-go/protocol/internal/cli"
)

// retentionCommand gives a command the flags that say what to keep.
func retentionCommand(at *site, mode access, cmd *cobra.Command, work func(j job, keep store.Retention, asJSON bool) error) *cobra.Command {
	const day, century = 24 * time.Hour, 36500
	days := cmd.Flags().Float64("events-days", float64(store.DefaultKeepEvents/day), "keep audit rows for this many `DAYS`")
	hours := cmd.Flags().Float64("idempotency-hours", 0, "end idempotency keys after this many `HOURS` (default when they expire, after 24)")
	asJSON := resultFlag(cmd)
	cmd.RunE = at.run(mode, func(j job) error {
		keep := store.Retention{Events: time.Duration(*days * float64(day)), Results: time.Duration(*hours * float64(time.Hour))}
		valid := *days <= century && keep.Events > 0 && *hours <= century*24 && (keep.Results > 0 || !cmd.Flags().Changed("idempotency-hours"))
		if !valid {
			return cli.Usagef("--events-days and --idempotency-hours must be more than 0, and at most 100 years")
		}
		return work(j, keep, *asJSON)
	})
	return cmd
}

func retentionReportCommand(at *site) *cobra.Command {
	cmd := &cobra.Command{Use: "retention-report", Short: "Show what prune would remove", Example: "  sbd retention-report --events-days 30"}
	return retentionCommand(at, reading, cmd, func(j job, keep store.Retention, asJSON bool) error {
		r, err := j.store.RetentionReport(j.ctx, keep)
		if err != nil {
			return err
		}
		var s sheet
		s.add("", "STORED", "TO PRUNE", "NOTE")
		s.add("audit rows", r.Totals.Events, r.Eligible.Events, "those before "+moment(r.EventCutoff))
		s.add("idempotency keys", r.Totals.Idempotency, r.Eligible.Idempotency, fmt.Sprintf("%d never expire", r.Permanent))
		s.add(fmt.Sprintf("Last prune: %s. Rows pruned so far: %d.", moment(r.LastPrune), r.Pruned))
		return s.print(j.Output, asJSON, r)
	})
}

func pruneCommand(at *site) *cobra.Command {
	cmd := &cobra.Command{
		Use: "prune", Short: "Remove old audit rows, beside a live server",
		Long: `Remove old audit rows and expired idempotency keys, in batches, beside a live server.

Rows are verified before they go, and a signed anchor takes their place. The keys
of actions and of unknown outcomes are never removed.`,
		Example: "  sbd prune --events-days 30",
	}
	batch := cmd.Flags().Int("batch-size", store.DefaultBatch, "remove this many `ROWS` at a time")
	return retentionCommand(at, writing, cmd, func(j job, keep store.Retention, asJSON bool) error {
		removed, err := patiently(j.ctx, func(ctx context.Context, progress store.Progress) (store.Counts, error) {
			return j.store.Prune(ctx, keep, *batch, progress)
		})
		if err != nil {
			return fmt.Errorf("stopped after %d rows: %w", removed.Events, err)
		}
		return sheet{{fmt.Sprintf("Pruned %d audit rows and %d idempotency keys.", removed.Events, removed.Idempotency)}}.print(j.Output, asJSON, removed)
	})
}
