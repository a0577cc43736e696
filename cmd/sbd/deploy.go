package main

import (
	"context"
	"fmt"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/sovereignty-go/protocol/dispatch/evidence"
	"github.com/sovereignty-go/protocol/dispatch/preflight"
	"github.com/sovereignty-go/protocol/dispatch/store"
	"github.com/sovereignty-go/protocol/internal/cli"
	"github.com/sovereignty-go/protocol/internal/sqldb"
)

var passOrFail = map[bool]string{true: "ok", false: "FAIL"}

func preflightCommand(at *site) *cobra.Command {
	cmd := &cobra.Command{Use: "preflight", Short: "Check that this machine and user are fit to serve", Example: "  sudo -u sbd sbd preflight --db /var/lib/sbd/sbd.db"}
	return listing(at, cmd, "RESULT CHECK SUBJECT PROBLEM", func(t *table) error {
		fleet, err := t.store.Fleet(t.ctx)
		if err != nil {
			return err
		}
		private := []string{at.file(""), at.secret, at.file(store.StoreKeyFile), at.file(store.AuditKeyFile)}
		if !sqldb.IsPostgres(at.db) {
			private = append(private, at.db)
		}
		failed := 0
		for _, r := range preflight.Run(private, fleet.Cards(), at.forwarder()) {
			if !r.OK {
				failed++
			}
			if err := t.add(r, passOrFail[r.OK], r.Check, r.Subject, r.Problem); err != nil {
				return err
			}
		}
		if failed > 0 {
			return fmt.Errorf("checks that failed: %d", failed)
		}
		return nil
	})
}

func releaseEvidenceCommand(at *site) *cobra.Command {
	var options evidence.Options
	cmd := &cobra.Command{Use: "release-evidence --output FOLDER", Short: "Gather what a person reviews before a release", Example: "  sbd release-evidence --root . --output ../evidence --run-checks"}
	output, asJSON := cli.RequiredFlag(cmd, new(string), "output", "write the pack in `FOLDER`"), resultFlag(cmd)
	cmd.Flags().StringVar(&options.Root, "root", ".", "the checkout's `FOLDER`")
	cmd.Flags().BoolVar(&options.RunChecks, "run-checks", false, "run go mod verify, go vet and go test, and keep their output")
	cmd.Flags().BoolVar(&options.Force, "force", false, "replace an earlier pack")
	cmd.RunE = at.closed(func(j job) error {
		m, err := patiently(j.ctx, func(ctx context.Context, progress store.Progress) (evidence.Manifest, error) {
			options.Output, options.Progress = *output, progress
			return evidence.Collect(ctx, options)
		})
		if err != nil {
			return err
		}
		var s sheet
		s.add(passOrFail[m.Clean], "everything is committed "+m.Commit)
		for _, name := range m.Missing {
			s.add("missing", name)
		}
		for _, check := range m.Checks {
			s.add(passOrFail[check.Passed], check.Command)
		}
		s.add("Wrote " + filepath.Join(*output, evidence.ManifestFile) + ". It authorizes no release.")
		return s.print(j.Output, *asJSON, m)
	})
	return cmd
}
