package main

import (
	"crypto"
	"crypto/ed25519"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"os/signal"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/sovereignty-go/protocol/internal/cli"
	"github.com/sovereignty-go/protocol/internal/strictjson"
	"github.com/sovereignty-go/protocol/keys"
	"github.com/sovereignty-go/protocol/schemas"
	"github.com/sovereignty-go/protocol/sovereignty"
	"github.com/sovereignty-go/protocol/sovereignty/boundary"
	"github.com/sovereignty-go/protocol/sovereignty/lane"
)

type prepFlags struct {
	server               lane.Server
	config               lane.Config
	task                 lane.Task
	key, policy, records string
}

func prepCommand() *cobra.Command {
	var f prepFlags
	cmd := &cobra.Command{
		Use:   "prep --model-url URL --model NAME FILE...",
		Short: "Have a local model turn private files into a measured packet",
		Long: `Send private text to a model on this machine, and print one review packet. Its
credentials are masked, its quotes are cut unless the policy allows them, and its
evidence is measured against the files. Nothing that it proposes is acted on.

- is standard input. If the server needs an API key, set SOVEREIGNTY_MODEL_KEY.`,
		Example: `  sovereignty keygen --out laptop --verifier laptop
  sovereignty prep --model-url http://127.0.0.1:11434/v1 --model llama3.2 --key laptop notes.md |
    sovereignty validate --keys laptop.jwks -`,
		Args: needFiles,
		RunE: func(cmd *cobra.Command, paths []string) error {
			out := cli.NewOutput()
			return out.Finish(f.run(cmd, paths, out))
		},
	}
	flags := cmd.Flags()
	cli.RequiredFlag(cmd, &f.server.URL, "model-url", "the `URL` of an OpenAI-compatible server")
	cli.RequiredFlag(cmd, &f.server.Model, "model", "the model's `NAME`")
	flags.IntVar(&f.server.Context, "context", lane.DefaultContext, "the server's context, in `TOKENS`; longer input is worked in parts")
	flags.DurationVar(&f.server.Timeout, "timeout", lane.DefaultTimeout, "the longest wait for each answer")
	flags.BoolVar(&f.server.TrustHost, "trust-host", false, "send private text to a server on another machine")
	flags.StringVar((*string)(&f.task.Action), "action", string(lane.Summarize), fmt.Sprint("the `ACTION`, one of ", lane.Actions()))
	flags.StringVar(&f.task.Instruction, "instruction", "", "more `TEXT` for the model, such as what to extract")
	flags.StringArrayVar(&f.task.Labels, "label", nil, "a `LABEL` for classify to choose from; repeat it")
	flags.StringVar(&f.key, "key", "", cli.KeyUsage)
	flags.StringVar(&f.config.VerifierID, "verifier", "", "the verifier's `ID`; by default, the one in the .jwks file beside the key")
	flags.StringVar(&f.policy, "policy", "", "make a packet that passes the policy in `FILE`")
	flags.StringVar(&f.config.Name, "lane", "local", "the lane's `NAME` in the packet and the records")
	flags.StringVar(&f.records, "records", "", "append telemetry, guardrail events and health to three files in the folder `DIR`")
	cli.Choices(cmd, "action", lane.Actions()...)
	return cmd
}

func (f *prepFlags) run(cmd *cobra.Command, paths []string, out *cli.Output) error {
	if err := f.load(cmd); err != nil {
		return err
	}
	local, err := lane.New(f.config)
	if err != nil {
		return err
	}
	for _, path := range paths {
		read := boundary.ReadSource
		if path == "-" {
			read = cli.ReadFile
		}
		text, err := read(path)
		if err != nil {
			return err
		}
		f.task.Inputs = append(f.task.Inputs, lane.Input{Name: path, Text: text})
	}
	if err := f.record(nil); err != nil { // find out now, and not after minutes of work
		return err
	}

	ctx, stop := signal.NotifyContext(cmd.Context(), os.Interrupt)
	defer stop()
	if cli.IsTerminal(os.Stderr) {
		f.task.Progress = func(done, total int) { fmt.Fprintf(os.Stderr, "Reading: %2d%%\r", int64(done)*100/int64(total)) }
	}
	result, err := local.Prepare(ctx, f.task)
	if f.task.Progress != nil {
		fmt.Fprint(os.Stderr, "            \r")
	}
	if lost := f.record(&result); lost != nil {
		out.Notef("sovereignty: %v", lost)
		if err == nil {
			err = cli.Failed
		}
	}
	if result.Packet == nil {
		if health, failed := result.Health.MarshalJSON(); failed == nil && result.Health.Status != sovereignty.Healthy {
			out.Notef("%s", health)
		}
		return err
	}
	for _, event := range result.Events {
		for _, kind := range slices.Sorted(maps.Keys(event.MaskedEntityCounts)) {
			out.Notef("guardrail %s: %s (%d)", event.GuardrailName, kind, event.MaskedEntityCounts[kind])
		}
	}
	if f.config.Signer == nil {
		out.Notef("The evidence is unsigned, so a policy will refuse it. Sign it with --key.")
	}
	return errors.Join(err, out.JSON(result.Packet))
}

