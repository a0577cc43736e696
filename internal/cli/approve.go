package cli

import (
	"bufio"
	"cmp"
	"crypto"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/sovereignty-go/protocol/internal/jws"
	"github.com/sovereignty-go/protocol/mandate"
)

// Approver shows a person a call, and returns their key only if they agree. It
// reads the terminal, never standard input, which may carry the call.
func Approver(call *mandate.Call, keyFile string, agreed bool) (crypto.Signer, error) {
	key, err := LoadSigner(keyFile)
	if err != nil {
		return nil, err
	}
	public, err := jws.PublicKey(key)
	if err = cmp.Or(err, call.CheckApprover(public)); err != nil {
		return nil, err
	}
	if _, err = fmt.Fprint(os.Stderr, call.Describe()); err != nil || agreed {
		return key, err
	}
	terminal, err := OpenTerminal()
	if err != nil || !IsTerminal(os.Stderr) {
		return nil, errors.New("there is no terminal to show the call on and ask; run this in one, or give --yes")
	}
	defer terminal.Close()
	fmt.Fprint(os.Stderr, "Approve this call? [y/N] ")
	line, _ := bufio.NewReader(terminal).ReadString('\n') // no answer is a no
	if answer := strings.ToLower(strings.TrimSpace(line)); answer != "y" && answer != "yes" {
		return nil, errors.New("not approved")
	}
	return key, nil
}
