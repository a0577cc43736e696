package cli

import (
	"crypto"
	"errors"
	"fmt"
	"os"
	"runtime"

	"golang.org/x/term"

	"github.com/sovereignty-go/protocol/internal/printable"
	"github.com/sovereignty-go/protocol/keys"
)

// KeyUsage describes a flag that [LoadSigner] reads.
const KeyUsage = "sign with the private key in `FILE`; for a key in ssh-agent, give its public key file"

// LoadSigner returns the signer that a key file stands for. A public key, or a
// locked private key, is looked for in ssh-agent; a locked key that is not
// there has its passphrase asked for on the terminal.
func LoadSigner(path string) (crypto.Signer, error) {
	return Load(path, func(data []byte) (crypto.Signer, error) {
		if public, err := keys.ParsePublic(data); err == nil {
			signer, err := keys.Agent(public)
			if err != nil {
				return nil, fmt.Errorf("this is a public key, so ssh-agent must sign for it: %w", err)
			}
			return signer, nil
		}
		key, err := keys.ParsePrivate(data, nil)
		if locked, ok := errors.AsType[*keys.LockedError](err); ok {
			if signer, err := keys.Agent(locked.PublicKey); err == nil {
				return signer, nil
			}
			passphrase, noTerminal := AskSecret("Passphrase for " + path + ": ")
			if noTerminal != nil {
				return nil, fmt.Errorf("%w, and there is no terminal to ask on; add it to ssh-agent with ssh-add", err)
			}
			key, err = keys.ParsePrivate(data, passphrase)
		}
		if err != nil {
			return nil, err
		}
		return key, nil
	})
}

// OpenTerminal opens the person's terminal for reading, whatever standard input is.
func OpenTerminal() (*os.File, error) {
	if runtime.GOOS == "windows" {
		return os.OpenFile("CONIN$", os.O_RDWR, 0)
	}
	return os.Open("/dev/tty")
}

// AskSecret asks on the terminal, and does not show what is typed.
func AskSecret(prompt string) ([]byte, error) {
	terminal, err := OpenTerminal()
	if err != nil {
		return nil, err
	}
	defer terminal.Close()
	fmt.Fprint(os.Stderr, printable.String(prompt))
	defer fmt.Fprintln(os.Stderr)
	secret, err := term.ReadPassword(int(terminal.Fd()))
	return append([]byte{}, secret...), err
}
