package main

import (
	"context"
	"fmt"
	"os"
	"strings"
	"unicode/utf8"

	"github.com/spf13/cobra"

	"github.com/sovereignty-go/protocol/dispatch"
	"github.com/sovereignty-go/protocol/internal/cli"
	"github.com/sovereignty-go/protocol/internal/printable"
)

func dispatchCommand(at *site) *cobra.Command {
	var (
		request dispatch.Request
		asJSON  bool
	)
	cmd := &cobra.Command{
		Use:   "dispatch (--target NAME | --skill SKILL) PAYLOAD",
		Short: "Hand work to an agent, as local:USER",
		Long: `Hand work to an agent, as local:USER, and print its answer.
A PAYLOAD of - is read from standard input. No server needs to be running.`,
		Example: "  sbd dispatch --target shout hello\n  git diff | sbd dispatch --skill review --provenance tainted -",
		Args:    cobra.ExactArgs(1),
		RunE: at.run(writing, func(j job) (err error) {
			if request.Payload, err = readPayload(j.args[0]); err != nil {
				return err
			}
			return j.asLocalUser(func(ctx context.Context, board *dispatch.Switchboard, from dispatch.Origin) error {
				return printAnswer(j, board.Dispatch(ctx, from, request), asJSON)
			})
		}),
	}
	flags := cmd.Flags()
	flags.StringVar(&request.Target, "target", "", "the card's `NAME`")
	flags.StringVar(&request.Skill, "skill", "", "choose among the cards that offer `SKILL`")
	flags.StringVar(&request.Intent, "intent", "", "a few `WORDS` on the purpose, for the audit log")
	flags.StringVar((*string)(&request.Provenance), "provenance", "", "tainted, if the payload holds untrusted text")
	flags.StringVar((*string)(&request.MaxCapability), "max-capability", "", "compute, to let the agent only read, search, fetch and think")
	flags.StringVar(&request.IdempotencyKey, "idempotency-key", "", "forward at most once under this `KEY`")
	flags.BoolVar(&request.DryRun, "dry-run", false, "only say what would be decided")
	flags.BoolVar(&asJSON, "json", false, "print the decision and the output as JSON")
	cmd.MarkFlagsOneRequired("target", "skill")
	return cmd
}

// asLocalUser runs one request on a switchboard of its own.
func (j job) asLocalUser(send func(context.Context, *dispatch.Switchboard, dispatch.Origin) error) error {
	from, err := localOrigin()
	if err != nil {
		return err
	}
	board, stop, err := j.switchboard(dispatch.Options{})
	if err != nil {
		return err
	}
	defer stop()
	ctx, release := cli.UntilStopped(j.ctx)
	defer release()
	return send(ctx, board, from)
}

func readPayload(payload string) (string, error) {
	if payload == "-" {
		data, err := cli.ReadFile("-")
		if payload = string(data); err != nil {
			return "", err
		}
	}
	if len(payload) > dispatch.MaxBytes {
		return "", fmt.Errorf("the payload is larger than the limit of %d bytes", dispatch.MaxBytes)
	} else if !utf8.ValidString(payload) {
		return "", fmt.Errorf("the payload is not UTF-8 text")
	}
	return payload, nil
}

func printAnswer(j job, answer dispatch.Answer, asJSON bool) (err error) {
	d := answer.Decision
	switch {
	case asJSON:
		err = j.JSON(answer)
	case d.Outcome == dispatch.DryRun:
		_, err = fmt.Fprintf(j.Stdout, "dry_run: allowed: %s would reach %s as %s work under %s, by the rule %q\n", d.Caller, d.Target, d.Provenance, d.Capability, d.Rule)
	case cli.IsTerminal(os.Stdout):
		for line := range strings.Lines(answer.Output) {
			cells := strings.Split(strings.TrimRight(line, "\r\n"), "\t")
			for i := range cells {
				cells[i] = printable.String(cells[i])
			}
			fmt.Fprintln(j.Stdout, strings.Join(cells, "\t"))
		}
	default:
		_, err = j.Stdout.WriteString(answer.Output)
	}
	if err != nil || d.OK() {
		return err
	}
	j.Notef("sbd: %s: %s: %s", d.Outcome, d.Reason, d.Message)
	if d.Reason == dispatch.NoPolicy {
		j.Notef("You are %s. 'sbd cards' lists the targets, and 'sbd policy-add' allows one.", d.Caller)
	}
	return cli.Failed
}
