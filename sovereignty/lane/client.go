package lane

import (
	"bytes"
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"strings"
	"syscall"
	"time"
)

// Defaults for a [Server].
const (
	DefaultContext = 4096
	DefaultTimeout = 5 * time.Minute
)

const (
	smallestContext = 2048
	maxResponse     = 4 << 20
)

// Server describes an OpenAI-compatible model server.
type Server struct {
	// URL is the API's base, such as http://127.0.0.1:11434/v1. One without a path gets /v1.
	URL   string
	Model string
	// APIKey, if set, is sent as a bearer token.
	APIKey string
	// Context is how many tokens the server gives the model. A third is kept for the answer.
	Context int
	// Timeout bounds each request.
	Timeout time.Duration
	// TrustHost allows a server that is not on this machine's loopback interface.
	TrustHost bool
}

// Client is a [Model] that asks a [Server]. It offers the model no tools, uses
// no HTTP proxy and follows no redirect. It is safe for concurrent use.
type Client struct {
	server Server
	base   *url.URL
	http   *http.Client
}

// NewClient checks the settings. It makes no connection.
func NewClient(s Server) (*Client, error) {
	s.Context, s.Timeout = cmp.Or(s.Context, DefaultContext), cmp.Or(s.Timeout, DefaultTimeout)
	base, err := url.Parse(s.URL)
	switch {
	case err != nil || base.Scheme != "http" && base.Scheme != "https" || base.Hostname() == "":
		return nil, errors.New("the model URL must look like http://127.0.0.1:11434/v1")
	case base.User != nil || base.RawQuery != "":
		return nil, errors.New("the model URL may hold no password or query; give an API key by itself")
	case !s.TrustHost && !strings.EqualFold(base.Hostname(), "localhost") && !isLoopback(base.Hostname()):
		return nil, fmt.Errorf("%w: private text would go to %s", ErrUntrustedHost, base.Hostname())
	case strings.TrimSpace(s.Model) == "":
		return nil, errors.New("the model needs a name")
	case hasCloudTag(s.Model):
		return nil, remoteModel(s.Model)
	case s.Context < smallestContext:
		return nil, fmt.Errorf("the context must be at least %d tokens", smallestContext)
	case s.Timeout < 0:
		return nil, errors.New("the timeout must be positive")
	case strings.ContainsAny(s.APIKey, "\r\n"):
		return nil, errors.New("the API key holds a line break")
	}
	base.Path = cmp.Or(strings.TrimSuffix(strings.TrimRight(base.Path, "/"), "/chat/completions"), "/v1")

	var dialer net.Dialer
	if !s.TrustHost {
		dialer.Control = onlyLoopback
	}
	return &Client{s, base, &http.Client{
		Transport:     &http.Transport{Proxy: nil, DialContext: dialer.DialContext, IdleConnTimeout: time.Second},
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}}, nil
}

// ErrUntrustedHost is the error for a server on another machine, without [Server.TrustHost].
var ErrUntrustedHost = errors.New("the model server is not on this machine's loopback interface")

func isLoopback(host string) bool {
	address, err := netip.ParseAddr(host)
	return err == nil && address.IsLoopback()
}

// onlyLoopback sees the address that is dialled, whatever "localhost" resolved to.
func onlyLoopback(_, address string, _ syscall.RawConn) error {
	if host, _, _ := net.SplitHostPort(address); !isLoopback(host) {
		return ErrUntrustedHost
	}
	return nil
}

// send makes one request, and returns the status and the whole body.
func (c *Client) send(ctx context.Context, method string, to *url.URL, body []byte) (int, []byte, error) {
	limited, cancel := context.WithTimeout(ctx, c.server.Timeout)
	defer cancel()
	request, err := http.NewRequestWithContext(limited, method, to.String(), bytes.NewReader(body))
	if err != nil {
		return 0, nil, err
	}
	request.Header.Set("Content-Type", "application/json")
	if c.server.APIKey != "" {
		request.Header.Set("Authorization", "Bearer "+c.server.APIKey)
	}
	response, err := c.http.Do(request)
	if err == nil {
		defer response.Body.Close()
		body, err = io.ReadAll(io.LimitReader(response.Body, maxResponse+1))
	}
	switch {
	case err == nil && len(body) > maxResponse:
		return 0, nil, ErrBadAnswer.errorf("the model server's answer is larger than the limit of %d bytes", maxResponse)
	case err == nil:
		return response.StatusCode, body, nil
	case ctx.Err() != nil:
		return 0, nil, ctx.Err()
	case limited.Err() != nil:
		return 0, nil, ErrTimeout.errorf("the model server at %s did not answer within %v; allow more time, or use a smaller model or context", c.base.Host, c.server.Timeout)
	}
	return 0, nil, ErrUnreachable.errorf("no answer from the model server at %s: %w; check that it is running there", c.base.Host, networkCause(err))
}

// networkCause keeps only errors that cannot quote what the other end sent.
func networkCause(err error) error {
	if failed, ok := errors.AsType[*net.OpError](err); ok {
		return failed.Err
	}
	if failed, ok := errors.AsType[*tls.CertificateVerificationError](err); ok {
		return failed
	}
	return errors.New("the connection broke, or does not speak the URL's protocol")
}

// statusError explains an HTTP status. The server's own message stays out,
// since it may repeat the request.
func statusError(status int) error {
	hint := "its log says why"
	switch {
	case status/100 == 3:
		hint = "private text follows no redirect, so give the final URL"
	case status == http.StatusUnauthorized || status == http.StatusForbidden:
		hint = "check the API key"
	case status == http.StatusNotFound:
		hint = "check the model's name, and that the URL ends in /v1"
	case status == http.StatusServiceUnavailable:
		hint = "it may still be loading the model"
	}
	return ErrServer.errorf("the model server answered %d %s; %s", status, http.StatusText(status), hint)
}
