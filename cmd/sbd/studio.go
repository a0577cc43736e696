package main

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/sovereignty-go/protocol/dispatch"
	"github.com/sovereignty-go/protocol/dispatch/handoff"
	"github.com/sovereignty-go/protocol/dispatch/store"
	"github.com/sovereignty-go/protocol/dispatch/studio"
	"github.com/sovereignty-go/protocol/internal/cli"
)

// studio tries a policy file on the stored cards. With no file it is the stored policy.
func (j job) studio(path string) (*studio.Studio, []dispatch.PolicyTest, error) {
	fleet, err := j.store.Fleet(j.ctx)
	if err != nil {
		return nil, nil, err
	}
	file := dispatch.PolicyFile{Rules: fleet.Rules()}
	if path != "" {
		if file, err = cli.Load(path, dispatch.ParsePolicy); err != nil {
			return nil, nil, err
		}
	}
	s, err := studio.New(fleet.Cards(), file.Rules, j.site.forwarder())
	return s, file.Tests, err
}

// testPolicy runs a file's tests on the stored cards.
func testPolicy(j job, file dispatch.PolicyFile) error {
	fleet, err := j.store.Fleet(j.ctx)
	if err != nil {
		return err
	}
	s, err := studio.New(fleet.Cards(), file.Rules, j.site.forwarder())
	if err != nil {
		return err
	}
	failures := s.Test(file.Tests)
	for _, failure := range failures {
		j.Notef("%s: %s", failure.Subject, failure.Message)
	}
	if len(failures) > 0 {
		return fmt.Errorf("%d of %d tests failed, so the policy was not applied", len(failures), len(file.Tests))
	}
	return nil
}

func policyLintCommand(at *site) *cobra.Command {
	cmd := &cobra.Command{
		Use: "policy-lint [--policy FILE]", Short: "Find mistakes in a policy, and run its tests",
		Example: "  sbd policy-lint --policy candidate.json\n  sbd policy-lint --policy candidate.json --cards cards/ --strict",
	}
	path := cmd.Flags().String("policy", "", "the policy `FILE` (default the stored policy)")
	folder := cmd.Flags().String("cards", "", "use the cards in `FOLDER`, and no database")
	strict, asJSON := cmd.Flags().Bool("strict", false, "exit 1 on a warning too"), resultFlag(cmd)
	report := func(j job, s *studio.Studio, tests []dispatch.PolicyTest) error {
		failures := s.Test(tests)
		findings := slices.Concat(failures, s.Lint())
		var lines sheet
		for _, f := range findings {
			lines.add(f.Severity, f.Code, f.Subject, f.Message)
		}
		lines.add(fmt.Sprintf("Warnings: %d. Tests passed: %d of %d.", len(findings)-len(failures), len(tests)-len(failures), len(tests)))
		ok := len(failures) == 0 && (!*strict || len(findings) == 0)
		err := lines.print(j.Output, *asJSON, struct {
			OK       bool             `json:"ok"`
			Findings []studio.Finding `json:"findings"`
		}{ok, findings})
		if err == nil && !ok {
			return cli.Failed
		}
		return err
	}
	fromFiles := at.closed(func(j job) error {
		var cards []*dispatch.Card
		file, err := cli.Load(*path, dispatch.ParsePolicy)
		if err == nil && *folder != "" {
			cards, err = loadCards(*folder)
		} else if err == nil {
			j.Notef("There is no database, so there are no cards to try the rules on. Give --db or --cards.")
		}
		if err != nil {
			return err
		}
		s, err := studio.New(cards, file.Rules, at.forwarder())
		if err != nil {
			return err
		}
		return report(j, s, file.Tests)
	})
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		named := cmp.Or(at.db, os.Getenv("SBD_DB")) != ""
		if *folder != "" && *path == "" {
			return cli.Usagef("--cards needs --policy")
		} else if *folder != "" {
			return fromFiles(cmd, args)
		}
		err := at.run(reading, func(j job) error {
			s, tests, err := j.studio(*path)
			if err != nil {
				return err
			}
			return report(j, s, tests)
		})(cmd, args)
		if errors.Is(err, store.ErrMissing) && !named && *path != "" {
			return fromFiles(cmd, args)
		}
		return err
	}
	return cmd
}

