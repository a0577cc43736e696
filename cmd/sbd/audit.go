package main

import (
	"cmp"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/sovereignty-go/protocol/dispatch/store"
	"github.com/sovereignty-go/protocol/internal/cli"
	"github.com/sovereignty-go/protocol/keys"
)

func auditVerifyCommand(at *site) *cobra.Command {
	var (
		keyFile, earlierFile string
		asJSON               bool
	)
	verify := func(j job) error {
		key, err := cli.Load(cmp.Or(keyFile, at.file(store.AuditPublicFile)), keys.ParsePublic)
		if err != nil {
			return err
		}
		var earlier []string
		if earlierFile != "" {
			data, err := cli.ReadFile(earlierFile)
			if earlier = strings.Fields(string(data)); err != nil || len(earlier) == 0 {
				return cmp.Or(err, fmt.Errorf("%s holds no checkpoint", earlierFile))
			}
		}
		audit, err := j.store.Verify(j.ctx, key, earlier...)
		switch {
		case err != nil:
			return err
		case asJSON:
			return j.JSON(audit)
		}
		if audit.Pruned > 0 {
			j.Notef("The first %d rows were pruned, and a signed anchor stands for them.", audit.Pruned)
		}
		j.Notef("OK: %d rows verify, %d of them not yet under a checkpoint.", audit.Events, audit.Unsigned)
		_, err = fmt.Fprintln(j.Stdout, audit.Checkpoint)
		return err
	}
	cmd := &cobra.Command{
		Use:   "audit-verify",
		Short: "Check that the audit log is as it was written",
		Long: `Check that no row of the audit log was edited, removed or moved. Only the public key is needed.

It prints the newest checkpoint. Keep that on another machine, and give it to a
later run, which can then also tell if the end of the log was cut off.`,
		Example: "  sbd audit-verify > monday.checkpoint\n  sbd audit-verify --key audit.pub --checkpoint monday.checkpoint",
		RunE: func(cmd *cobra.Command, args []string) error {
			if err := at.resolve(cmd); err != nil {
				return err
			}
			mode := reading
			if _, err := os.Stat(at.file(store.StoreKeyFile)); err == nil && keyFile == "" {
				mode = readingWithKeys // the keys can vouch for rows that a crash left unsigned
			}
			return at.run(mode, verify)(cmd, args)
		},
	}
	cmd.Flags().StringVar(&keyFile, "key", "", "the public key `FILE` (default audit.pub in the key folder)")
	cmd.Flags().StringVar(&earlierFile, "checkpoint", "", "a `FILE` of checkpoints from earlier runs")
	cmd.Flags().BoolVar(&asJSON, "json", false, "print the result as JSON")
	return cmd
}
