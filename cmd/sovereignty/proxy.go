package main

import (
	"io"
	"net"
	"os"
	"time"

	"github.com/spf13/cobra"

	"github.com/sovereignty-go/protocol/internal/cli"
	"github.com/sovereignty-go/protocol/sovereignty/boundary"
)

var onMatchChoices = []boundary.OnMatch{boundary.Withhold, boundary.Refuse, boundary.RecordOnly}

func proxyCommand() *cobra.Command {
	var (
		sources                       sourceFlags
		transport                     boundary.Transport
		upstream, listen, reportsFile string
	)
	cmd := &cobra.Command{
		Use:   "proxy --upstream URL --private PATH",
		Short: "Keep private text out of an agent's requests to its model",
		Long: `Stand between an agent and its model's API. Each request is measured before a
byte leaves. Private passages and unreadable attachments are replaced by a note,
credentials are masked, and any other request passes byte for byte. Private
folders are watched for changes. Standard error names the file behind each match.`,
		Example: `  sovereignty proxy --upstream https://api.openai.com --private ~/notes &
  export OPENAI_BASE_URL=http://127.0.0.1:7610/v1

  sovereignty proxy --upstream https://api.anthropic.com --private ~/notes --reports reports.jsonl &
  export ANTHROPIC_BASE_URL=http://127.0.0.1:7610`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if err := cli.OneOf("--on-match", transport.OnMatch, onMatchChoices...); err != nil {
				return err
			}
			var reports io.Writer
			if cmd.Flags().Changed("reports") {
				file, err := os.OpenFile(reportsFile, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
				if err != nil {
					return err
				}
				defer file.Close()
				reports, sources.config.Exclude = file, []string{reportsFile}
			}
			// Our own log may be redirected into a private folder too.
			sources.config.Exclude = append(sources.config.Exclude, os.Stderr.Name())
			sources.config.Watch = true
			index, err := sources.open(cmd)
			if err != nil {
				return err
			}
			defer index.Close()
			transport.Meter = boundary.NewMeter(index, sources.meter)
			transport.Record = boundary.Recorder(reports, sources.config.Log)
			proxy, err := boundary.NewProxy(upstream, transport)
			if err != nil {
				return cli.Usagef("%w", err)
			}
			listener, err := net.Listen("tcp", listen)
			if err != nil {
				return err
			}
			sources.config.Log.Info("listening", "url", "http://"+listener.Addr().String(), "on_match", transport.OnMatch)
			return cli.Serve(cmd.Context(), listener, proxy, 10*time.Second)
		},
	}
	sources.register(cmd)
	flags := cmd.Flags()
	cli.RequiredFlag(cmd, &upstream, "upstream", "the API's `URL`; each request's path is added to it")
	flags.StringVar(&listen, "listen", "127.0.0.1:7610", "the `ADDRESS` to listen on")
	flags.StringVar((*string)(&transport.OnMatch), "on-match", string(boundary.Withhold), "the `ACTION` on a match: withhold, refuse, or record and forward")
	flags.BoolVar(&transport.AllowUnread, "allow-unread", false, "let through what cannot be read, such as images and token ids")
	flags.StringVar(&reportsFile, "reports", "", "append each request's guardrail event and report to `FILE`")
	cli.Choices(cmd, "on-match", onMatchChoices...)
	return cmd
}
