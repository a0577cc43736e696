package main

import (
	"cmp"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/sovereignty-go/protocol/internal/cli"
	"github.com/sovereignty-go/protocol/mandate"
	"github.com/sovereignty-go/protocol/schemas"
	"github.com/sovereignty-go/protocol/sovereignty"
)

func callCommand() *cobra.Command {
	var keyFile, mandateFile, subject, tool string
	ttl := ttlFlag{mandate.MaxCallTTL}
	cmd := &cobra.Command{
		Use:   "call --key FILE --mandate FILE PROPOSAL.json",
		Short: "Sign a request to carry out one proposal",
		Long: `Print a signed call, for 'authorize' to decide. With --tool, the file holds only
the arguments of a plain tool call.`,
		Example: `  sovereignty mandate call --key agent --mandate agent.mandate proposal.json > call
  sovereignty mandate call --key agent --mandate agent.mandate --tool create_issue arguments.json > call`,
		Args: cobra.ExactArgs(1),
		RunE: func(_ *cobra.Command, args []string) error {
			if ttl.Duration > mandate.MaxCallTTL {
				return cli.Usagef("--ttl: a call can last an hour at most")
			}
			m, badMandate := cli.LoadToken(mandateFile, mandate.Parse)
			proposal, badProposal := cli.Load(args[0], func(data []byte) (sovereignty.Proposal, error) {
				if tool == "" {
					return sovereignty.Parse[sovereignty.Proposal](data)
				}
				_, violations := schemas.Read(data, schemas.Limits{})
				return mandate.ToolCall(tool, data), violations.Err()
			})
			if err := cmp.Or(badMandate, badProposal); err != nil {
				return err
			}
			key, err := cli.LoadSigner(keyFile)
			if err != nil {
				return err
			}
			call, err := m.Call(key, proposal, mandate.CallOptions{Subject: subject, TTL: ttl.Duration})
			if err != nil {
				return err
			}
			out := cli.NewOutput()
			if want := m.Subject(); want != "" && want != subject {
				out.Notef("A gate will deny this call: the mandate needs --for %q.", want)
			}
			_, err = fmt.Fprintln(out.Stdout, call)
			return out.Finish(err)
		},
	}
	cli.RequiredFlag(cmd, &keyFile, "key", cli.KeyUsage)
	cli.RequiredFlag(cmd, &mandateFile, "mandate", "the `FILE` with the mandate that you hold")
	cmd.Flags().StringVar(&subject, "for", "", "the `CALLER` for whom you call")
	cmd.Flags().StringVar(&tool, "tool", "", "call the tool with this `NAME`, with the file as its arguments")
	cmd.Flags().Var(&ttl, "ttl", "how long it lasts: an hour at most")
	return cmd
}

func approveCommand() *cobra.Command {
	var (
		keyFile string
		yes     bool
	)
	cmd := &cobra.Command{
		Use:   "approve --key FILE CALL",
		Short: "Show a call, ask, and sign your approval",
		Long: `Show exactly what a call would do, and ask on the terminal. If you agree, print
an approval that covers this one call.`,
		Example: "  sovereignty mandate approve --key ~/.ssh/id_ed25519 call > approval",
		Args:    cobra.ExactArgs(1),
		RunE: func(_ *cobra.Command, args []string) error {
			call, err := cli.LoadToken(args[0], mandate.ParseCall)
			if err != nil {
				return err
			}
			key, err := cli.Approver(call, keyFile, yes)
			if err != nil {
				return err
			}
			approval, err := call.Approve(key)
			if err == nil {
				_, err = fmt.Println(approval)
			}
			return err
		},
	}
	cli.RequiredFlag(cmd, &keyFile, "key", cli.KeyUsage)
	cmd.Flags().BoolVar(&yes, "yes", false, "do not ask")
	return cmd
}
