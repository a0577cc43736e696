package main

import (
	"errors"
	"fmt"
	"log/slog"
	"os"

	"github.com/spf13/cobra"

	"github.com/sovereignty-go/protocol/internal/cli"
	"github.com/sovereignty-go/protocol/sovereignty/boundary"
)

// sourceFlags are what measure and proxy share.
type sourceFlags struct {
	config boundary.Config
	meter  boundary.MeterOptions
}

func (f *sourceFlags) register(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringArrayVar(&f.config.Private, "private", nil, "a private file or folder; repeat it for each `PATH`")
	flags.StringArrayVar(&f.config.Public, "public", nil, "a file or folder whose text is no match; repeat it for each `PATH`")
	flags.StringArrayVar(&f.config.PrivateValues, "private-values", nil, "a `FILE` of values, one a line, that match at any length")
	flags.IntVar(&f.config.MinMatch, "min-match", 0, "the shortest match, `N` letters and digits (default 40, and more in source code)")
	flags.BoolVar(&f.config.AllowUnindexed, "allow-unindexed", false, "go on without private PDF and Office files, whose text cannot be indexed")
	flags.StringVar(&f.meter.VerifierID, "verifier", boundary.DefaultVerifierID, "the verifier `ID` in the report")
	flags.Int64Var(&f.config.MaxIndexBytes, "max-index-bytes", boundary.DefaultMaxIndexBytes, "refuse more than `N` bytes of sources")
	flags.Int64Var(&f.config.MaxRequestBytes, "max-request-bytes", boundary.DefaultMaxRequestBytes, "refuse a request of more than `N` bytes, after decompression")
	cmd.MarkFlagsOneRequired("private", "private-values")
}

func (f *sourceFlags) open(cmd *cobra.Command) (*boundary.Index, error) {
	if cmd.Flags().Changed("min-match") && f.config.MinMatch < 12 {
		return nil, cli.Usagef("--min-match must be at least 12; for shorter texts use --private-values")
	}
	if f.config.MaxIndexBytes < 1 || f.config.MaxRequestBytes < 1 {
		return nil, cli.Usagef("--max-index-bytes and --max-request-bytes must be at least 1")
	}
	// Check the id now, not after all the work.
	if empty, err := boundary.Open(boundary.Config{}); err != nil || boundary.NewMeter(empty, f.meter).Evidence().Report.Validate() != nil {
		return nil, cli.Usagef("--verifier must be a plain name, not a credential, local address or path")
	}
	f.config.Log = slog.New(slog.NewTextHandler(os.Stderr, nil))
	index, err := boundary.Open(f.config)
	if _, ok := errors.AsType[*boundary.UnindexedError](err); ok {
		err = fmt.Errorf("%w; save their text beside them, and pass --allow-unindexed", err)
	}
	return index, err
}
