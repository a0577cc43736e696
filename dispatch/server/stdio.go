package server

import (
	"context"
	"errors"
	"io"
	"sync/atomic"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/sovereignty-go/protocol/dispatch"
)

// drainFor is how long calls may go on once the input has ended.
const drainFor = 5 * time.Second

// ServeStdio answers MCP for one caller, until the input or ctx ends.
func ServeStdio(ctx context.Context, board *dispatch.Switchboard, from dispatch.Origin, in io.ReadCloser, out io.WriteCloser) error {
	c := &client{board: board, from: from}
	err := tools().Run(c.attach(ctx), drainingTransport{&mcp.IOTransport{Reader: in, Writer: out}})
	if errors.Is(err, io.EOF) || ctx.Err() != nil {
		return nil //nolint:nilerr // either is the way to stop
	}
	return err
}

// drainingTransport holds back the end of the input, at which the SDK drops
// every call that it has read and not yet answered.
type drainingTransport struct{ mcp.Transport }

func (t drainingTransport) Connect(ctx context.Context) (mcp.Connection, error) {
	connection, err := t.Transport.Connect(ctx)
	return &drainingConnection{Connection: connection}, err
}

type drainingConnection struct {
	mcp.Connection
	unanswered atomic.Int64
}

func (c *drainingConnection) Read(ctx context.Context) (jsonrpc.Message, error) {
	message, err := c.Connection.Read(ctx)
	if request, ok := message.(*jsonrpc.Request); ok && request.IsCall() {
		c.unanswered.Add(1)
	}
	for end := time.Now().Add(drainFor); errors.Is(err, io.EOF) && c.unanswered.Load() > 0 && time.Now().Before(end); {
		time.Sleep(10 * time.Millisecond)
	}
	return message, err
}

func (c *drainingConnection) Write(ctx context.Context, message jsonrpc.Message) error {
	if _, ok := message.(*jsonrpc.Response); ok {
		defer c.unanswered.Add(-1)
	}
	return c.Connection.Write(ctx, message)
}
