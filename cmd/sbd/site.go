package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/spf13/cobra"

	"github.com/sovereignty-go/protocol/dispatch"
	"github.com/sovereignty-go/protocol/dispatch/handoff"
	"github.com/sovereignty-go/protocol/dispatch/identity"
	"github.com/sovereignty-go/protocol/dispatch/report/classifier"
	"github.com/sovereignty-go/protocol/dispatch/server"
	"github.com/sovereignty-go/protocol/dispatch/store"
	"github.com/sovereignty-go/protocol/dispatch/transport"
	"github.com/sovereignty-go/protocol/internal/cli"
	"github.com/sovereignty-go/protocol/internal/sqldb"
)

// A site is where an installation keeps its database and its keys.
type site struct {
	db       string
	audience string        // for init
	timeout  time.Duration // for import, which is one long transaction
	secret   string        // the handoff secret; the other keys are beside it
}

func (s *site) resolve(cmd *cobra.Command) error {
	if s.db == "" && cmd.Flags().Changed("db") {
		return cli.Usagef("--db is empty")
	}
	s.db, s.secret = cmp.Or(s.db, os.Getenv("SBD_DB")), os.Getenv(handoff.SecretFileVariable)
	folder := filepath.Dir(s.db)
	if s.db == "" || s.secret == "" && sqldb.IsPostgres(s.db) {
		config, err := os.UserConfigDir()
		if err != nil {
			return fmt.Errorf("%w; give --db, and for PostgreSQL set %s", err, handoff.SecretFileVariable)
		}
		folder = filepath.Join(config, "sovereignty")
		s.db = cmp.Or(s.db, filepath.Join(folder, "sbd.db"))
	}
	var err error
	s.secret, err = filepath.Abs(cmp.Or(s.secret, filepath.Join(folder, "handoff.secret")))
	return err
}

// file names a file in the key folder.
func (s *site) file(name string) string { return filepath.Join(filepath.Dir(s.secret), name) }

// An access says how a command opens the store.
type access int

const (
	reading access = iota
	readingWithKeys
	writing
	creating
)

// A job is a command's work, with its store open and its output buffered.
type job struct {
	*cli.Output
	ctx   context.Context
	site  *site
	store *store.Store
	args  []string
}

// closed runs work that must not have the store open.
func (s *site) closed(work func(job) error) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, args []string) error {
		if err := s.resolve(cmd); err != nil {
			return err
		}
		out := cli.NewOutput()
		return out.Finish(work(job{Output: out, ctx: cmd.Context(), site: s, args: args}))
	}
}

func (s *site) run(mode access, work func(job) error) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, args []string) error {
		if err := s.resolve(cmd); err != nil {
			return err
		}
		options := store.Options{Create: mode == creating, ReadOnly: mode < writing, Audience: s.audience, Timeout: s.timeout}
		if mode != reading {
			operator, _ := identity.Local() // the log then names nobody
			options.Keys, options.Operator = s.file(""), operator.ID
		}
		opened, err := store.Open(cmd.Context(), s.db, options)
		if errors.Is(err, store.ErrMissing) {
			return fmt.Errorf("%w; run 'sbd init' first", err)
		} else if err != nil {
			return err
		}
		out := cli.NewOutput()
		return cmp.Or(out.Finish(work(job{out, cmd.Context(), s, opened, args})), opened.Close())
	}
}

// forwarder keeps spawned agents away from the database, the keys and any other
// file that is named.
func (s *site) forwarder(private ...string) *transport.Forwarder {
	private = append(private, s.secret, s.file(store.StoreKeyFile), s.file(store.AuditKeyFile), s.file(store.AuditPublicFile))
	if !sqldb.IsPostgres(s.db) {
		private = append(private, s.db)
	}
	return transport.New(private...)
}

// switchboard completes the options, and returns a switchboard and what stops it.
func (j job) switchboard(options dispatch.Options, private ...string) (board *dispatch.Switchboard, stop func(), err error) {
	if options.Secrets, err = handoff.LoadSecrets(j.site.secret); err != nil {
		return nil, nil, err
	}
	forwarder := j.site.forwarder(private...)
	options.Store, options.Forwarder, options.Callback = j.store, forwarder, server.Callback
	shadow := classifier.NewShadow(j.store)
	options.Classifier = shadow
	board, err = dispatch.New(options)
	return board, func() { board.Close(); shadow.Close(); forwarder.Close() }, err
}

// localOrigin is this process's user, continuing the trace that started it, if any.
func localOrigin() (dispatch.Origin, error) {
	caller, err := identity.Local()
	return dispatch.Origin{Caller: caller, Token: os.Getenv("POSITIF_TOKEN")}, err
}
