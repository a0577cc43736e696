package main

import (
	"fmt"
	"time"

	"github.com/spf13/cobra"
)

func keyAddCommand(at *site) *cobra.Command {
	return &cobra.Command{
		Use: "key-add NAME", Short: "Make an API key for the caller key:NAME, and print it once", Example: "  sbd key-add ci > ci.key", Args: cobra.ExactArgs(1),
		RunE: at.run(writing, func(j job) error {
			key, err := j.store.AddKey(j.ctx, j.args[0])
			if err == nil {
				_, err = fmt.Fprintln(j.Stdout, key)
			}
			return err
		}),
	}
}

func keyListCommand(at *site) *cobra.Command {
	cmd := &cobra.Command{Use: "key-list", Short: "List the API keys' names", Example: "  sbd key-list"}
	return listing(at, cmd, "NAME CREATED REVOKED", func(t *table) error {
		keys, err := t.store.Keys(t.ctx)
		for i := 0; i < len(keys) && err == nil; i++ {
			key, revoked := keys[i], ""
			if !key.Revoked.IsZero() {
				revoked = key.Revoked.Format(time.RFC3339)
			}
			err = t.add(key, key.Name, key.Created.Format(time.RFC3339), revoked)
		}
		return err
	})
}

func keyRemoveCommand(at *site) *cobra.Command {
	return &cobra.Command{
		Use: "key-remove NAME", Aliases: []string{"key-revoke"}, Short: "Revoke an API key, at once", Example: "  sbd key-remove ci", Args: cobra.ExactArgs(1),
		RunE: at.run(writing, func(j job) error { return j.store.RevokeKey(j.ctx, j.args[0]) }),
	}
}
