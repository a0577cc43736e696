package transport

import (
	"cmp"
	"context"
	"fmt"
	"net"
	"net/http"
	"net/url"

	"github.com/sovereignty-go/protocol/dispatch"
	"github.com/sovereignty-go/protocol/dispatch/transport/internal/remote"
)

// Probe looks for a sign of life, and says how it looked. It starts no program,
// and sends no work and no credential.
//
// For a spawned agent it checks the "files". For a remote one it gets the card's
// "health_url", or failing that makes a "connection" and closes it.
func (f *Forwarder) Probe(ctx context.Context, card *dispatch.Card) (method string, err error) {
	switch {
	case card.Transport.Spawns():
		return "files", f.Check(card)
	case card.HealthURL != "":
		return "health_url", getHealth(ctx, card.HealthURL)
	}
	return "connection", connect(ctx, card.URL)
}

func getHealth(ctx context.Context, address string) error {
	ctx, exchange, err := remote.Begin(ctx, &dispatch.Work{Card: &dispatch.Card{URL: address}}, 0)
	if err != nil {
		return err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil {
		return err
	}
	response, err := remote.Client.Do(request)
	if err != nil {
		return exchange.Explain(ctx, false)
	}
	defer response.Body.Close()
	if response.StatusCode/100 != 2 {
		return fmt.Errorf("it answered with HTTP %d", response.StatusCode)
	}
	return nil
}

func connect(ctx context.Context, address string) error {
	if err := remote.CheckURL(address); err != nil {
		return err
	}
	u, _ := url.Parse(address) // just checked
	conn, err := new(net.Dialer).DialContext(ctx, "tcp", net.JoinHostPort(u.Hostname(), cmp.Or(u.Port(), u.Scheme)))
	if err != nil {
		return err
	}
	return conn.Close()
}
