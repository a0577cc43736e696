package main

import (
	"cmp"
	"crypto"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/sovereignty-go/protocol/internal/cli"
	"github.com/sovereignty-go/protocol/mandate"
)

// linkCommand completes a command that signs one link.
func linkCommand(cmd *cobra.Command, ttl ttlFlag, mint func(crypto.Signer, mandate.Terms) (*mandate.Mandate, error)) *cobra.Command {
	var keyFile, holderFile, subject string
	cmd.Args = cobra.ExactArgs(1)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		holder, badHolder := loadPublic(holderFile)
		scope, badScope := cli.Load(args[0], mandate.ParseScope)
		if err := cmp.Or(nonEmpty(cmd, "for"), badHolder, badScope); err != nil {
			return err
		}
		key, err := cli.LoadSigner(keyFile)
		if err != nil {
			return err
		}
		m, err := mint(key, mandate.Terms{To: holder, Scope: scope, Subject: subject, TTL: ttl.Duration})
		if err == nil {
			_, err = fmt.Println(m)
		}
		return err
	}
	cli.RequiredFlag(cmd, &keyFile, "key", cli.KeyUsage)
	cli.RequiredFlag(cmd, &holderFile, "to", "the new holder's public key `FILE`")
	cmd.Flags().StringVar(&subject, "for", "", "let the holder call only for this `CALLER`")
	cmd.Flags().Var(&ttl, "ttl", "how long it lasts, such as 10m, 8h or 30d")
	return cmd
}

func grantCommand() *cobra.Command {
	var audience string
	cmd := linkCommand(&cobra.Command{
		Use:   "grant --key FILE --to HOLDER.pub --aud GATE SCOPE.json",
		Short: "Sign a new mandate",
		Long: `Print a mandate that lets the holder do what the scope allows, at one gate.
'sovereignty schema mandate-scope' describes a scope.`,
		Example: "  sovereignty mandate grant --key ~/.ssh/id_ed25519 --to agent.pub --aud laptop --ttl 30d scope.json > agent.mandate",
	}, ttlFlag{mandate.DefaultGrantTTL}, func(key crypto.Signer, terms mandate.Terms) (*mandate.Mandate, error) {
		terms.Audience = audience
		return mandate.Grant(key, terms)
	})
	cli.RequiredFlag(cmd, &audience, "aud", "the name of the one `GATE` that may honour it")
	return cmd
}

func attenuateCommand() *cobra.Command {
	var parentFile string
	cmd := linkCommand(&cobra.Command{
		Use:   "attenuate --key FILE --to HOLDER.pub --mandate FILE SCOPE.json",
		Short: "Pass a narrower part of a mandate on",
		Long: `Print the mandate with one more link. The parent's budgets and approvals still
apply, and the new link ends when the parent does, if not before.`,
		Example: "  sovereignty mandate attenuate --key agent --to helper.pub --mandate agent.mandate narrow.json > helper.mandate",
	}, ttlFlag{mandate.DefaultAttenuateTTL}, func(key crypto.Signer, terms mandate.Terms) (*mandate.Mandate, error) {
		parent, err := cli.LoadToken(parentFile, mandate.Parse)
		if err != nil {
			return nil, err
		}
		return parent.Attenuate(key, terms)
	})
	cli.RequiredFlag(cmd, &parentFile, "mandate", "the `FILE` with the mandate that you hold")
	return cmd
}

// An inspected file holds a mandate, and perhaps a call.
type inspected struct {
	*mandate.Mandate
	words string
}

func parseInspected(text string) (inspected, error) {
	m, err := mandate.Parse(text)
	if err == nil {
		return inspected{m, m.Describe()}, nil
	}
	call, notCall := mandate.ParseCall(text)
	if notCall == nil {
		return inspected{call.Mandate(), call.Mandate().Describe() + call.Describe()}, nil
	}
	if refusal, ok := errors.AsType[*mandate.Refusal](err); ok && refusal.Link > 1 && strings.Contains(refusal.Message, "its typ") {
		err = notCall
	}
	return inspected{}, err
}

func inspectCommand() *cobra.Command {
	var rootFile string
	cmd := &cobra.Command{
		Use:   "inspect FILE",
		Short: "Say in plain words what a mandate or call allows",
		Long: `Show who may do what, until when. Anyone can write a mandate, so give --root to
check who signed it. Only a gate's ledger knows whether it is revoked or spent.`,
		Example: "  sovereignty mandate inspect --root me.pub agent.mandate",
		Args:    cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			m, err := cli.LoadToken(args[0], parseInspected)
			if err = cmp.Or(nonEmpty(cmd, "root"), err); err != nil {
				return err
			}
			out := cli.NewOutput()
			if rootFile == "" {
				out.Notef("The first signature was not checked: give --root ISSUER.pub.")
			} else if root, err := loadPublic(rootFile); err != nil {
				return err
			} else if !m.SignedBy(root) {
				return fmt.Errorf("%s was not granted by the key in %s", args[0], rootFile)
			}
			if !time.Now().Before(m.Expires()) {
				out.Notef("The mandate has expired.")
			}
			_, err = out.Stdout.WriteString(m.words)
			return out.Finish(err)
		},
	}
	cmd.Flags().StringVar(&rootFile, "root", "", "check that the issuer's public key in `FILE` signed it")
	return cmd
}
