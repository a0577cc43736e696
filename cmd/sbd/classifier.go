package main

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/sovereignty-go/protocol/dispatch"
	"github.com/sovereignty-go/protocol/dispatch/report"
	"github.com/sovereignty-go/protocol/dispatch/report/classifier"
	"github.com/sovereignty-go/protocol/dispatch/store"
	"github.com/sovereignty-go/protocol/internal/cli"
)

func trainingCommand(at *site) *cobra.Command {
	cmd := &cobra.Command{Use: "training", Short: "List the intents that were forwarded, and where to", Example: "  sbd training --all-time --limit 0 --json"}
	window, limit := windowFlags(cmd), cmd.Flags().Uint32("limit", 1000, "how many of the newest `ROWS`; 0 is all")
	return listing(at, cmd, "ID TIME TARGET GUESS INTENT", func(t *table) error {
		var rows uint32
		_, err := report.Events(t.ctx, t.store, store.Query{Since: window().Start(), Examples: true, Limit: int64(*limit)}, func(e *dispatch.Event) error {
			rows++
			return t.add(struct {
				ID         int64               `json:"id"`
				Time       time.Time           `json:"ts"`
				Intent     string              `json:"intent"`
				Target     string              `json:"target"`
				Prediction dispatch.Prediction `json:"prediction,omitzero"`
			}{e.ID, e.Time, e.Intent, e.Target, e.Prediction}, strconv.FormatInt(e.ID, 10), e.Time.Format(time.RFC3339), e.Target, e.Prediction.Target, e.Intent)
		})
		if rows > 0 && rows == *limit {
			t.Notef("These are the newest %d; --limit 0 gives all.", rows)
		}
		return err
	})
}

func classifierReportCommand(at *site) *cobra.Command {
	cmd := &cobra.Command{Use: "classifier-report", Short: "Score the classifier on intents that it had not seen"}
	window := windowFlags(cmd)
	return listing(at, cmd, "GUESSER RIGHT OF ACCURACY", func(t *table) error {
		e, err := classifier.Evaluate(t.ctx, t.store, window())
		if err != nil {
			return err
		} else if t.json {
			return t.JSON(e)
		} else if e.Samples == 0 {
			return nil
		}
		row := func(guesser string, score classifier.Score) error {
			return t.add(nil, guesser, fmt.Sprint(score.Correct), fmt.Sprint(e.Samples), report.Percent(score.Accuracy))
		}
		err = cmp.Or(row(e.Model+", replayed", e.Score), row("as logged at the time", e.Logged), row("always "+e.Commonest, e.Baseline), t.writer.Flush())
		fmt.Fprintf(t.Stdout, "\nFor classifier-assist: %s\n", e.Promotion.Reason)
		return err
	})
}

func classifierAssistCommand(at *site) *cobra.Command {
	cmd := &cobra.Command{
		Use: "classifier-assist --intent WORDS", Short: "Suggest a target that a caller may reach",
		Example: "  sbd classifier-assist --intent 'review this patch' --caller key:ci",
	}
	var q classifier.Question
	flags := cmd.Flags()
	flags.StringVar(&q.Intent, "intent", "", "a few `WORDS` on the purpose")
	flags.StringVar(&q.Caller.ID, "caller", "", "ask for this `CALLER`, such as key:ci (default: you)")
	node := flags.String("caller-node", "", "ask for the tailnet node of this `NAME`")
	tags := flags.StringArray("caller-tag", nil, "a `TAG` of that node, or its user:LOGIN; repeat it for more")
	flags.StringVar((*string)(&q.Provenance), "provenance", "", "tainted, if the payload would hold untrusted text")
	flags.Float64Var(&q.MinConfidence, "min-confidence", 0.5, "suggest nothing less likely than this `SHARE`")
	cmd.MarkFlagsOneRequired("intent")
	cmd.MarkFlagsMutuallyExclusive("caller", "caller-node")
	return listing(at, cmd, "TARGET CONFIDENCE MODEL", func(t *table) error {
		switch {
		case !(q.MinConfidence >= 0 && q.MinConfidence <= 1):
			return cli.Usagef("--min-confidence must be from 0 to 1")
		case flags.Changed("caller-node"):
			q.Caller.ID = "node:" + strings.TrimPrefix(*node, "node:")
		case !flags.Changed("caller"):
			me, err := localOrigin()
			if q.Caller = me.Caller; err != nil {
				return err
			}
		}
		if _, name, _ := strings.Cut(q.Caller.ID, ":"); name == "" {
			return cli.Usagef("a caller is node:NAME, key:NAME or local:USER")
		}
		for _, tag := range *tags {
			if !strings.Contains(tag, ":") {
				tag = "tag:" + tag
			}
			q.Caller.Groups = append(q.Caller.Groups, tag)
		}
		forwarder := at.forwarder()
		defer forwarder.Close()
		advice, err := classifier.Assist(t.ctx, t.store, forwarder, q)
		if err != nil {
			return err
		}
		if guess := advice.Recommendation; guess != nil {
			return t.add(advice, guess.Target, report.Percent(guess.Confidence), guess.Model)
		}
		return t.add(advice, "(none that is likely enough and may be reached)", "", "")
	})
}
