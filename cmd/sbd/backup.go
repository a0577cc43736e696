package main

import (
	"cmp"
	"context"
	"crypto/ed25519"
	"errors"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/sovereignty-go/protocol/dispatch/identity"
	"github.com/sovereignty-go/protocol/dispatch/store"
	"github.com/sovereignty-go/protocol/internal/cli"
	"github.com/sovereignty-go/protocol/keys"
)

func resultFlag(cmd *cobra.Command) *bool {
	return cmd.Flags().Bool("json", false, "print the result as JSON")
}

func backupCommand(at *site) *cobra.Command {
	cmd := &cobra.Command{Use: "backup --output FOLDER", Short: "Copy the database, beside a live server", Example: "  sbd backup --output backups"}
	folder, asJSON := cli.RequiredFlag(cmd, new(string), "output", "write a new file in `FOLDER`, and print its path"), resultFlag(cmd)
	cmd.RunE = at.run(writing, func(j job) error {
		backup, err := patiently(j.ctx, func(ctx context.Context, progress store.Progress) (store.Backup, error) {
			return j.store.Backup(ctx, *folder, progress)
		})
		if err != nil {
			return err
		}
		j.Notef("A backup holds no keys. Keep a copy of those in %s apart from it.", at.file(""))
		return sheet{{backup.Path}}.print(j.Output, *asJSON, backup)
	})
	return cmd
}

func restoreCheckCommand(at *site) *cobra.Command {
	cmd := &cobra.Command{Use: "restore-check --backup FILE", Short: "Check that a backup can be restored", Example: "  sbd restore-check --backup backups/sbd-20260630T000000Z.sqlite"}
	path, asJSON := cli.RequiredFlag(cmd, new(string), "backup", "the backup `FILE`, which is only read"), resultFlag(cmd)
	keyFile := cmd.Flags().String("key", "", "the audit log's public key `FILE` (default audit.pub in the key folder, if it is there)")
	cmd.Flags().String("root", "", "has no effect, and is accepted for Positif's scripts")
	cmd.RunE = at.closed(func(j job) (err error) {
		var key ed25519.PublicKey
		file := cmp.Or(*keyFile, at.file(store.AuditPublicFile))
		if _, missing := os.Stat(file); missing == nil || *keyFile != "" {
			if key, err = cli.Load(file, keys.ParsePublic); err != nil {
				return err
			}
		}
		checked, err := patiently(j.ctx, func(ctx context.Context, progress store.Progress) (store.CheckedBackup, error) {
			return store.CheckBackup(ctx, *path, key, progress)
		})
		switch {
		case errors.Is(err, store.ErrTampered) && key != nil:
			return fmt.Errorf("%w (the key is %s)", err, file)
		case err != nil:
			return err
		case !checked.Authentic:
			j.Notef("The backup was checked with the key that it names. Give --key to rule out a forged log.")
		}
		var s sheet
		s.add(fmt.Sprintf("OK: every page is whole, and %d audit rows verify. The last was written: %s.", checked.Audit.Events, moment(checked.Time)))
		return s.print(j.Output, *asJSON, struct {
			OK bool `json:"ok"`
			store.CheckedBackup
		}{true, checked})
	})
	return cmd
}

func restoreCommand(at *site) *cobra.Command {
	cmd := &cobra.Command{
		Use: "restore --backup FILE", Short: "Put a backup in the database's place",
		Long: `Put a backup in the database's place. Stop every sbd first.

Without --yes it only shows what is at stake. Revocations, spent budgets and used
idempotency keys are carried over from the present database, if there is one.`,
		Example: "  sbd restore --backup backups/sbd-20260630T000000Z.sqlite --yes",
	}
	path, asJSON := cli.RequiredFlag(cmd, new(string), "backup", "the backup `FILE`"), resultFlag(cmd)
	yes := cmd.Flags().Bool("yes", false, "accept what is at stake, and restore")
	cmd.RunE = at.closed(func(j job) error {
		operator, _ := identity.Local() // the log then names nobody
		r, err := patiently(j.ctx, func(ctx context.Context, progress store.Progress) (store.Restoration, error) {
			return store.Restore(ctx, store.RestoreOptions{Backup: *path, Database: at.db, Keys: at.file(""), Operator: operator.ID, Apply: *yes, Progress: progress})
		})
		if err != nil {
			return err
		}
		var s sheet
		s.add("The backup's last row was written: " + moment(r.Backup.Time))
		for i, stake := range r.AtStake {
			if i == 0 {
				s.add("AT STAKE", "RESTORE", "CHANGE")
			}
			s.add(stake.What, map[bool]string{true: "keeps it", false: "undoes it"}[stake.Kept], stake.Change)
		}
		if r.Replaced != "" {
			s.add("Restored. The old database is now " + r.Replaced)
		} else if r.Restored {
			s.add("Restored.")
		}
		if err := s.print(j.Output, *asJSON, r); err != nil || r.Restored {
			return err
		}
		return errors.New("nothing was changed; give --yes to restore")
	})
	return cmd
}

func durabilityReportCommand(at *site) *cobra.Command {
	cmd := &cobra.Command{Use: "durability-report --backup-dir FOLDER", Short: "Show what would be lost with the database", Example: "  sbd durability-report --backup-dir backups"}
	folder, asJSON := cli.RequiredFlag(cmd, new(string), "backup-dir", "the `FOLDER` of backups"), resultFlag(cmd)
	cmd.RunE = at.run(reading, func(j job) error {
		d, err := j.store.Durability(j.ctx, *folder)
		if err != nil {
			return err
		}
		var s sheet
		s.add("FILE", "BYTES", "LAST ROW", "WRITTEN")
		for _, b := range append([]store.Backup{d.Database}, d.Backups...) {
			s.add(b.Path, b.Bytes, b.Head, moment(b.Time))
		}
		for _, path := range d.Ignored {
			s.add(path + " is damaged, or is not a backup of this database.")
		}
		switch {
		case len(d.Backups) == 0:
			s.add("There is no backup: everything is at stake.")
		case len(d.AtStake) == 0:
			s.add("The newest backup lacks nothing.")
		default:
			s.add("The newest backup lacks:")
		}
		for _, stake := range d.AtStake {
			s.add("  "+stake.What, stake.Change)
		}
		return s.print(j.Output, *asJSON, d)
	})
	return cmd
}
