//go:build linux

package tailnet_test

import (
	"context"
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"tailscale.com/ipn/ipnstate"
	"tailscale.com/net/netns"
	"tailscale.com/tailcfg"
	"tailscale.com/tsnet"
	"tailscale.com/tstest/integration"
	"tailscale.com/tstest/integration/testcontrol"
	"tailscale.com/types/logger"

	"github.com/sovereignty-go/protocol/dispatch"
	"github.com/sovereignty-go/protocol/dispatch/identity/tailnet"
)

type node struct {
	*tsnet.Server
	status *ipnstate.Status
}

// join adds a node to the tailnet. Until the test ends, it answers each request
// with who it takes the caller to be.
func join(ctx context.Context, t *testing.T, control, name string, tags ...string) node {
	server := &tsnet.Server{
		Dir: t.TempDir(), ControlURL: control, Hostname: name, AdvertiseTags: tags, UserLogf: logger.Discard,
	}
	t.Cleanup(func() { server.Close() })
	status, err := server.Up(ctx)
	require.NoError(t, err)
	client, err := server.LocalClient()
	require.NoError(t, err)
	listener, err := server.Listen("tcp", ":7600")
	require.NoError(t, err)
	identifier := tailnet.New(tailnet.Options{Client: client})
	go http.Serve(listener, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { //nolint:errcheck // it ends with the node
		caller, err := identifier.Identify(r)
		assert.NoError(t, err)
		assert.NoError(t, json.NewEncoder(w).Encode(caller))
	}))
	return node{server, status}
}

// ask returns who the other node takes this one to be, over IPv4 and IPv6.
func (n node) ask(ctx context.Context, t *testing.T, other node) (callers []dispatch.Caller) {
	v4, v6 := other.TailscaleIPs()
	require.True(t, v4.Is4() && v6.Is6())
	client, err := n.LocalClient()
	require.NoError(t, err)
	for _, addr := range []netip.Addr{v4, v6} {
		for ; ; time.Sleep(20 * time.Millisecond) { // until it has heard of the other
			require.NoError(t, ctx.Err())
			if _, err := client.WhoIs(ctx, addr.String()); err == nil {
				break
			}
		}
		r, err := http.NewRequestWithContext(ctx, http.MethodGet, "http://"+netip.AddrPortFrom(addr, 7600).String(), nil)
		require.NoError(t, err)
		r.Header.Set("X-Forwarded-For", addr.String())
		response, err := n.HTTPClient().Do(r)
		require.NoError(t, err)
		var caller dispatch.Caller
		require.NoError(t, json.NewDecoder(response.Body).Decode(&caller))
		response.Body.Close()
		callers = append(callers, caller)
	}
	return callers
}

func TestTwoNodesIdentifyEachOther(t *testing.T) {
	ctx, cancel := context.WithTimeout(t.Context(), 2*time.Minute)
	defer cancel()
	netns.SetEnabled(false)
	t.Setenv("TS_LOGS_DIR", t.TempDir())
	control := &testcontrol.Server{
		DERPMap:   integration.RunDERPAndSTUN(t, logger.Discard, "127.0.0.1"),
		DNSConfig: &tailcfg.DNSConfig{Proxied: true}, MagicDNSDomain: "example.ts.net",
		TagOwners: map[string][]string{"tag:ci": nil}, Logf: logger.Discard,
	}
	control.HTTPTestServer = httptest.NewServer(control)
	t.Cleanup(control.HTTPTestServer.Close)
	laptop := join(ctx, t, control.HTTPTestServer.URL, "laptop")
	runner := join(ctx, t, control.HTTPTestServer.URL, "runner", "tag:ci")

	login := laptop.status.User[laptop.status.Self.UserID].LoginName
	require.Contains(t, login, "@")
	person := dispatch.Caller{ID: "node:laptop.example.ts.net", Groups: []string{"user:" + login}}
	assert.Equal(t, []dispatch.Caller{person, person}, laptop.ask(ctx, t, runner))

	tagged := dispatch.Caller{ID: "node:runner.example.ts.net", Groups: []string{"tag:ci"}}
	assert.Equal(t, []dispatch.Caller{tagged, tagged}, runner.ask(ctx, t, laptop))
}
