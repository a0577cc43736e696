package main

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/sovereignty-go/protocol/dispatch"
	"github.com/sovereignty-go/protocol/internal/cli"
)

// ruleCommand gives a command the flags that name a rule, and runs it with that rule.
func ruleCommand(at *site, cmd *cobra.Command, rule *dispatch.Rule, work func(job) error) *cobra.Command {
	flags := cmd.Flags()
	cli.RequiredFlag(cmd, &rule.Caller, "caller", "the `CALLER`: node:NAME, tag:NAME, user:LOGIN, key:NAME, local:USER, agent:CARD, or '*' for any")
	flags.StringVar(&rule.Tag, "tag", "", "a tag:`NAME` that the caller must have as well")
	cli.RequiredFlag(cmd, &rule.Target, "target", "a card's `NAME`, or '*' for any")
	flags.BoolVar(&rule.Deny, "deny", false, "deny, whatever else allows")
	cmd.RunE = at.run(writing, func(j job) (err error) {
		if *rule, err = rule.Normal(); err != nil {
			return cli.Usagef("%w", err)
		}
		return work(j)
	})
	return cmd
}

func policyAddCommand(at *site) *cobra.Command {
	var rule dispatch.Rule
	cmd := &cobra.Command{
		Use: "policy-add --caller CALLER --target NAME", Short: "Allow or deny a caller to reach a target",
		Example: "  sbd policy-add --caller tag:ci --target codex\n  sbd policy-add --caller '*' --target prod --deny",
	}
	cmd.Flags().BoolVar(&rule.TrustedOnly, "trusted-only", false, "refuse tainted work, even for a target that is not sensitive")
	cmd.Flags().BoolVar(&rule.Taints, "taint", false, "count all of this caller's work for the target as tainted")
	cmd.Flags().StringVar(&rule.Note, "note", "", "a `REMARK` for people")
	return ruleCommand(at, cmd, &rule, func(j job) error {
		if err := j.store.PutRule(j.ctx, rule); err != nil {
			return err
		}
		j.Notef("Added the rule %q.", rule)
		return warnOfIdleRules(j, rule)
	})
}

// warnOfIdleRules points out rules that do nothing today, as a misspelt deny would.
func warnOfIdleRules(j job, rules ...dispatch.Rule) error {
	fleet, err := j.store.Fleet(j.ctx)
	if err != nil {
		return err
	}
	for _, rule := range rules {
		switch {
		case rule.Target != dispatch.Any && fleet.Card(rule.Target) == nil:
			j.Notef("The rule %q names no card yet.", rule)
		case strings.HasPrefix(rule.Caller, "node:") && !strings.Contains(rule.Caller, "."):
			j.Notef("The rule %q needs the node's full name, such as laptop.example.ts.net.", rule)
		case rule.Taints && rule.TrustedOnly:
			j.Notef(`The rule %q admits nothing: it needs "trusted_provenance": 1, or "allowed_provenance": "any".`, rule)
		}
	}
	return nil
}

func policyRemoveCommand(at *site) *cobra.Command {
	var rule dispatch.Rule
	cmd := &cobra.Command{Use: "policy-remove --caller CALLER --target NAME", Short: "Remove a rule", Example: "  sbd policy-remove --caller '*' --target prod --deny"}
	return ruleCommand(at, cmd, &rule, func(j job) error { return j.store.RemoveRule(j.ctx, rule) })
}

func policyListCommand(at *site) *cobra.Command {
	type row struct {
		Effect     string `json:"effect"`
		Caller     string `json:"caller"`
		Tag        string `json:"tag,omitempty"`
		Target     string `json:"target"`
		Provenance string `json:"provenance,omitempty"`
		Note       string `json:"note,omitempty"`
	}
	cmd := &cobra.Command{Use: "policy-list", Short: "List the rules", Example: "  sbd policy-list"}
	return listing(at, cmd, "EFFECT CALLER TAG TARGET PROVENANCE NOTE", func(t *table) error {
		fleet, err := t.store.Fleet(t.ctx)
		if err != nil {
			return err
		}
		for _, rule := range fleet.Rules() {
			r := row{"allow", rule.Caller, rule.Tag, rule.Target, "any", rule.Note}
			switch {
			case rule.Deny:
				r.Effect, r.Provenance = "deny", ""
			case rule.Taints && rule.TrustedOnly:
				r.Provenance = "none"
			case rule.Taints:
				r.Provenance = "as-tainted"
			case rule.TrustedOnly:
				r.Provenance = "trusted"
			}
			if err := t.add(r, r.Effect, r.Caller, r.Tag, r.Target, r.Provenance, r.Note); err != nil {
				return err
			}
		}
		return nil
	})
}

func policyApplyCommand(at *site) *cobra.Command {
	return &cobra.Command{
		Use: "policy-apply FILE", Short: "Replace the whole policy with a file's, if its tests pass", Example: "  sbd policy-apply policy.json", Args: cobra.ExactArgs(1),
		RunE: at.run(writing, func(j job) error {
			file, err := cli.Load(j.args[0], dispatch.ParsePolicy)
			if err != nil {
				return err
			}
			return applyPolicy(j, file)
		}),
	}
}

func applyPolicy(j job, file dispatch.PolicyFile) error {
	if err := testPolicy(j, file); err != nil {
		return err
	}
	rules := file.Rules
	if err := j.store.SetRules(j.ctx, rules); err != nil {
		return err
	}
	j.Notef("Rules in the policy: %d.", len(rules))
	return warnOfIdleRules(j, rules...)
}

func policyExportCommand(at *site) *cobra.Command {
	return &cobra.Command{
		Use: "policy-export", Short: "Print the policy as a file", Example: "  sbd policy-export > policy.json",
		RunE: at.run(reading, func(j job) error {
			fleet, err := j.store.Fleet(j.ctx)
			if err != nil {
				return err
			}
			data, err := dispatch.FormatRules(fleet.Rules())
			if err == nil {
				_, err = fmt.Fprintf(j.Stdout, "%s\n", data)
			}
			return err
		}),
	}
}
