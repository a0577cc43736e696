package main

import (
	"iter"
	"runtime/debug"

	"github.com/spf13/cobra"

	"github.com/sovereignty-go/protocol/internal/cli"
	"github.com/sovereignty-go/protocol/internal/strictjson"
	"github.com/sovereignty-go/protocol/schemas"
)

// documents yields each JSON document of a file, and any failure to read it.
func documents(out *cli.Output, path string, limits schemas.Limits) iter.Seq2[strictjson.Document, error] {
	return func(yield func(strictjson.Document, error) bool) {
		// One document at a time is a tiny heap, which by default is collected far too often.
		defer debug.SetGCPercent(debug.SetGCPercent(400))
		file, err := cli.Open(path)
		if err != nil {
			yield(strictjson.Document{}, err)
			return
		}
		defer file.Close()
		strictjson.Documents(out.Following(path, file), limits)(yield)
	}
}

func limitFlags(cmd *cobra.Command, limits *schemas.Limits) {
	cmd.Flags().IntVar(&limits.MaxBytes, "max-bytes", strictjson.DefaultMaxBytes, "refuse a JSON document of more than `N` bytes")
	cmd.Flags().IntVar(&limits.MaxDepth, "max-depth", strictjson.DefaultMaxDepth, "refuse a JSON document nested more than `N` levels")
	cmd.PreRunE = func(*cobra.Command, []string) error {
		if limits.MaxBytes < 1 || limits.MaxDepth < 1 {
			return cli.Usagef("--max-bytes and --max-depth must be at least 1")
		}
		return nil
	}
}

// needFiles is cobra's argument check, with a message that says what to give.
func needFiles(_ *cobra.Command, args []string) error {
	if len(args) == 0 {
		return cli.Usagef("name a FILE, or - for standard input")
	}
	return nil
}
