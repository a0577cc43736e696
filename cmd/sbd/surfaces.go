package main

import (
	"cmp"
	"os"
	"strings"

	"charm.land/lipgloss/v2"
	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/sovereignty-go/protocol/dispatch/presence"
	"github.com/sovereignty-go/protocol/dispatch/report/surface"
	"github.com/sovereignty-go/protocol/dispatch/report/tui"
	"github.com/sovereignty-go/protocol/internal/cli"
)

const surfaceNames = "command-center, agents, agent-detail, audit, audit-detail, metrics, retention or release"

// surfaceCommand gives a command the flags that say what a surface is drawn from.
// The release surface opens a database only if --db names one.
func surfaceCommand(at *site, cmd *cobra.Command, chosen func(args []string) surface.Name, show func(job, surface.Source, surface.Name) error) *cobra.Command {
	var from surface.Source
	flags, window := cmd.Flags(), windowFlags(cmd)
	flags.StringVar((*string)(&from.Status), "status", "", "list only agents with this `STATUS`: ok, error, stale or unknown")
	flags.StringVar(&from.Agent, "agent", "", "the `NAME` for agent-detail (default the first listed)")
	flags.StringVar(&from.Root, "root", "", "the source `FOLDER` for release (default this one)")
	flags.StringVar(&from.BackupDir, "backup-dir", "", "a `FOLDER` of backups, for retention")
	cli.Choices(cmd, "status", surface.Statuses()...)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		name := chosen(args)
		if err := cmp.Or(cli.OneOf("the surface", name, surface.Names()...), cli.OneOf("--status", cmp.Or(from.Status, presence.OK), surface.Statuses()...)); err != nil {
			return err
		}
		work := func(j job) error {
			from.Store, from.Window = j.store, window()
			return show(j, from, name)
		}
		if name == surface.Release && !flags.Changed("db") {
			out := cli.NewOutput()
			return out.Finish(work(job{Output: out, ctx: cmd.Context()}))
		}
		return at.run(reading, work)(cmd, args)
	}
	return cmd
}

func renderCommand(at *site) *cobra.Command {
	cmd := &cobra.Command{
		Use: "render SURFACE", Short: "Print a screen as a JSON Render spec",
		Long:    "Print a screen as a JSON Render flat spec.\nSURFACE is " + surfaceNames + ".",
		Example: "  sbd render command-center\n  sbd render release --root .",
		Args:    cobra.ExactArgs(1), ValidArgsFunction: cli.Complete(surface.Names()...),
	}
	cmd.Flags().Bool("json", true, "print JSON, as render always does")
	return surfaceCommand(at, cmd, func(args []string) surface.Name { return surface.Name(args[0]) }, printSpec)
}

func printSpec(j job, from surface.Source, name surface.Name) error {
	spec, err := from.Render(j.ctx, name)
	if err != nil {
		return err
	}
	return j.JSON(spec)
}

func tuiCommand(at *site) *cobra.Command {
	cmd := &cobra.Command{Use: "tui", Short: "Watch the switchboard in the terminal", Example: "  sbd tui\n  sbd tui --surface agents --status error --once"}
	first := cmd.Flags().String("surface", string(surface.CommandCenter), "start at this `SURFACE`: "+surfaceNames)
	once := cmd.Flags().Bool("once", false, "print the surface and exit, as is done without a terminal")
	cli.Choices(cmd, "surface", surface.Names()...)
	return surfaceCommand(at, cmd, func([]string) surface.Name { return surface.Name(*first) }, func(j job, from surface.Source, name surface.Name) error {
		if !*once && cli.IsTerminal(os.Stdin) && cli.IsTerminal(os.Stdout) && os.Getenv("TERM") != "dumb" {
			return tui.Run(j.ctx, from, name)
		}
		spec, err := from.Render(j.ctx, name)
		if err != nil {
			return err
		}
		const unbounded = 1000
		width, _, _ := term.GetSize(int(os.Stdout.Fd())) // 0 without a terminal
		_, err = lipgloss.Println(strings.Join(tui.Draw(spec, cmp.Or(max(width, 0), unbounded)), "\n"))
		return err
	})
}
