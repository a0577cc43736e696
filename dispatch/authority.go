package dispatch

import (
	"crypto"
	"crypto/ed25519"
	"errors"
	"fmt"
	"time"

	"github.com/sovereignty-go/protocol/mandate"
	"github.com/sovereignty-go/protocol/sovereignty"
)

// DefaultAudience is the name of a switchboard's gate, unless it is given another.
const DefaultAudience = "sbd"

// Authority is what lets a switchboard act, at one moment. It does not change.
type Authority struct {
	// Key holds the installed mandates for their callers, since a model cannot
	// sign, and signs the receipts.
	Key      crypto.Signer
	Mandates []Installed
	// Policy, if set, applies to every packet and proposal. Measured evidence must
	// then be signed by one of VerifierKeys.
	Policy       *sovereignty.Policy
	VerifierKeys *sovereignty.VerifierKeys
}

// Installed is a mandate, and a gate that trusts its issuer for it alone.
type Installed struct {
	*mandate.Mandate
	Root ed25519.PublicKey
	Gate *mandate.Gate
}

// CheckMandate returns why a mandate would be of no use to the switchboard with
// this key and audience, or nil.
func CheckMandate(m *mandate.Mandate, root, holder ed25519.PublicKey, audience string) error {
	switch last := m.Last(); {
	case !m.SignedBy(root):
		return errors.New("the mandate was not granted by this root key")
	case !last.Holder.Equal(holder):
		return errors.New("the mandate is held by another key; grant it to the one that 'sbd gate-key' prints")
	case last.Audience != audience:
		return fmt.Errorf("the mandate is for the gate %q, and this one is %q", last.Audience, audience)
	case m.Subject() == "":
		return errors.New("the mandate names no caller; grant it for one, such as key:NAME or local:USER")
	case !time.Now().Before(m.Expires()):
		return errors.New("the mandate has expired")
	}
	return nil
}

// Parked is a call that waits for a person.
type Parked struct {
	Key            Digest // the action's idempotency key
	CallID         mandate.ID
	Caller, Target string
	// Rejected is final for the key, and erases the rest.
	Rejected bool
	Expires  time.Time
	// A store keeps these encrypted.
	Call      string
	Approvals []string
}
