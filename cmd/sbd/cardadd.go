package main

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/sovereignty-go/protocol/dispatch"
	"github.com/sovereignty-go/protocol/dispatch/handoff"
	"github.com/sovereignty-go/protocol/dispatch/store"
	"github.com/sovereignty-go/protocol/dispatch/transport/a2aagent"
	"github.com/sovereignty-go/protocol/internal/cli"
)

type cardFlags struct {
	card                   dispatch.Card
	endpoint, home         string
	skills, env, secretEnv []string
	leaf, replace          bool
}

func cardAddCommand(at *site) *cobra.Command {
	var f cardFlags
	c := &f.card
	cmd := &cobra.Command{
		Use:   "card-add NAME (--http URL | --acp CMD | --cli CMD | --mcp URL | --a2a URL)",
		Short: "Add an agent",
		Long: `Add an agent. Nobody can reach it until a rule allows that.

CMD is an absolute path and fixed arguments, quoted as for a shell; no shell runs it.
A spawned agent reads only system folders, its program, its home, its workspace and
the --read paths. It writes only its home, and under full its workspace.`,
		Example: `  sbd card-add shout --cli '/usr/bin/tr a-z A-Z'
  sbd card-add research --http https://research.example/run --identity key:research --sensitivity spend
  sbd card-add coder --acp '/usr/local/bin/agent acp' --capability full --sensitivity write --workspace ~/src/app`,
		Args: cobra.ExactArgs(1),
		RunE: at.run(writing, f.add),
	}
	flags := cmd.Flags()
	var transports []string
	for transport, usage := range map[dispatch.Transport]string{
		dispatch.HTTP: "post JSON to `URL`", dispatch.MCP: "call a tool of the MCP server at `URL`", dispatch.A2A: "import the A2A agent at `URL`",
		dispatch.ACP: "spawn `CMD`, and speak the Agent Client Protocol", dispatch.CLI: "spawn `CMD`, with the payload on standard input",
	} {
		transports = append(transports, string(transport))
		flags.Func(string(transport), usage, func(endpoint string) error {
			c.Transport, f.endpoint = transport, endpoint
			return c.SetEndpoint(endpoint)
		})
	}
	cmd.MarkFlagsOneRequired(transports...)
	cmd.MarkFlagsMutuallyExclusive(transports...)
	flags.StringVar((*string)(&c.Capability), "capability", string(handoff.Compute), "compute (read, search, fetch, think) or full")
	flags.StringVar((*string)(&c.Sensitivity), "sensitivity", string(dispatch.SensitivityCompute), "compute; or write, spend, prod or privileged, which tainted work never reaches")
	flags.StringVar(&c.Description, "description", "", "what the agent does, in a few `WORDS`")
	flags.StringSliceVar(&f.skills, "skill", nil, "a `SKILL` that it offers; repeatable")
	flags.IntVar(&c.Priority, "priority", 0, "among cards with one skill, the lowest goes first (default 100)")
	flags.DurationVar(&c.Timeout, "timeout", dispatch.DefaultTimeout, "the time limit of one dispatch")
	flags.IntVar(&c.Concurrency, "concurrency", 0, "dispatches at once (default 64, or 4 when spawned)")
	flags.StringVar(&c.Identity, "identity", "", "the `CALLER` that a remote agent calls back as")
	flags.BoolVar(&c.Originate, "originate", false, "let that caller also dispatch without a token")
	flags.BoolVar(&c.RequireMandate, "require-mandate", false, "refuse every plain dispatch")
	flags.StringVar(&c.Tool, "tool", "", "the `NAME` of the tool that it serves for act, and that it calls over MCP")
	flags.StringVar(&f.home, "home", "", "a spawned agent's home `FOLDER` (default an empty one for each run)")
	flags.StringVar(&c.Workspace, "workspace", "", "its working `FOLDER`")
	flags.StringArrayVar(&c.ReadPaths, "read", nil, "another `PATH` that it may read and run; repeatable")
	flags.StringArrayVar(&f.env, "env", nil, "a variable for it, as `NAME=VALUE`; repeatable")
	flags.StringArrayVar(&f.secretEnv, "secret-env", nil, "a secret variable, as `NAME=FILE`; WORKER_TOKEN is a remote agent's credential")
	flags.BoolVar(&f.leaf, "no-handoff", false, "give a spawned agent no channel to dispatch onward")
	flags.BoolVar(&c.Unconfined, "unconfined", false, "spawn it without Landlock, which only Linux has")
	flags.BoolVar(&f.replace, "replace", false, "replace the card that has this name")
	cli.Choices(cmd, "capability", handoff.Compute, handoff.Full)
	cli.Choices(cmd, "sensitivity", dispatch.Sensitivities()...)
	return cmd
}

func (f *cardFlags) add(j job) error {
	c := &f.card
	c.Name, c.Skills, c.Handoff = j.args[0], skills(f.skills...), c.Transport.Spawns() && !f.leaf
	err := cmp.Or(cli.OneOf("--capability", c.Capability, handoff.Compute, handoff.Full),
		cli.OneOf("--sensitivity", c.Sensitivity, dispatch.Sensitivities()...), f.setPaths())
	if err != nil {
		return err
	}
	if _, err := dispatch.FormatCard(c); err != nil {
		return cli.Usagef("this is not a valid card: %w", err)
	}
	if c.Transport == dispatch.A2A {
		published, err := a2aagent.Import(j.ctx, c.Name, f.endpoint)
		if err != nil {
			return err
		}
		c.URL, c.AgentCard = published.URL, published.AgentCard
		c.Description, c.Skills = cmp.Or(c.Description, published.Description), append(published.Skills, c.Skills...)
	}
	if err := j.site.forwarder().Check(c); err != nil {
		return err
	}
	if f.replace {
		err = j.store.PutCards(j.ctx, c)
	} else if err = j.store.AddCard(j.ctx, c); errors.Is(err, store.ErrExists) {
		err = fmt.Errorf("%w; give --replace to change it", err)
	}
	if err == nil {
		j.Notef("Added the card %s.", c.Name)
	}
	return err
}

// setPaths fills in the environment, and makes every path absolute.
func (f *cardFlags) setPaths() (err error) {
	c := &f.card
	absolute := func(path string) string {
		if path == "" {
			return ""
		}
		path, failure := filepath.Abs(path)
		err = cmp.Or(err, failure)
		return path
	}
	pairs := func(flag string, list []string, convert func(string) string) map[string]string {
		variables := make(map[string]string)
		for _, pair := range list {
			name, value, ok := strings.Cut(pair, "=")
			if variables[name] = convert(value); !ok {
				err = cli.Usagef("%s takes a name, an equals sign and a value", flag)
			}
		}
		return variables
	}
	c.Env, c.SecretEnv = pairs("--env", f.env, strings.Clone), pairs("--secret-env", f.secretEnv, absolute)
	if c.Workspace = absolute(c.Workspace); f.home != "" {
		c.Env["HOME"] = absolute(f.home)
	}
	for i, path := range c.ReadPaths {
		c.ReadPaths[i] = absolute(path)
	}
	return err
}

func skills(ids ...string) (list []dispatch.Skill) {
	for _, id := range ids {
		list = append(list, dispatch.Skill{ID: id, Name: id})
	}
	return list
}
