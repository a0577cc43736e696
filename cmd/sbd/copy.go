package main

import (
	"strconv"

	"github.com/spf13/cobra"

	"github.com/sovereignty-go/protocol/dispatch/handoff"
	"github.com/sovereignty-go/protocol/internal/cli"
	"github.com/sovereignty-go/protocol/internal/sqldb"
)

func copyCommand(at *site) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "db-copy --to URL",
		Short: "Copy a SQLite installation to PostgreSQL, and check the copy",
		Long: `Copy a SQLite installation to an empty PostgreSQL database. Stop its servers first.

The audit log and the receipts are verified, and every row is read back before
the copy commits. The SQLite file then refuses all work, since two live copies
would each spend the same budgets. It can still be read.`,
		Example: "  sbd db-copy --to postgres://sbd@db.internal/sbd",
	}
	to := cli.RequiredFlag(cmd, new(string), "to", "the postgres:// `URL`; its password can be in $PGPASSWORD or ~/.pgpass")
	rehearsal := cmd.Flags().Bool("rehearsal", false, "leave the SQLite file in service; never serve from such a copy")
	return listingWith(writing, at, cmd, "TABLE ROWS", func(t *table) error {
		if sqldb.IsPostgres(at.db) || !sqldb.IsPostgres(*to) {
			return cli.Usagef("--db must be a SQLite file, and --to a postgres:// URL")
		}
		tables, err := t.store.CopyTo(t.ctx, *to, *rehearsal)
		for i := 0; i < len(tables) && err == nil; i++ {
			err = t.add(tables[i], tables[i].Name, strconv.FormatInt(tables[i].Rows, 10))
		}
		if err == nil && *rehearsal {
			t.Notef("Copied and checked. %s is still in service, so do not serve from the copy.", t.store)
		} else if err == nil {
			t.Notef("Copied and checked. %s now refuses work. Give each node the keys in %s, and set %s.", t.store, at.file(""), handoff.SecretFileVariable)
		}
		return err
	})
}