func (f *prepFlags) load(cmd *cobra.Command) (err error) {
	// An empty --policy "$UNSET" is an error, and not a check that silently did not happen.
	for _, name := range []string{"key", "verifier", "policy", "records"} {
		if err := nonEmpty(cmd, name); err != nil {
			return err
		}
	}
	if err := cli.OneOf("--action", f.task.Action, lane.Actions()...); err != nil {
		return err
	}
	f.server.APIKey = os.Getenv("SOVEREIGNTY_MODEL_KEY")
	switch f.config.Model, err = lane.NewClient(f.server); {
	case errors.Is(err, lane.ErrUntrustedHost):
		return fmt.Errorf("%w; if that machine and the way to it are yours, add --trust-host", err)
	case errors.Is(err, lane.ErrRemoteModel):
		return err
	case err != nil:
		return cli.Usagef("%w", err)
	}
	if f.policy != "" {
		policy, err := cli.Load(f.policy, sovereignty.Parse[sovereignty.Policy])
		if err != nil {
			return fmt.Errorf("--policy: %w", err)
		}
		f.config.Policy = &policy
	}
	if f.key == "" {
		return nil
	}
	if f.config.Signer, err = cli.LoadSigner(f.key); err != nil {
		return fmt.Errorf("--key: %w", err)
	}
	if f.config.VerifierID == "" {
		f.config.VerifierID, err = verifierBeside(f.key, f.config.Signer)
	}
	return err
}

// verifierBeside finds a key's verifier id in the JWK set that keygen wrote beside it.
func verifierBeside(keyPath string, signer crypto.Signer) (string, error) {
	path := strings.TrimSuffix(keyPath, ".pub") + ".jwks"
	set, err := cli.Load(path, func(data []byte) (strictjson.Value, error) { return strictjson.Parse(data, strictjson.Limits{}) })
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return "", err
	}
	public, _ := signer.Public().(ed25519.PublicKey)
	var ids []string
	for key := range set.Get("keys").Children() {
		if id := key.Get("verifier_id").Str(); id != "" && key.Get("kid").Is(keys.Thumbprint(public)) {
			ids = append(ids, id)
		}
	}
	if len(ids) != 1 {
		return "", cli.Usagef("--key needs --verifier ID, unless %s names one verifier for the key, as 'keygen --verifier ID' makes it", path)
	}
	return ids[0], nil
}

// record appends a run's records, each kind to its own file so that validate
// can read it. With no result it only makes the files.
func (f *prepFlags) record(result *lane.Result) error {
	if f.records == "" {
		return nil
	}
	files := map[schemas.Name][]sovereignty.Contract{schemas.Telemetry: nil, schemas.GuardrailEvent: nil, schemas.LaneHealth: nil}
	if result != nil {
		files[schemas.Telemetry], files[schemas.LaneHealth] = []sovereignty.Contract{result.Telemetry}, []sovereignty.Contract{result.Health}
		for _, event := range result.Events {
			files[schemas.GuardrailEvent] = append(files[schemas.GuardrailEvent], event)
		}
	}
	if err := os.MkdirAll(f.records, 0o700); err != nil {
		return fmt.Errorf("--records: %w", err)
	}
	for name, records := range files {
		if err := appendRecords(filepath.Join(f.records, string(name)+".jsonl"), records); err != nil {
			return fmt.Errorf("--records: %w", err)
		}
	}
	return nil
}

// appendRecords writes once, so that the lines of two runs do not mix.
func appendRecords(path string, records []sovereignty.Contract) error {
	var lines []byte
	for _, record := range records {
		line, err := record.MarshalJSON()
		if err != nil {
			return err
		}
		lines = append(append(lines, line...), '\n')
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	if err != nil {
		return err
	}
	_, err = file.Write(lines)
	return errors.Join(err, file.Close())
}
