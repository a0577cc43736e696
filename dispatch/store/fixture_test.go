package store_test

import (
	"context"
	"flag"
	"fmt"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sovereignty-go/protocol/dispatch"
	"github.com/sovereignty-go/protocol/dispatch/store"
	"github.com/sovereignty-go/protocol/internal/sqldb"
	"github.com/sovereignty-go/protocol/internal/sqldb/sqltest"
	"github.com/sovereignty-go/protocol/sovereignty"
)

// Each format version has a SQLite file and a PostgreSQL dump in testdata,
// which never change.

var writeFixture = flag.Bool("write-fixture", false, "write the fixture of the newest format version; needs PostgreSQL and pg_dump")

func (s *site) useFixtureKeys() *site {
	for _, name := range []string{store.StoreKeyFile, store.AuditKeyFile} {
		require.NoError(s.t, os.WriteFile(filepath.Join(s.folder, name), []byte("published for the fixtures, do not use: "+name), 0o600))
	}
	return s
}

func TestEveryEarlierDatabaseStillOpens(t *testing.T) {
	each(t, func(t *testing.T, s *site) {
		for version := 1; version <= store.Version; version++ {
			if name := fmt.Sprintf("testdata/v%d.", version); sqldb.IsPostgres(s.location) {
				s.location = sqltest.Postgres(t)
				s.exec(string(must(os.ReadFile(name + "postgres.sql"))))
			} else {
				s.location = sqltest.SQLite(t)
				require.NoError(t, os.WriteFile(s.location, must(os.ReadFile(name+"sqlite")), 0o600))
			}
			db := s.useFixtureKeys().open()
			assert.EqualValues(t, 18, must(s.verify()).Events)
			assert.Len(t, must(db.Keys(t.Context())), 1)
			assert.Len(t, must(db.Fleet(t.Context())).Cards(), 2)
			board, _ := s.board(dispatch.Options{})
			assert.Equal(t, "re: hello", board.Dispatch(t.Context(), ci, keyed("done")).Output)
			assert.Equal(t, dispatch.Unknown, board.Dispatch(t.Context(), ci, keyed("lost")).Decision.Outcome)
			assert.Equal(t, dispatch.PolicyDenied, board.Dispatch(t.Context(), ci, dispatch.Request{Target: "spare"}).Decision.Reason)
			require.NoError(t, db.Update(t.Context(), func(tx dispatch.Tx) error {
				assert.Equal(t, 7, must(tx.Handoffs("trace")))
				return nil
			}))
			assert.Equal(t, dispatch.Replayed, board.Act(t.Context(), ci, spend("ran", 20)).Decision.Outcome)
			assert.Equal(t, dispatch.Rejected, board.Act(t.Context(), ci, spend("refused", 40)).Decision.Reason)
			assert.Equal(t, "fixture", must(db.Authority(t.Context())).Policy.PolicyID)
			assert.Equal(t, "20", spent(t, db))
			assert.Zero(t, s.forwards.Load())
			must(s.verify())
		}
	})
}

func TestWriteFixture(t *testing.T) {
	if !*writeFixture {
		t.Skip("-write-fixture is not set")
	}
	const forever = 200 * 365 * 24 * time.Hour
	name, server := fmt.Sprintf("testdata/v%d.", store.Version), sqltest.Postgres(t)
	require.NoFileExists(t, name+"sqlite")
	for _, location := range []string{name + "sqlite", server} {
		s := (&site{t: t, location: location, folder: t.TempDir()}).useFixtureKeys()
		board, db := s.board(dispatch.Options{ReplayFor: forever})
		must(db.AddKey(t.Context(), "ci"))
		require.NoError(t, db.PutRule(t.Context(), dispatch.Rule{Caller: "key:ci", Target: "spare", Deny: true}))
		board.Dispatch(t.Context(), ci, keyed("done"))
		board.Dispatch(t.Context(), ci, keyed("done"))
		board.Dispatch(t.Context(), ci, dispatch.Request{Target: "spare", Intent: "say it"})
		grant(t, db, forever)
		require.NoError(t, db.SetPacketPolicy(t.Context(), &sovereignty.Policy{PolicyID: "fixture", MaxExposure: sovereignty.ClassSummary}, nil))
		board.Act(t.Context(), ci, spend("ran", 20))
		require.NoError(t, db.Reject(t.Context(), board.Act(t.Context(), ci, spend("refused", 40)).CallID))
		board.Act(t.Context(), ci, spend("parked", 40))
		s.work = func(_ context.Context, w *dispatch.Work) error {
			w.ReportTool(dispatch.ToolDecision{Kind: "edit", Title: "Edit a file"})
			return os.ErrClosed
		}
		board.Dispatch(t.Context(), ci, keyed("lost"))
		require.NoError(t, db.Update(t.Context(), func(tx dispatch.Tx) error { return tx.PutHandoffs("trace", 7, tx.Now().Add(forever)) }))
		require.NoError(t, db.Close())
	}
	schema, dump := must(url.Parse(server)).Query().Get("search_path"), ""
	for line := range strings.Lines(string(must(exec.Command("pg_dump", "--inserts", "--no-owner", "-n", schema, os.Getenv("SOVEREIGNTY_TEST_POSTGRES")).Output()))) {
		if first, _, _ := strings.Cut(line, " "); !strings.ContainsAny(line[:1], "-\\\n") && first != "SET" && first != "SELECT" && !strings.HasPrefix(line, "CREATE SCHEMA") {
			dump += strings.ReplaceAll(line, schema+".", "")
		}
	}
	require.NoError(t, os.WriteFile(name+"postgres.sql", []byte(dump), 0o644))
}
