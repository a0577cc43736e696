package spawn

import (
	"strings"

	"github.com/sovereignty-go/protocol/dispatch"
	"github.com/sovereignty-go/protocol/sovereignty/redact"
)

const tailBytes = 4096

// tail keeps the end of what is written to it.
type tail struct {
	data []byte
	cut  bool
}

func (t *tail) Write(p []byte) (int, error) {
	t.data = append(t.data, p...)
	if extra := len(t.data) - tailBytes; extra > 0 {
		t.data, t.cut = t.data[:copy(t.data, t.data[extra:])], true
	}
	return len(p), nil
}

// LastWords waits for the agent to end, and returns the last lines of its
// standard error, redacted. They may repeat the payload, so they are for the
// caller and never for an error.
func (a *Agent) LastWords() string {
	_ = a.Wait()
	text := string(a.stderr.data)
	if a.stderr.cut { // half a credential would not be recognised
		_, text, _ = strings.Cut(text, "\n")
	}
	return redact.New(redact.Options{Scope: redact.Credentials}).Text(strings.ToValidUTF8(a.Hide(text), "\ufffd"))
}

// Hide takes the secrets that the agent was given out of something that it wrote.
func (a *Agent) Hide(text string) string {
	for _, secret := range a.secrets {
		text = strings.ReplaceAll(text, secret, "[REDACTED]")
	}
	return text
}

// secretValues returns each line of the secrets that an agent is given.
func secretValues(w *dispatch.Work, env []string) []string {
	secrets := strings.Fields(w.Token)
	for _, entry := range env {
		if name, value, _ := strings.Cut(entry, "="); w.Card.SecretEnv[name] != "" {
			secrets = append(secrets, strings.FieldsFunc(value, func(r rune) bool { return r == '\n' || r == '\r' })...)
		}
	}
	return secrets
}
