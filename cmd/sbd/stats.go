package main

import (
	"cmp"

	"github.com/spf13/cobra"

	"github.com/sovereignty-go/protocol/dispatch/report"
)

// windowFlags adds --window-days and --all-time, and returns what reads them.
func windowFlags(cmd *cobra.Command) func() report.Window {
	days := cmd.Flags().Uint16("window-days", uint16(report.Week), "look back this many `DAYS`; 0 is all time")
	all := cmd.Flags().Bool("all-time", false, "look at all that the log has kept")
	cmd.MarkFlagsMutuallyExclusive("window-days", "all-time")
	return func() report.Window {
		if *all {
			return report.AllTime
		}
		return report.Window(*days)
	}
}

func statsCommand(at *site) *cobra.Command {
	cmd := &cobra.Command{Use: "stats", Short: "Count requests, denials and latency for each target", Example: "  sbd stats\n  sbd stats --all-time --json"}
	window := windowFlags(cmd)
	return listing(at, cmd, "TARGET "+report.FigureColumns, func(t *table) error {
		stats, err := report.Summarize(t.ctx, t.store, window())
		if err != nil {
			return err
		} else if t.json {
			return t.JSON(stats)
		}
		for _, name := range stats.Busiest() {
			err = cmp.Or(err, t.add(nil, append([]string{name}, stats.Targets[name].Cells()...)...))
		}
		return cmp.Or(err, t.add(nil, append([]string{"(all, " + stats.Window.String() + ")"}, stats.Cells()...)...))
	})
}
