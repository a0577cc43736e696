package main

import (
	"crypto/ed25519"
	"errors"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/sovereignty-go/protocol/internal/cli"
	"github.com/sovereignty-go/protocol/keys"
)

func mandateCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "mandate",
		Short: "Grant an agent authority, and check its calls",
		Long: `A mandate is a signed grant from a person to an agent: which side effects, with
which arguments, how much in total, until when, and when a person must approve.`,
		Example: `  sovereignty mandate grant --key me --to agent.pub --aud laptop scope.json > agent.mandate
  sovereignty mandate call --key agent --mandate agent.mandate proposal.json > call
  sovereignty mandate authorize --ledger gate.db --root me.pub --aud laptop call`,
	}
	cmd.AddCommand(
		grantCommand(), attenuateCommand(), inspectCommand(), callCommand(), approveCommand(),
		authorizeCommand(), settleCommand(), revokeCommand(), auditCommand(),
	)
	return cmd
}

func asText(text string) (string, error) { return text, nil }

func loadEach[T any](paths []string, load func(path string) (T, error)) (values []T, err error) {
	values = make([]T, len(paths))
	for i, path := range paths {
		if values[i], err = load(path); err != nil {
			return nil, err
		}
	}
	return values, nil
}

func loadPublic(path string) (ed25519.PublicKey, error) { return cli.Load(path, keys.ParsePublic) }

// A ttlFlag is a duration that may also be given in days.
type ttlFlag struct{ time.Duration }

func (*ttlFlag) Type() string { return "duration" }

func (f *ttlFlag) Set(text string) (err error) {
	if days, ok := strings.CutSuffix(text, "d"); ok {
		var n uint64
		n, err = strconv.ParseUint(days, 10, 16)
		f.Duration = time.Duration(n) * 24 * time.Hour
	} else {
		f.Duration, err = time.ParseDuration(text)
	}
	if err != nil || f.Duration < time.Second {
		return errors.New("give a second or more, such as 90s, 10m, 8h or 30d")
	}
	return nil
}

// nonEmpty refuses an empty value, as an unset shell variable gives, for a flag
// whose absence would mean no restriction.
func nonEmpty(cmd *cobra.Command, name string) error {
	if flag := cmd.Flags().Lookup(name); flag.Changed && flag.Value.String() == "" {
		return cli.Usagef("--%s is empty", name)
	}
	return nil
}
