package clustertest

import (
	"bytes"
	"net"
	"sync"
	"sync/atomic"
	"testing"
)

// A link is a loopback proxy between one node and PostgreSQL.
type link struct {
	net.Listener
	open sync.Map // of the node's connections

	refusing atomic.Bool
	// A connection that carries anything while silent is set is dead for good,
	// and neither end is told.
	silent atomic.Bool
	// The next COMMIT arrives, and its answer does not.
	loseCommit atomic.Bool
}

func newLink(t testing.TB, server string) *link {
	l := &link{Listener: must(net.Listen("tcp", "127.0.0.1:0"))}
	t.Cleanup(func() { l.Close(); l.cut() })
	go func() {
		for {
			near, err := l.Accept()
			if err != nil {
				return
			}
			go l.carry(near, server)
		}
	}()
	return l
}

func (l *link) carry(near net.Conn, server string) {
	defer near.Close()
	l.open.Store(near, nil)
	defer l.open.Delete(near)
	if l.refusing.Load() {
		return
	}
	far, err := net.Dial("tcp", server)
	if err != nil {
		return
	}
	defer far.Close()
	var dead, committing atomic.Bool
	pump := func(from, to net.Conn) {
		for buffer := make([]byte, 32<<10); ; {
			n, err := from.Read(buffer)
			if err != nil || from == far && committing.Load() {
				return
			}
			if from == near && l.loseCommit.Load() && bytes.Contains(buffer[:n], []byte("COMMIT\x00")) {
				committing.Store(l.loseCommit.Swap(false))
			}
			if dead.CompareAndSwap(false, l.silent.Load()); !dead.Load() {
				_, _ = to.Write(buffer[:n]) // the other pump hears of a failure
			}
		}
	}
	go func() {
		if pump(far, near); !dead.Load() {
			near.Close()
		}
	}()
	pump(near, far)
}

// cut closes every open connection.
func (l *link) cut() {
	for near := range l.open.Range {
		near.(net.Conn).Close()
	}
}
