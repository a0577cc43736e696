package main

import (
	"cmp"
	"crypto/ed25519"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/sovereignty-go/protocol/internal/cli"
	"github.com/sovereignty-go/protocol/internal/jws"
	"github.com/sovereignty-go/protocol/keys"
	"github.com/sovereignty-go/protocol/mandate"
	"github.com/sovereignty-go/protocol/mandate/ledger"
	"github.com/sovereignty-go/protocol/schemas"
)

func revokeCommand() *cobra.Command {
	var (
		location, keyFile string
		create            bool
	)
	cmd := &cobra.Command{
		Use:   "revoke --ledger DB --key FILE MANDATE",
		Short: "End a mandate, and all that was delegated from it",
		Long: `Revoke the mandate's last link, for good. The key must be that link's holder, its
signer, or the signer of a link above it.`,
		Example: "  sovereignty mandate revoke --ledger gate.db --key ~/.ssh/id_ed25519 agent.mandate",
		Args:    cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			m, err := cli.LoadToken(args[0], mandate.Parse)
			if err != nil {
				return err
			}
			key, err := cli.LoadSigner(keyFile)
			if err != nil {
				return err
			}
			revocation, err := m.Revocation(key)
			if err != nil {
				return err
			}
			store, err := ledger.Open(cmd.Context(), location, ledger.Options{MustExist: !create})
			if errors.Is(err, ledger.ErrMissing) {
				return fmt.Errorf("%w; name the gate's ledger, or give --create if the gate has not run yet", err)
			} else if err != nil {
				return err
			}
			defer store.Close()
			public, _ := jws.PublicKey(key) // it has just signed
			if err := mandate.Revoke(cmd.Context(), store, m, revocation, public); err != nil {
				return err
			}
			return cli.PrintJSON(struct {
				Link       mandate.ID `json:"link_id"`
				Revocation string     `json:"revocation"`
			}{m.Last().ID, revocation})
		},
	}
	cli.RequiredFlag(cmd, &location, "ledger", ledgerUsage)
	cli.RequiredFlag(cmd, &keyFile, "key", cli.KeyUsage)
	cmd.Flags().BoolVar(&create, "create", false, "create the ledger if it does not exist")
	return cmd
}

// loadCheckpoint finds the receipt in what an earlier command printed.
func loadCheckpoint(path string) (string, error) {
	return cli.Load(path, func(data []byte) (string, error) {
		output, _ := schemas.Read(data, schemas.Limits{})
		if receipt := cmp.Or(output.Get("checkpoint").Str(), output.Get("receipt").Str()); receipt != "" {
			return receipt, nil
		}
		return "", errors.New("this is not the output of audit, authorize or settle with a receipt in it")
	})
}

// loadEitherHalf lets audit take the same --gate-key as authorize.
func loadEitherHalf(path string) (ed25519.PublicKey, error) {
	return cli.Load(path, func(data []byte) (ed25519.PublicKey, error) {
		if private, err := keys.ParsePrivate(data, nil); err == nil {
			return jws.PublicKey(private)
		}
		return keys.ParsePublic(data)
	})
}

func auditCommand() *cobra.Command {
	var (
		location                  string
		keyFiles, checkpointFiles []string
	)
	cmd := &cobra.Command{
		Use:   "audit --ledger DB",
		Short: "Verify the receipts, and show what each budget has left",
		Long: `Verify every receipt, and that the ledger's tables agree with them. Print the
counts and each budget that has been charged, as JSON. Keep that output away from
the ledger: as the next audit's --checkpoint, it shows that nothing was cut off.
An audit needs no write access.`,
		Example: `  sovereignty mandate audit --ledger gate.db > monday.json
  sovereignty mandate audit --ledger gate.db --checkpoint monday.json`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			store, err := ledger.Open(cmd.Context(), location, ledger.Options{ReadOnly: true})
			if err != nil {
				return err
			}
			defer store.Close()
			if keyFiles == nil && store.KeyPath() == "" {
				return cli.Usagef("a PostgreSQL ledger needs --gate-key")
			} else if keyFiles == nil {
				keyFiles = []string{store.KeyPath() + ".pub"}
			}
			gateKeys, err := loadEach(keyFiles, loadEitherHalf)
			if err != nil {
				return fmt.Errorf("--gate-key: %w", err)
			}
			checkpoints, err := loadEach(checkpointFiles, loadCheckpoint)
			if err != nil {
				return err
			}
			report, err := mandate.Audit(cmd.Context(), store, gateKeys, checkpoints...)
			if err != nil {
				return err
			}
			return cli.PrintJSON(report)
		},
	}
	cli.RequiredFlag(cmd, &location, "ledger", ledgerUsage)
	cmd.Flags().StringArrayVar(&keyFiles, "gate-key", nil, "the `FILE` with the gate's public key (default DB.key.pub); may be repeated")
	cmd.Flags().StringArrayVar(&checkpointFiles, "checkpoint", nil, "a `FILE` with an earlier audit's output; may be repeated")
	return cmd
}
