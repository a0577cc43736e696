package clustertest

import (
	"crypto/rand"
	"database/sql"
	"fmt"
	"net"
	"net/url"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sovereignty-go/protocol/internal/sqldb/sqltest"
)

const tmpfsSize = 512 << 20

func sqlite(t testing.TB) database {
	db := database{location: sqltest.SQLite(t)}
	if *tmpfs {
		db.mount = filepath.Dir(db.location)
		require.NoError(t, syscall.Mount("tmpfs", db.mount, "tmpfs", 0, fmt.Sprint("mode=700,size=", tmpfsSize)))
		t.Cleanup(func() { assert.NoError(t, syscall.Unmount(db.mount, syscall.MNT_DETACH)) })
	}
	return db
}

// atHand is a new database on the server that SOVEREIGNTY_TEST_POSTGRES names, or
// else SQLite. A schema would not do: a paused node holds a whole database's lock.
func atHand(t testing.TB) database {
	server := os.Getenv("SOVEREIGNTY_TEST_POSTGRES")
	if server == "" {
		return sqlite(t)
	}
	admin, name := must(sql.Open("pgx", server)), "test_"+strings.ToLower(rand.Text())
	must(admin.Exec("CREATE DATABASE " + name))
	t.Cleanup(func() {
		defer admin.Close()
		must(admin.Exec("DROP DATABASE " + name + " WITH (FORCE)"))
	})
	address := must(url.Parse(server))
	if address.Path = "/" + name; address.Port() == "" {
		address.Host += ":5432"
	}
	return database{location: address.String(), postgres: address}
}

// A server is a PostgreSQL that belongs to one test. It has the default settings.
type server struct {
	t                      testing.TB
	bin, folder, port, url string
	owner                  *syscall.Credential
	running                *exec.Cmd
}

func postgres(t testing.TB) database {
	found, _ := filepath.Glob("/usr/lib/postgresql/*/bin/initdb")
	if path, err := exec.LookPath("initdb"); err == nil {
		found = append(found, path)
	}
	require.NotEmpty(t, found, "this test starts PostgreSQL, and needs initdb")
	s := &server{t: t, bin: filepath.Dir(found[len(found)-1]), folder: must(os.MkdirTemp("", "postgres"))}
	t.Cleanup(func() { os.RemoveAll(s.folder) })
	password := rand.Text()
	require.NoError(t, os.WriteFile(filepath.Join(s.folder, "password"), []byte(password), 0o644)) // the folder is private
	if os.Getuid() == 0 {                                                                          // the server refuses to run as root
		owner := must(user.Lookup("postgres"))
		uid, gid := must(strconv.Atoi(owner.Uid)), must(strconv.Atoi(owner.Gid))
		s.owner = &syscall.Credential{Uid: uint32(uid), Gid: uint32(gid)}
		require.NoError(t, os.Chown(s.folder, uid, gid))
	}
	out, err := s.command("initdb", "-U", "test", "-A", "scram-sha-256", "--pwfile", "password", "-E", "UTF8", "--locale", "C", "--no-sync").CombinedOutput()
	require.NoError(t, err, "%s", out)
	for port := 10000 + os.Getpid()%9000; s.port == ""; port++ { // below the ports that clients get, so it stays free during a restart
		if free, err := net.Listen("tcp", fmt.Sprint("127.0.0.1:", port)); err == nil && free.Close() == nil {
			s.port = strconv.Itoa(port)
		}
	}
	s.url = "postgres://test:" + password + "@127.0.0.1:" + s.port + "/postgres?sslmode=disable"
	t.Cleanup(func() { s.stop(syscall.SIGQUIT) })
	s.start()
	return database{location: s.url, postgres: must(url.Parse(s.url)), server: s}
}

func (s *server) command(name string, args ...string) *exec.Cmd {
	cmd := exec.Command(filepath.Join(s.bin, name), append(args, "-D", "data")...)
	cmd.Dir, cmd.SysProcAttr = s.folder, &syscall.SysProcAttr{Credential: s.owner}
	return cmd
}

func (s *server) start() {
	cmd := s.command("postgres", "-p", s.port, "-c", "listen_addresses=127.0.0.1", "-c", "unix_socket_directories=")
	require.NoError(s.t, cmd.Start())
	s.running = cmd
	db := must(sql.Open("pgx", s.url))
	defer db.Close()
	require.Eventually(s.t, func() bool { return db.Ping() == nil }, 2*time.Minute, 50*time.Millisecond)
}

// stop takes SIGINT for a fast shutdown, and SIGQUIT for one that needs crash recovery.
func (s *server) stop(signal syscall.Signal) {
	if s.running != nil {
		assert.NoError(s.t, s.running.Process.Signal(signal))
		_ = s.running.Wait()
		s.running = nil
	}
}
