package main

import (
	"fmt"
	"io"
	"os"

	"github.com/spf13/cobra"

	"github.com/sovereignty-go/protocol/internal/cli"
	"github.com/sovereignty-go/protocol/sovereignty/boundary"
)

func measureCommand() *cobra.Command {
	var (
		sources sourceFlags
		summary string
	)
	cmd := &cobra.Command{
		Use:   "measure --private PATH [--summary FILE] BODY...",
		Short: "Measure how much private text some requests carry",
		Long: `Measure how much private text some requests carry, and print a report and its
figures as one line of JSON. Each BODY is a file with one request's body, or - for
standard input. Matches add up over the bodies. The exit status is 0 whatever
the class.`,
		Example: `  sovereignty measure --private notes/ request.json
  sovereignty measure --private incident.log --summary summary.txt turn1.json turn2.json`,
		RunE: func(cmd *cobra.Command, bodies []string) (err error) {
			if cmd.Flags().Changed("summary") {
				if sources.meter.Summary, err = cli.ReadFile(summary); err != nil {
					return fmt.Errorf("--summary: %w", err)
				}
			}
			index, err := sources.open(cmd)
			if err != nil {
				return err
			}
			if len(bodies) == 0 {
				fmt.Fprintln(os.Stderr, "sovereignty: no BODY was named, so this is the report for sending nothing")
			}
			meter := boundary.NewMeter(index, sources.meter)
			for _, path := range bodies {
				if err := observeFile(meter, path, sources.config.MaxRequestBytes); err != nil {
					return err
				}
			}
			return cli.PrintJSON(meter.Evidence())
		},
	}
	sources.register(cmd)
	cmd.Flags().StringVar(&summary, "summary", "", "the `FILE` with the local output that the requests are meant to carry")
	return cmd
}

func observeFile(meter *boundary.Meter, path string, limit int64) error {
	file, err := cli.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	body, err := io.ReadAll(io.LimitReader(file, limit+1))
	if err != nil {
		return err
	}
	if err := meter.ObserveBody(body); err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	return nil
}
