package pos1_test

import (
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sovereignty-go/protocol/dispatch/handoff"
	"github.com/sovereignty-go/protocol/spec/interop/peers"
)

type seen struct {
	ID         string
	Depth      int
	Path       []string
	Provenance handoff.Provenance
	Onward     string
}

func newSecrets(t *testing.T) (*handoff.Secrets, string) {
	file := filepath.Join(t.TempDir(), "handoff.secret")
	require.NoError(t, handoff.CreateSecret(file))
	secrets, err := handoff.LoadSecrets(file)
	require.NoError(t, err)
	return secrets, file
}

// TestTraceCrossesPositif passes a trace to Positif and back, with one secret file.
func TestTraceCrossesPositif(t *testing.T) {
	python := peers.Python(t)
	ours, file := newSecrets(t)
	strangers, _ := newSecrets(t)
	t.Setenv(handoff.SecretFileVariable, file)

	for _, provenance := range []handoff.Provenance{handoff.Trusted, handoff.Tainted} {
		hop, err := handoff.Start().Narrow(provenance, "").Next("öurs", handoff.Limits{})
		require.NoError(t, err)
		mint := func(secrets *handoff.Secrets, age time.Duration) string {
			token, err := secrets.Mint(hop, time.Now().Add(-age), time.Minute)
			require.NoError(t, err)
			return token
		}
		answers := peers.Ask[[]*seen](t, []string{mint(ours, 0), mint(strangers, 0), mint(ours, time.Hour)}, python, "peer.py")
		require.NotNil(t, answers[0])
		onward := answers[0].Onward
		assert.Equal(t, []*seen{{hop.ID(), 1, []string{"öurs"}, provenance, onward}, nil, nil}, answers)

		back, err := ours.Verify(onward, time.Now())
		require.NoError(t, err)
		assert.Equal(t, seen{hop.ID(), 2, []string{"öurs", "théirs"}, provenance, ""}, seen{back.ID(), back.Depth(), back.Path(), back.Provenance(), ""})
		assert.Equal(t, "théirs", back.Card())
		_, err = back.Next("öurs", handoff.Limits{})
		assert.ErrorContains(t, err, "already passed through")
		_, err = strangers.Verify(onward, time.Now())
		assert.Error(t, err)
	}
}