func policyDiffCommand(at *site) *cobra.Command {
	cmd := &cobra.Command{Use: "policy-diff --policy FILE", Short: "Show who would gain or lose what under a policy", Example: "  sbd policy-diff --policy candidate.json"}
	path, asJSON := cli.RequiredFlag(cmd, new(string), "policy", "the candidate policy `FILE`"), resultFlag(cmd)
	days := cmd.Flags().Uint16("window-days", 7, "decide again the requests of this many `DAYS`; 0 is all time")
	limit := cmd.Flags().Uint32("limit", 50_000, "but only among the log's newest `ROWS`; 0 is all")
	allTime := cmd.Flags().Bool("all-time", false, "decide again every recorded request")
	cmd.RunE = at.run(reading, func(j job) error {
		current, _, err := j.studio("")
		candidate, tests, candidateErr := j.studio(*path)
		if err = cmp.Or(err, candidateErr); err != nil {
			return err
		}
		filter, scope := dispatch.EventFilter{}, "the whole log"
		if *allTime || *days == 0 {
			if cmd.Flags().Changed("limit") {
				filter.Newest = int64(*limit)
			}
		} else {
			filter, scope = dispatch.EventFilter{Newest: int64(*limit), Since: time.Now().AddDate(0, 0, -int(*days))}, fmt.Sprintf("the last %d days", *days)
		}
		if filter.Newest > 0 {
			scope += fmt.Sprintf(", among the newest %d rows", filter.Newest)
		}
		d, err := current.Diff(j.ctx, candidate, j.store, filter)
		if err != nil {
			return err
		}
		if failed := len(candidate.Test(tests)); failed > 0 {
			j.Notef("%d of the file's tests fail: see policy-lint.", failed)
		}
		return diffSheet(d, scope).print(j.Output, *asJSON, d)
	})
	return cmd
}

func diffSheet(d studio.Diff, scope string) (s sheet) {
	for i, rules := range [][]string{d.Added, d.Removed, d.Changed} {
		for _, rule := range rules {
			s.add("+-~"[i:i+1] + " " + rule)
		}
	}
	s.add(fmt.Sprintf("Changes in access: %d.", len(d.Access)))
	for _, a := range d.Access {
		s.add("  "+a.Caller, map[bool]string{true: "gains", false: "loses"}[a.Gains], a.Target, a.Before+" -> "+a.After)
	}
	differ := 0
	for _, r := range d.Recorded {
		differ += r.Count
	}
	s.add(fmt.Sprintf("%d of %d recorded requests would have gone differently (%s).", differ, d.Examined, scope))
	for _, r := range d.Recorded {
		s.add("  "+r.Caller, r.Would.Target, r.Count, r.Would.Reason, fmt.Sprint("last at row ", r.LastEvent))
	}
	return s
}

func policySimulateCommand(at *site) *cobra.Command {
	var request dispatch.Request
	cmd := &cobra.Command{
		Use: "policy-simulate --caller CALLER --target NAME", Short: "Show which rule would decide a request",
		Example: "  sbd policy-simulate --caller key:ci --target codex\n  sbd policy-simulate --policy candidate.json --caller-node pc.example.ts.net --caller-tag tag:ci --target hermes",
	}
	flags, asJSON := cmd.Flags(), resultFlag(cmd)
	path := flags.String("policy", "", "the policy `FILE` (default the stored policy)")
	name := flags.String("caller", "", "the `CALLER`: node:NAME, key:NAME, local:USER or agent:CARD")
	flags.StringVar(name, "caller-node", "", "the same, for a tailnet node's `NAME`")
	groups := flags.StringArray("caller-tag", nil, "a tag:`NAME` that the node has, or its user:LOGIN; may be repeated")
	flags.StringVar(&request.Target, "target", "", "the card's `NAME`, or auto with --capability")
	flags.StringVar(&request.Skill, "capability", "", "choose the card by this `SKILL`")
	flags.StringVar((*string)(&request.Provenance), "provenance", string(handoff.Trusted), "trusted or tainted")
	flags.StringVar((*string)(&request.MaxCapability), "max-capability", "", "compute or full")
	flags.String("payload", "", "has no effect: no decision looks at it")
	flags.String("intent", "", "has no effect either")
	cmd.MarkFlagsOneRequired("caller", "caller-node")
	cmd.MarkFlagsOneRequired("target", "capability")
	cmd.RunE = at.run(reading, func(j job) error {
		caller, err := dispatch.ParseCaller(*name, *groups...)
		if err != nil {
			return cli.Usagef("%w", err)
		}
		s, _, err := j.studio(*path)
		if err != nil {
			return err
		}
		v := s.Simulate(caller, request)
		var lines sheet
		lines.add("decision", strings.TrimSuffix(string(v.Reason)+": "+v.Message, ": "))
		lines.add("rule", cmp.Or(v.Rule, "none"))
		lines.add("target", v.Target)
		lines.add("runs as", fmt.Sprintf("%s, %s", v.Provenance, v.Capability))
		return lines.print(j.Output, *asJSON, v)
	})
	return cmd
}
