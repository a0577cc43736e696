// Package work holds what every transport needs to know about a piece of work.
package work

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/sovereignty-go/protocol/dispatch"
)

// ErrTooLarge marks output past the limit.
var ErrTooLarge = errors.New("its answer is larger than the limit")

// Text returns what the agent is asked: the payload, or an action's arguments.
func Text(w *dispatch.Work) string {
	if w.Arguments != nil {
		return string(w.Arguments)
	}
	return w.Payload
}

// Limit returns the most output that the agent may give, in bytes.
func Limit(w *dispatch.Work) int { return cmp.Or(w.MaxOutput, dispatch.MaxBytes) }

// WireLimit returns the longest message that may carry the output: room for
// every byte to be escaped, and for an envelope.
func WireLimit(w *dispatch.Work) int { return 6*Limit(w) + 64<<10 }

// Reply returns the agent's output and err, unless the output is past the limit.
func Reply(w *dispatch.Work, output string, err error) (dispatch.Reply, error) {
	if len(output) > Limit(w) {
		return dispatch.Reply{}, TooLarge(Limit(w))
	}
	return dispatch.Reply{Output: output}, err
}

// TooLarge is the error for output past a limit.
func TooLarge(limit int) error { return Failed("%w of %d bytes", ErrTooLarge, limit) }

// Failed is the error for an agent that got the work and failed.
func Failed(format string, args ...any) error {
	return fmt.Errorf("%w: %w", dispatch.ErrFailed, fmt.Errorf(format, args...))
}

// NotReached is the error for an agent that certainly did not get the work.
func NotReached(cause error) error {
	if errors.Is(cause, dispatch.ErrNotReached) {
		return cause
	} else if errors.Is(cause, dispatch.ErrFailed) { // at a step before the work
		cause = errors.New(strings.TrimPrefix(cause.Error(), dispatch.ErrFailed.Error()+": "))
	}
	return fmt.Errorf("%w: %w", dispatch.ErrNotReached, cause)
}

// Secret reads one of a card's secret files.
func Secret(path string) (string, error) {
	data, err := os.ReadFile(path)
	if err == nil {
		data, _, err = transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	}
	if err != nil {
		return "", fmt.Errorf("cannot read a secret of the card: %w", err)
	}
	secret := strings.TrimSpace(string(data))
	if secret == "" {
		return "", fmt.Errorf("the card's secret file %s is empty", path)
	}
	return secret, nil
}

// CheckText refuses work that JSON could not carry unchanged.
func CheckText(w *dispatch.Work) error {
	if !utf8.ValidString(w.Payload) {
		return NotReached(errors.New("the payload is not valid UTF-8"))
	}
	return nil
}
