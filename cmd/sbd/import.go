package main

import (
	"context"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"github.com/sovereignty-go/protocol/dispatch/positif"
	"github.com/sovereignty-go/protocol/dispatch/store"
)

func importCommand(at *site) *cobra.Command {
	cmd := &cobra.Command{
		Use: "import FILE", Short: "Take over the policy, cards and events of a Positif database",
		Example: "  sbd import --dry-run positif.db\n  sbd init && sbd import positif.db", Args: cobra.ExactArgs(1),
	}
	dryRun, asJSON := cmd.Flags().Bool("dry-run", false, "only report what would behave differently"), resultFlag(cmd)
	work := func(j job) error {
		r, err := patiently(j.ctx, func(ctx context.Context, progress store.Progress) (positif.Report, error) {
			return positif.Import(ctx, j.args[0], j.store, positif.Options{Check: at.forwarder().Check, Progress: progress})
		})
		if err != nil {
			return err
		}
		var s sheet
		verb := map[bool]string{true: "Would import", false: "Imported"}[*dryRun]
		s.add(fmt.Sprintf("%s %d cards, %d rules and %d events. What will be different:", verb, r.Cards, r.Rules, r.Events))
		for _, d := range r.Differences {
			s.add("  "+d.Subject, d.Message)
		}
		return s.print(j.Output, *asJSON, r)
	}
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if *dryRun {
			return at.closed(work)(cmd, args)
		}
		at.timeout = time.Hour
		return at.run(writing, work)(cmd, args)
	}
	return cmd
}
