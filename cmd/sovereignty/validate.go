package main

import (
	"fmt"
	"os"
	"slices"

	"github.com/spf13/cobra"

	"github.com/sovereignty-go/protocol/internal/cli"
	"github.com/sovereignty-go/protocol/schemas"
	"github.com/sovereignty-go/protocol/sovereignty"
)

var origins = []sovereignty.Origin{sovereignty.OriginCaller, sovereignty.OriginLocalLane, sovereignty.OriginAuthority, sovereignty.OriginVerifier}

// appliesTo lists the contracts that a flag can act on. A flag that would do
// nothing is refused, so that nobody believes that a check was made.
var appliesTo = []struct {
	flag  string
	names []schemas.Name
}{
	{"policy", []schemas.Name{schemas.ReviewPacket, schemas.Exposure, schemas.Proposal}},
	{"keys", []schemas.Name{schemas.ReviewPacket}},
	{"budget", []schemas.Name{schemas.ReviewPacket, schemas.Telemetry}},
	{"telemetry", []schemas.Name{schemas.ReviewPacket}},
	{"redact", []schemas.Name{schemas.ReviewPacket}},
}

type validateFlags struct {
	schema, origin                  string
	policy, budget, telemetry, keys string
	quiet                           bool
	validator                       sovereignty.Validator
}

func validateCommand() *cobra.Command {
	var f validateFlags
	cmd := &cobra.Command{
		Use:   "validate FILE...",
		Short: "Check documents against a contract, a policy and a budget",
		Long: `Check documents against a contract, a policy and a budget, and print one line of
JSON for each. A FILE holds one document or JSON Lines; - is standard input.

Exit status: 0 if all passed, 1 if one failed or could not be read, 2 for wrong usage.`,
		Example: `  sovereignty validate packet.json
  sovereignty validate --policy policy.json --budget budget.json --quiet packets.jsonl
  sovereignty validate --policy policy.json --keys laptop.jwks packet.json
  sovereignty validate --schema packet-telemetry telemetry.jsonl
  sovereignty validate --redact leaky.json`,
		Args: needFiles,
		RunE: func(cmd *cobra.Command, paths []string) error {
			out := cli.NewOutput()
			if err := f.checkUsage(cmd); err != nil {
				return err
			}
			if err := f.load(cmd, out); err != nil {
				return err
			}
			printer := verdictPrinter{out: out, name: schemas.Name(f.schema), quiet: f.quiet, several: len(paths) > 1, watched: cli.IsTerminal(os.Stderr)}
			for _, path := range paths {
				for doc, err := range documents(out, path, f.validator.Limits) {
					result := sovereignty.Result{}
					if err != nil {
						result.Violations = schemas.Violations{schemas.Malformed(err)}
					} else {
						result = f.validator.Check(printer.name, doc.Data)
					}
					if err := printer.add(path, doc, result); err != nil {
						return err
					}
				}
			}
			return out.Finish(printer.finish())
		},
	}
	flags := cmd.Flags()
	flags.StringVar(&f.schema, "schema", string(schemas.ReviewPacket), "the contract's `NAME`; 'sovereignty schema' lists them")
	flags.StringVar(&f.policy, "policy", "", "also apply the policy in `FILE`")
	flags.StringVar(&f.origin, "origin", string(sovereignty.OriginLocalLane), "the metadata's `ORIGIN`, for the policy: caller, local_lane, authority or verifier")
	flags.StringVar(&f.keys, "keys", "", "verify measured evidence with the JWK set in `FILE`, as keygen --verifier writes it")
	flags.BoolVar(&f.validator.AllowUnsigned, "allow-unsigned", false, "admit measured evidence that has no verified signature")
	flags.StringVar(&f.budget, "budget", "", "also apply the exposure budget in `FILE`")
	flags.StringVar(&f.telemetry, "telemetry", "", "the packets' telemetry `FILE`, for the budget's token and latency limits")
	flags.BoolVar(&f.validator.Redact, "redact", false, "clean each packet first, and print the clean packet")
	flags.BoolVarP(&f.quiet, "quiet", "q", false, "print failures only")
	limitFlags(cmd, &f.validator.Limits)
	cli.Choices(cmd, "schema", schemas.Names()...)
	cli.Choices(cmd, "origin", origins...)
	return cmd
}

func (f *validateFlags) checkUsage(cmd *cobra.Command) error {
	given := cmd.Flags().Changed
	name := schemas.Name(f.schema)
	if err := cli.OneOf("--schema", name, schemas.Names()...); err != nil {
		return err
	}
	for _, use := range appliesTo {
		if given(use.flag) && !slices.Contains(use.names, name) {
			return cli.Usagef("--%s does not apply to a %s, only to %v", use.flag, name, use.names)
		}
	}
	if given("telemetry") && !given("budget") {
		return cli.Usagef("--telemetry needs --budget")
	}
	f.validator.Origin = sovereignty.Origin(f.origin)
	return cli.OneOf("--origin", f.validator.Origin, origins...)
}

// load goes by whether a flag was given, so that an empty --policy "$UNSET"
// is an error and not a check that silently did not happen.
func (f *validateFlags) load(cmd *cobra.Command, out *cli.Output) error {
	given := cmd.Flags().Changed
	if given("policy") {
		policy, err := cli.Load(f.policy, sovereignty.Parse[sovereignty.Policy])
		if err != nil {
			return fmt.Errorf("--policy: %w", err)
		}
		f.validator.Policy = &policy
	}
	if given("keys") {
		keys, err := cli.Load(f.keys, sovereignty.Parse[sovereignty.VerifierKeys])
		if err != nil {
			return fmt.Errorf("--keys: %w", err)
		}
		f.validator.Keys = &keys
	}
	if given("budget") {
		budget, err := cli.Load(f.budget, sovereignty.Parse[sovereignty.Budget])
		if err != nil {
			return fmt.Errorf("--budget: %w", err)
		}
		f.validator.Budget = sovereignty.NewTracker(budget, nil)
	}
	if given("telemetry") {
		runs, err := loadTelemetry(out, f.telemetry)
		if err != nil {
			return fmt.Errorf("--telemetry: %w", err)
		}
		f.validator.Telemetry = func(packetID string) (sovereignty.Telemetry, bool) {
			run, ok := runs[packetID]
			return run, ok
		}
	}
	return nil
}

func loadTelemetry(out *cli.Output, path string) (map[string]sovereignty.Telemetry, error) {
	runs := make(map[string]sovereignty.Telemetry)
	for doc, err := range documents(out, path, schemas.Limits{}) {
		if err != nil {
			return nil, err
		}
		run, err := sovereignty.Parse[sovereignty.Telemetry](doc.Data)
		if err != nil {
			return nil, fmt.Errorf("%s:%d: %w", path, doc.Line, err)
		}
		if _, twice := runs[run.PacketID]; twice {
			return nil, fmt.Errorf("%s:%d: a second record for the same packet_id", path, doc.Line)
		}
		runs[run.PacketID] = run
	}
	return runs, nil
}
