package main

import (
	"bytes"
	"cmp"
	"io"

	"github.com/spf13/cobra"

	"github.com/sovereignty-go/protocol/internal/cli"
	"github.com/sovereignty-go/protocol/schemas"
	"github.com/sovereignty-go/protocol/sovereignty/redact"
)

func redactCommand() *cobra.Command {
	var (
		mask, text, quiet bool
		rulesFile         string
		limits            schemas.Limits
	)
	cmd := &cobra.Command{
		Use:   "redact [--mask | --text] FILE",
		Short: "Remove credentials, host-local addresses and private paths",
		Long: `Remove credentials, host-local addresses and private paths. FILE may be - for
standard input. Standard error says what went, by place and kind, never by value.

With no mode, FILE is a JSON object; offending members are removed, and the result
is valid model_metadata. --mask keeps the shape of JSON or JSON Lines, and --text
streams any text; both put [REDACTED:kind] in place of each offending span.`,
		Example: `  sovereignty redact metadata.json
  sovereignty redact --mask transcript.jsonl > shareable.jsonl
  tail -f agent.log | sovereignty redact --text --rules rules.toml -`,
		Args: cobra.MatchAll(needFiles, cobra.MaximumNArgs(1)),
		RunE: func(cmd *cobra.Command, args []string) error {
			options := redact.Options{MaxBytes: limits.MaxBytes, MaxDepth: limits.MaxDepth}
			if cmd.Flags().Changed("rules") {
				var err error
				if options.Rules, err = cli.Load(rulesFile, redact.ParseRules); err != nil {
					return err
				}
			}
			run := redaction{redact.New(options), cli.NewOutput(), args[0], quiet}
			switch {
			case text:
				return run.out.Finish(run.stream())
			case mask:
				return run.out.Finish(run.json(run.redactor.Mask, "masked", limits))
			}
			return run.out.Finish(run.json(run.redactor.Metadata, "removed", limits))
		},
	}
	flags := cmd.Flags()
	flags.BoolVar(&mask, "mask", false, "mask spans in JSON or JSON Lines, and keep its shape")
	flags.BoolVar(&text, "text", false, "mask spans in any text, as a stream")
	flags.StringVar(&rulesFile, "rules", "", "add the rules in `FILE`, in gitleaks' TOML format")
	flags.BoolVarP(&quiet, "quiet", "q", false, "do not list what was redacted")
	limitFlags(cmd, &limits)
	cmd.MarkFlagsMutuallyExclusive("mask", "text")
	return cmd
}

type redaction struct {
	redactor *redact.Redactor
	out      *cli.Output
	path     string
	quiet    bool
}

func (r redaction) stream() error {
	file, err := cli.Open(r.path)
	if err != nil {
		return err
	}
	defer file.Close()
	var report func(redact.Finding)
	if !r.quiet {
		report = func(f redact.Finding) { r.out.Notef("%s:%d: masked %s (%s)", r.path, f.Line, f.Kind, f.Rule) }
	}
	writer := r.redactor.NewWriter(r.out.Stdout, report)
	_, err = io.Copy(writer, r.out.Following(r.path, file))
	return cmp.Or(err, writer.Close())
}

// json leaves out a document that it cannot read, since it may hold anything.
func (r redaction) json(mode func([]byte) ([]byte, []redact.Finding, error), verb string, limits schemas.Limits) (status error) {
	for doc, err := range documents(r.out, r.path, limits) {
		if err != nil {
			return err
		}
		clean, findings, err := mode(doc.Data)
		if err != nil {
			bad := schemas.Malformed(err)
			line, column := doc.Position(bad.Offset)
			r.out.Notef("%s:%d:%d: %s; the document is left out (--text takes any text)", r.path, line, column, bad.Message)
			status = cli.Failed
			continue
		}
		_, _ = r.out.Stdout.Write(bytes.TrimRight(clean, " \t\r\n"))
		if err := r.out.Stdout.WriteByte('\n'); err != nil {
			return err
		}
		if !r.quiet {
			for _, f := range findings {
				r.out.Notef("%s:%d: %s %s (%s) at %q", r.path, doc.Line, verb, f.Kind, f.Rule, f.Pointer)
			}
		}
	}
	return status
}
