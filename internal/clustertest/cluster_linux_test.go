package clustertest

import (
	"flag"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sovereignty-go/protocol/dispatch/handoff"
	"github.com/sovereignty-go/protocol/dispatch/store"
	"github.com/sovereignty-go/protocol/internal/sbdtest"
)

var (
	seed     = flag.Uint64("seed", 1, "chooses the requests and the faults")
	long     = flag.Bool("long", false, "make 100,000 requests under 100 faults, on each database")
	tmpfs    = flag.Bool("tmpfs", false, "keep SQLite on a tmpfs, and fill that too; needs the right to mount")
	sabotage = flag.Bool("sabotage", false, "build sbd without its safeguards, and expect the checker to notice")
	soak     = flag.Duration("soak", 0, "run the soak for this long")
)

var programs string // a folder

func TestMain(m *testing.M) {
	programs = must(os.MkdirTemp("", "sbd"))
	defer os.RemoveAll(programs)
	m.Run()
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func build(name string, flags ...string) string {
	path := filepath.Join(programs, name)
	cmd := exec.Command("go", append(append([]string{"build", "-ldflags=-s -w", "-o", path}, flags...), "../../cmd/sbd")...)
	cmd.Stderr = os.Stderr
	return must(path, cmd.Run())
}

var sbd = sync.OnceValue(func() string { return build("sbd") })

// A database is an empty one for a cluster.
type database struct {
	location string
	postgres *url.URL // nil for SQLite
	server   *server  // if the test started it, and so may stop it
	mount    string   // the tmpfs that holds the SQLite file, if any
}

// A cluster is several nodes, one database and one folder of keys.
type cluster struct {
	database
	t     testing.TB
	site  *sbdtest.Site
	keys  string
	flags []string
	nodes []*node
}

type node struct {
	site    sbdtest.Site
	link    *link // to PostgreSQL
	serving atomic.Pointer[sbdtest.Server]
}

func (n *node) url() string { return n.serving.Load().URL }

func newCluster(t testing.TB, program string, db database) *cluster {
	c := &cluster{database: db, t: t, keys: t.TempDir()}
	t.Setenv(handoff.SecretFileVariable, filepath.Join(c.keys, "handoff.secret"))
	c.site = sbdtest.New(t, program)
	c.site.DB = db.location
	c.site.Run("init")
	return c
}

// add starts nodes. With links, each reaches PostgreSQL through a proxy of its own.
func (c *cluster) add(count int, links bool) {
	for range count {
		n := &node{site: *c.site}
		if links && c.postgres != nil {
			through := *c.postgres
			n.link = newLink(c.t, through.Host)
			through.Host = n.link.Addr().String()
			n.site.DB = through.String()
		}
		c.start(n)
		c.nodes = append(c.nodes, n)
	}
}

func (c *cluster) start(n *node) { n.serving.Store(n.site.Serve(c.flags...)) }

func (c *cluster) signal(n *node, signal syscall.Signal) {
	if s := n.serving.Load(); s.Process.Signal(signal) != nil {
		log, err := s.Wait()
		require.Fail(c.t, "a node died by itself", "%v: %s", err, log[max(0, len(log)-4000):])
	}
}

// stop ends each node in good order.
func (c *cluster) stop() {
	for _, n := range c.nodes {
		c.signal(n, syscall.SIGTERM)
		_, err := n.serving.Load().Wait()
		assert.NoError(c.t, err)
	}
}

func (c *cluster) open() *store.Store {
	return must(store.Open(c.t.Context(), c.location, store.Options{Keys: c.keys}))
}
