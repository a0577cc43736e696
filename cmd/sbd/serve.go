package main

import (
	"cmp"
	"context"
	"crypto/tls"
	"fmt"
	"net"
	"os"
	"os/signal"
	"runtime"
	"strconv"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"github.com/sovereignty-go/protocol/dispatch"
	"github.com/sovereignty-go/protocol/dispatch/identity"
	"github.com/sovereignty-go/protocol/dispatch/identity/tailnet"
	"github.com/sovereignty-go/protocol/dispatch/server"
	"github.com/sovereignty-go/protocol/internal/cli"
)

type serveFlags struct {
	transport, identity string
	host                string
	port                uint16
	cert, key           string
	tailnet             tailnet.Options
	rate                float64
	burst               int
	grace               time.Duration
	options             dispatch.Options
}

func serveCommand(at *site) *cobra.Command {
	var f serveFlags
	serve := at.run(writing, func(j job) error {
		if f.transport == "stdio" {
			return f.serveStdio(j)
		}
		return f.serveHTTP(j)
	})
	cmd := &cobra.Command{
		Use:   "serve",
		Short: "Serve MCP and REST over HTTP, or MCP on standard input",
		Long: `Serve MCP at /mcp/ and REST at /v1/dispatch, or MCP on standard input.

Over HTTP a caller is its tailnet node, or its API key. On standard input it is
local:USER. Changes to cards, rules and keys need no restart.`,
		Example: `  sbd serve --transport stdio
  sbd serve --host "$(tailscale ip -4)"
  sbd serve --identity key`,
		RunE: func(cmd *cobra.Command, args []string) error {
			if err := f.check(cmd); err != nil {
				return err
			}
			return serve(cmd, args)
		},
	}
	flags := cmd.Flags()
	flags.StringVar(&f.transport, "transport", "http", "http or stdio")
	flags.StringVar(&f.host, "host", "127.0.0.1", "the `ADDRESS` to listen on")
	flags.Uint16Var(&f.port, "port", 7600, "the `PORT`; 0 picks a free one")
	flags.StringVar(&f.identity, "identity", "tailnet", "how HTTP callers are known: tailnet or key")
	flags.StringVar(&f.cert, "tls-cert", "", "serve HTTPS with the certificate chain in `FILE`")
	flags.StringVar(&f.key, "tls-key", "", "the certificate's private key `FILE`")
	flags.StringVar(&f.tailnet.Socket, "tailscale-socket", "", "ask the tailscaled at `PATH`")
	flags.BoolVar(&f.tailnet.AllowSelf, "allow-self", false, "accept this machine's own tailnet node, as which any local process can call")
	flags.Float64Var(&f.rate, "rate", dispatch.DefaultRate, "each caller's dispatches a minute over all nodes, or $POSITIF_RATE_PER_MIN")
	flags.IntVar(&f.burst, "burst", dispatch.DefaultBurst, "how many it may make in a row, or $POSITIF_RATE_BURST")
	flags.DurationVar(&f.grace, "grace", 30*time.Second, "how long HTTP requests may go on after a signal to stop")
	cli.Choices(cmd, "transport", "http", "stdio")
	cli.Choices(cmd, "identity", "tailnet", "key")
	cmd.MarkFlagsRequiredTogether("tls-cert", "tls-key")
	return cmd
}

func (f *serveFlags) check(cmd *cobra.Command) error {
	for flag, variable := range map[string]string{"rate": "POSITIF_RATE_PER_MIN", "burst": "POSITIF_RATE_BURST"} {
		if value := os.Getenv(variable); value != "" && !cmd.Flags().Changed(flag) && cmd.Flags().Set(flag, value) != nil {
			return cli.Usagef("%s is not a number that --%s takes", variable, flag)
		}
	}
	if !(f.rate > 0) || f.burst < 1 {
		return cli.Usagef("--rate and --burst must be above zero")
	}
	f.options.Limiter = dispatch.NewSharedLimiter(f.rate, f.burst)
	return cmp.Or(cli.OneOf("--transport", f.transport, "http", "stdio"), cli.OneOf("--identity", f.identity, "tailnet", "key"))
}

func (f *serveFlags) serveStdio(j job) error {
	from, err := localOrigin()
	if err != nil {
		return err
	}
	board, stop, err := j.switchboard(f.options)
	if err != nil {
		return err
	}
	defer stop()
	ctx, release := cli.UntilStopped(j.ctx)
	defer release()
	defer context.AfterFunc(ctx, board.Close)()
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE) // a client that has gone must not stop the outcome being recorded
	return server.ServeStdio(ctx, board, from, os.Stdin, os.Stdout)
}

func (f *serveFlags) serveHTTP(j job) error {
	listener, err := net.Listen("tcp", net.JoinHostPort(f.host, strconv.Itoa(int(f.port))))
	if err != nil {
		return err
	}
	defer listener.Close()
	scheme, loopback := "http", listener.Addr().(*net.TCPAddr).IP.IsLoopback()
	var private []string
	if f.cert != "" {
		certificate, err := tls.LoadX509KeyPair(f.cert, f.key)
		if err != nil {
			return fmt.Errorf("--tls-cert and --tls-key: %w", err)
		}
		scheme, listener, private = "https", tls.NewListener(listener, &tls.Config{Certificates: []tls.Certificate{certificate}}), []string{f.key}
	}
	identifier := identity.Key(j.store)
	if f.identity == "tailnet" {
		if identifier = tailnet.New(f.tailnet); loopback {
			j.Notef("No tailnet caller can reach a loopback address. Give --host your tailnet address, or use --identity key or --transport stdio.")
		}
	} else if !loopback && f.cert == "" {
		return cli.Usagef("API keys would cross the network in the clear: give --tls-cert and --tls-key, or listen on loopback")
	}
	metrics := server.NewMetrics()
	f.options.Observe = metrics.Observe
	board, stop, err := j.switchboard(f.options, private...)
	if err != nil {
		return err
	}
	defer stop()
	defer runtime.KeepAlive(tuneRuntime())
	j.Notef("Listening on %s://%s, with %s identity. MCP is at /mcp/.", scheme, listener.Addr(), f.identity)
	if err := j.Flush(); err != nil {
		return err
	}
	// Work that outlasts the grace period is interrupted while its caller can still be told.
	ctx, release := cli.UntilStopped(j.ctx)
	defer release()
	defer context.AfterFunc(ctx, func() { release(); time.AfterFunc(f.grace, board.Close) })()
	return cli.Serve(ctx, listener, server.Handler(board, identifier, metrics), f.grace+10*time.Second)
}

// tuneRuntime returns memory to keep alive. The live heap is tiny, so the collector
// would run all the time; these pages are never touched, and only set its pace.
func tuneRuntime() []byte {
	if os.Getenv("GOMAXPROCS") == "" {
		// A thread that waits for the disk keeps its processor for a while.
		runtime.GOMAXPROCS(runtime.GOMAXPROCS(0) + 2)
	}
	return make([]byte, 16<<20)
}
