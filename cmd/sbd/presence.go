package main

import (
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"github.com/sovereignty-go/protocol/dispatch"
	"github.com/sovereignty-go/protocol/dispatch/presence"
	"github.com/sovereignty-go/protocol/internal/cli"
)

const presenceHeader = "AGENT STATUS TRANSPORT SEEN BY ERROR"

func addPresence(t *table, agents []presence.Agent, err error) error {
	for i := 0; i < len(agents) && err == nil; i++ {
		a := agents[i]
		err = t.add(a, a.Name, string(a.Status), string(a.Transport), moment(a.Last.Time), a.Last.Method, a.Last.Error)
	}
	return err
}

func agentsCommand(at *site) *cobra.Command {
	cmd := &cobra.Command{Use: "agents", Short: "Show what was last seen of each agent", Example: "  sbd agents --stale-after 300"}
	stale := cmd.Flags().Uint32("stale-after", uint32(presence.DefaultStaleAfter.Seconds()), "call an agent stale after this many `SECONDS`; 0 is never")
	return listing(at, cmd, presenceHeader, func(t *table) error {
		agents, err := presence.Agents(t.ctx, t.store, time.Duration(*stale)*time.Second)
		return addPresence(t, agents, err)
	})
}

func heartbeatCommand(at *site) *cobra.Command {
	cmd := &cobra.Command{
		Use: "heartbeat (--target NAME | --all)", Short: "Probe agents, without giving them work",
		Example: "  sbd heartbeat --all\n  sbd heartbeat --target hermes --timeout-ms 1500",
	}
	target := cmd.Flags().String("target", "", "probe the card with this `NAME`")
	all := cmd.Flags().Bool("all", false, "probe every card")
	timeout := cmd.Flags().Uint32("timeout-ms", uint32(presence.DefaultTimeout.Milliseconds()), "wait this many `MILLISECONDS` for each")
	cmd.MarkFlagsOneRequired("target", "all")
	cmd.MarkFlagsMutuallyExclusive("target", "all")
	return listingWith(writing, at, cmd, presenceHeader, func(t *table) error {
		if *timeout == 0 {
			return cli.Usagef("--timeout-ms must be at least 1")
		}
		fleet, err := t.store.Fleet(t.ctx)
		if err != nil {
			return err
		}
		cards := fleet.Cards()
		if !*all {
			if cards = []*dispatch.Card{fleet.Card(*target)}; cards[0] == nil {
				return fmt.Errorf("no card is named %q", *target)
			}
		}
		forwarder := at.forwarder()
		defer forwarder.Close()
		agents, err := presence.Heartbeat(t.ctx, t.store, forwarder, cards, time.Duration(*timeout)*time.Millisecond)
		return addPresence(t, agents, err)
	})
}
