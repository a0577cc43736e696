package keys

import (
	"bytes"
	"crypto"
	"crypto/ed25519"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"slices"

	"golang.org/x/crypto/ssh"
	"golang.org/x/crypto/ssh/agent"
)

// Agent returns a signer for a key that ssh-agent holds. It reaches the agent
// through the Unix socket in SSH_AUTH_SOCK, and keeps no connection open.
func Agent(key ed25519.PublicKey) (crypto.Signer, error) {
	public, err := ssh.NewPublicKey(key)
	if err != nil {
		return nil, err
	}
	signer := agentSigner{os.Getenv("SSH_AUTH_SOCK"), key, public}
	if signer.socket == "" {
		return nil, errors.New("no ssh-agent is running: SSH_AUTH_SOCK is not set")
	}
	err = signer.call(func(client agent.Agent) error {
		held, err := client.List()
		if err == nil && !slices.ContainsFunc(held, func(k *agent.Key) bool { return bytes.Equal(k.Blob, public.Marshal()) }) {
			return errors.New("it does not hold this key; add it with ssh-add")
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	return signer, nil
}

type agentSigner struct {
	socket string
	key    ed25519.PublicKey
	ssh    ssh.PublicKey
}

func (s agentSigner) Public() crypto.PublicKey { return s.key }

func (s agentSigner) Sign(_ io.Reader, message []byte, options crypto.SignerOpts) (signature []byte, err error) {
	if options.HashFunc() != 0 {
		return nil, errors.New("ssh-agent signs whole messages, not digests")
	}
	err = s.call(func(client agent.Agent) error {
		signed, err := client.Sign(s.ssh, message)
		if err != nil {
			return err
		}
		if !ed25519.Verify(s.key, message, signed.Blob) {
			return errors.New("its signature does not verify")
		}
		signature = signed.Blob
		return nil
	})
	return signature, err
}

func (s agentSigner) call(use func(agent.Agent) error) error {
	conn, err := net.Dial("unix", s.socket)
	if err == nil {
		defer conn.Close()
		err = use(agent.NewClient(conn))
	}
	if err != nil {
		return fmt.Errorf("ssh-agent: %w", err)
	}
	return nil
}
