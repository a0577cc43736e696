package main

import (
	"cmp"
	"strconv"
	"time"

	"github.com/spf13/cobra"

	"github.com/sovereignty-go/protocol/dispatch"
	"github.com/sovereignty-go/protocol/dispatch/report"
	"github.com/sovereignty-go/protocol/dispatch/store"
	"github.com/sovereignty-go/protocol/internal/cli"
)

var (
	eventKinds    = []dispatch.EventKind{dispatch.EventDenial, dispatch.EventReplay, dispatch.EventForward, dispatch.EventOutcome, dispatch.EventChange}
	eventOutcomes = []dispatch.Outcome{dispatch.Completed, dispatch.Replayed, dispatch.Denied, dispatch.Failed, dispatch.Unknown, dispatch.NeedsApproval}
)

func eventsCommand(at *site) *cobra.Command {
	cmd := &cobra.Command{
		Use: "events", Short: "Show, search or follow the audit log",
		Example: "  sbd events --outcome denied --caller key:ci\n  sbd events --follow\n  sbd events --trace TRACE --tree\n  sbd events --all-time --limit 0 --json",
	}
	var query store.Query
	flags, window := cmd.Flags(), windowFlags(cmd)
	limit := flags.Uint32("limit", 50, "how many of the newest `ROWS`; 0 is all")
	follow := flags.BoolP("follow", "f", false, "go on to show new rows as they are written")
	tree := flags.Bool("tree", false, "draw the whole of --trace as a tree")
	flags.StringVar(&query.TraceID, "trace", "", "only the trace with this `ID`, however old")
	flags.StringVar(&query.Caller, "caller", "", "only this `CALLER`, such as key:ci")
	flags.StringVar(&query.Target, "target", "", "only the target of this `NAME`")
	flags.StringVar((*string)(&query.Kind), "kind", "", "only this `KIND`: denial, replay, forward, outcome or change")
	flags.StringVar((*string)(&query.Outcome), "outcome", "", "only this `OUTCOME`, such as denied or failed")
	flags.StringVar((*string)(&query.Reason), "reason", "", "only this `REASON`, such as no_policy")
	cli.Choices(cmd, "kind", eventKinds...)
	cli.Choices(cmd, "outcome", eventOutcomes...)
	for _, filter := range []string{"follow", "limit", "caller", "target", "kind", "outcome", "reason", "window-days"} {
		cmd.MarkFlagsMutuallyExclusive("tree", filter)
	}
	return listing(at, cmd, "ID TIME TRACE KIND CALLER TARGET OUTCOME REASON DETAIL", func(t *table) error {
		if err := cmp.Or(
			cli.OneOf("--kind", cmp.Or(query.Kind, eventKinds[0]), eventKinds...),
			cli.OneOf("--outcome", cmp.Or(query.Outcome, eventOutcomes[0]), eventOutcomes...),
		); err != nil {
			return err
		}
		if *tree {
			return printTrace(t, query.TraceID)
		}
		if query.Limit = int64(*limit); query.TraceID == "" || flags.Changed("window-days") {
			query.Since = window().Start()
		}
		show := func(e *dispatch.Event) error {
			return t.add(e, strconv.FormatInt(e.ID, 10), e.Time.Format(time.RFC3339), e.TraceID, string(e.Kind), e.Caller, e.Target,
				string(e.Outcome), string(e.Reason), cmp.Or(e.Message, e.Intent))
		}
		if !*follow {
			_, err := report.Events(t.ctx, t.store, query, show)
			if err == nil && t.rows == 0 && !t.json && !query.Since.IsZero() {
				t.Notef("This looked at %v; --all-time looks further back.", window())
			}
			return err
		}
		ctx, release := cli.UntilStopped(t.ctx)
		defer release()
		return report.Follow(ctx, t.store, query, show, func() error { return cmp.Or(t.writer.Flush(), t.Flush()) })
	})
}

func printTrace(t *table, id string) error {
	if id == "" {
		return cli.Usagef("--tree needs --trace ID")
	}
	roots, err := report.Trace(t.ctx, t.store, id)
	if err != nil {
		return err
	} else if t.json {
		for _, root := range roots {
			err = cmp.Or(err, t.JSON(root))
		}
		return err
	}
	t.header = "TARGET CALLER PROVENANCE OUTCOME REASON TOOK DETAIL"
	report.Walk(roots, func(branch string, hop *report.Hop) {
		err = cmp.Or(err, t.add(nil, branch+cmp.Or(hop.Target, "-"), hop.Caller, string(hop.Provenance), cmp.Or(string(hop.Outcome), "unfinished"),
			string(hop.Reason), report.Milliseconds(float64(hop.LatencyUS)/1000), cmp.Or(hop.Message, hop.Intent)))
	})
	return err
}
