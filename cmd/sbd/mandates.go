package main

import (
	"crypto/ed25519"
	"errors"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"github.com/sovereignty-go/protocol/dispatch"
	"github.com/sovereignty-go/protocol/internal/cli"
	"github.com/sovereignty-go/protocol/keys"
	"github.com/sovereignty-go/protocol/mandate"
	"github.com/sovereignty-go/protocol/sovereignty"
)

func gateKeyCommand(at *site) *cobra.Command {
	return &cobra.Command{
		Use: "gate-key", Short: "Print the public key that mandates are granted to, and that signs receipts", Example: "  sbd gate-key > sbd.pub",
		RunE: at.run(writing, func(j job) error {
			_, key := j.store.Gate()
			_, err := fmt.Fprintln(j.Stdout, keys.FormatPublic(key))
			return err
		}),
	}
}

func mandateAddCommand(at *site) *cobra.Command {
	var rootFile string
	cmd := &cobra.Command{
		Use:   "mandate-add --root ISSUER.pub FILE",
		Short: "Install a mandate for the caller that it names, and print its id",
		Example: `  sbd gate-key > sbd.pub
  sovereignty mandate grant --key me --to sbd.pub --aud sbd --for key:agent --ttl 30d scope.json > agent.mandate
  sbd mandate-add --root me.pub agent.mandate`,
		Args: cobra.ExactArgs(1),
		RunE: at.run(writing, func(j job) error {
			root, err := cli.Load(rootFile, keys.ParsePublic)
			if err != nil {
				return err
			}
			m, err := cli.LoadToken(j.args[0], mandate.Parse)
			if err == nil {
				err = j.store.AddMandate(j.ctx, m, root)
			}
			if err == nil {
				_, err = fmt.Fprintln(j.Stdout, m.Last().ID)
			}
			return err
		}),
	}
	cli.RequiredFlag(cmd, &rootFile, "root", "the `FILE` with the public key of whoever granted it")
	return cmd
}

func mandateListCommand(at *site) *cobra.Command {
	cmd := &cobra.Command{Use: "mandate-list", Aliases: []string{"mandates"}, Short: "List the installed mandates", Example: "  sbd mandate-list"}
	return listingWith(writing, at, cmd, "ID CALLER STATE EXPIRES", func(t *table) error {
		return t.store.Mandates(t.ctx, func(m dispatch.Installed, revoked bool) error {
			row := struct {
				ID      mandate.ID `json:"id"`
				Caller  string     `json:"caller"`
				State   string     `json:"state"`
				Expires time.Time  `json:"expires"`
				Root    string     `json:"root"`
				Mandate string     `json:"mandate"`
			}{m.Last().ID, m.Subject(), "active", m.Expires().UTC(), keys.FormatPublic(m.Root), m.String()}
			if revoked {
				row.State = "revoked"
			} else if time.Now().After(row.Expires) {
				row.State = "expired"
			}
			return t.add(row, shortID(row.ID), row.Caller, row.State, row.Expires.Format(time.RFC3339))
		})
	})
}

func shortID(id mandate.ID) string { return id.String()[:12] }

func mandateRevokeCommand(at *site) *cobra.Command {
	return &cobra.Command{
		Use: "mandate-revoke ID", Aliases: []string{"mandate-remove"}, Short: "End an installed mandate, at once and for good",
		Example: "  sbd mandate-revoke 3f1c9a07b2e4", Args: cobra.ExactArgs(1),
		RunE: at.run(writing, func(j job) error { return j.store.RevokeMandate(j.ctx, j.args[0]) }),
	}
}

func mandateAuditCommand(at *site) *cobra.Command {
	return &cobra.Command{
		Use: "mandate-audit", Short: "Verify the receipts, and print what each budget has left", Example: "  sbd mandate-audit",
		RunE: at.run(writing, func(j job) error {
			_, key := j.store.Gate()
			report, err := mandate.Audit(j.ctx, j.store.Ledger(), []ed25519.PublicKey{key})
			if err != nil {
				return err
			}
			return j.JSON(report)
		}),
	}
}

func packetPolicyCommand(at *site) *cobra.Command {
	var (
		keysFile string
		remove   bool
	)
	cmd := &cobra.Command{
		Use:   "packet-policy [FILE [--keys FILE] | --remove]",
		Short: "Install, show or remove the Sovereignty policy that actions must pass",
		Long: `Install a Sovereignty policy, with the keys of its verifiers, in place of any
earlier one. Every packet given to act must then pass it, and measured evidence
must be signed. A bare proposal must pass its rules on effects. With no FILE,
print what is installed.`,
		Example: "  sbd packet-policy policy.json --keys laptop.jwks\n  sbd packet-policy",
		Args:    cobra.MaximumNArgs(1),
	}
	cmd.RunE = at.run(writing, func(j job) error {
		hasKeys := cmd.Flags().Changed("keys")
		switch {
		case len(j.args) == 0 && hasKeys, len(j.args) == 1 && remove:
			return cli.Usagef("--keys goes with a FILE, and --remove without one")
		case remove:
			return j.store.SetPacketPolicy(j.ctx, nil, nil)
		case len(j.args) == 0:
			authority, err := j.store.Authority(j.ctx)
			if err != nil {
				return err
			}
			return j.JSON(struct {
				Policy *sovereignty.Policy       `json:"policy"`
				Keys   *sovereignty.VerifierKeys `json:"keys"`
			}{authority.Policy, authority.VerifierKeys})
		}
		policy, err := cli.Load(j.args[0], sovereignty.Parse[sovereignty.Policy])
		switch {
		case err != nil:
			return err
		case !hasKeys && policy.RequireMeasured:
			return errors.New("this policy requires measured evidence, which no packet could pass without --keys")
		case !hasKeys:
			return j.store.SetPacketPolicy(j.ctx, &policy, nil)
		}
		verifiers, err := cli.Load(keysFile, sovereignty.Parse[sovereignty.VerifierKeys])
		if err != nil {
			return err
		}
		return j.store.SetPacketPolicy(j.ctx, &policy, &verifiers)
	})
	cmd.Flags().StringVar(&keysFile, "keys", "", "the verifiers' JWK set `FILE`, as 'sovereignty keygen --verifier' writes it")
	cmd.Flags().BoolVar(&remove, "remove", false, "remove the policy and the keys, so that mandates alone decide")
	return cmd
}
