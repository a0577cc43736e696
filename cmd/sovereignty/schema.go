package main

import (
	"fmt"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/sovereignty-go/protocol/internal/cli"
	"github.com/sovereignty-go/protocol/schemas"
)

func schemaCommand() *cobra.Command {
	var folder string
	cmd := &cobra.Command{
		Use:   "schema [NAME]",
		Short: "List, print or export the JSON Schemas",
		Long: `With no name, list the schemas. With a name, print that one. With --out, write
it, or all of them, to a folder. Each file works alone, with no network.`,
		Example: `  sovereignty schema
  sovereignty schema review-packet
  sovereignty schema --out schemas`,
		Args:              cobra.MaximumNArgs(1),
		ValidArgsFunction: cli.Complete(schemas.Names()...),
		RunE: func(_ *cobra.Command, args []string) error {
			names := schemas.Names()
			if len(args) == 1 {
				if err := cli.OneOf("NAME", schemas.Name(args[0]), names...); err != nil {
					return err
				}
				names = []schemas.Name{schemas.Name(args[0])}
			}
			if folder != "" {
				if err := os.MkdirAll(folder, 0o755); err != nil {
					return err
				}
			}
			for _, name := range names {
				source, err := schemas.Source(name)
				switch {
				case err != nil:
				case folder != "":
					err = os.WriteFile(filepath.Join(folder, name.File()), source, 0o644)
				case len(args) == 1:
					_, err = os.Stdout.Write(source)
				default:
					_, err = fmt.Println(name)
				}
				if err != nil {
					return err
				}
			}
			return nil
		},
	}
	cmd.Flags().StringVar(&folder, "out", "", "write the schema files to `DIR`")
	_ = cmd.MarkFlagDirname("out")
	return cmd
}
