package handoff

import (
	"bytes"
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/base64"
	"errors"
	"fmt"
	"hash"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"sync"
)

// SecretFileVariable is the environment variable that names the secret file.
const SecretFileVariable = "POSITIF_HANDOFF_SECRET_FILE"

// OldSuffix is added to the secret file's name to find the secret that it
// replaced.
const OldSuffix = ".old"

const (
	minSecretBytes   = 32
	maxSecretBytes   = 4096
	minDistinctBytes = 8
)

// Secrets signs with one secret, and verifies with it and with older ones. It
// is safe for concurrent use, and printing it shows no secret.
type Secrets struct{ keys []*key }

type key struct{ macs sync.Pool }

type mac struct {
	hash.Hash
	out [sha256.Size]byte
}

func (k *key) sum(message []byte) [sha256.Size]byte {
	m := k.macs.Get().(*mac)
	defer k.macs.Put(m)
	m.Reset()
	m.Write(message)
	return [sha256.Size]byte(m.Sum(m.out[:0]))
}

// NewSecrets signs with current. Tokens signed with an old secret still verify.
// It refuses a secret that is short or plainly not random.
func NewSecrets(current []byte, old ...[]byte) (*Secrets, error) {
	s := new(Secrets)
	for _, secret := range append([][]byte{current}, old...) {
		if err := checkStrength(secret); err != nil {
			return nil, err
		}
		secret := bytes.Clone(secret)
		s.keys = append(s.keys, &key{sync.Pool{New: func() any { return &mac{Hash: hmac.New(sha256.New, secret)} }}})
	}
	return s, nil
}

func checkStrength(secret []byte) error {
	distinct := make(map[byte]bool)
	for _, b := range secret {
		distinct[b] = true
	}
	if len(secret) < minSecretBytes || len(distinct) < minDistinctBytes ||
		bytes.Contains(secret[1:], secret[:minSecretBytes/2]) {
		return fmt.Errorf("the handoff secret is weak: it needs %d or more random bytes, as from `openssl rand -base64 32`", minSecretBytes)
	}
	return nil
}

// LoadSecrets reads a secret file: its bytes, without surrounding white space,
// are the secret. If path+[OldSuffix] exists, that secret verifies too. It
// refuses a file that everyone can read or that others can write.
func LoadSecrets(path string) (*Secrets, error) {
	current, err := readSecret(path)
	if err != nil {
		return nil, err
	}
	old, err := readSecret(path + OldSuffix)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return NewSecrets(current)
	case err != nil:
		return nil, err
	}
	return NewSecrets(current, old)
}

func readSecret(path string) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, fmt.Errorf("cannot read the handoff secret: %w", err)
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return nil, err
	}
	data, err := io.ReadAll(io.LimitReader(file, maxSecretBytes+1))
	switch {
	case err != nil:
		return nil, fmt.Errorf("cannot read the handoff secret: %w", err)
	case runtime.GOOS != "windows" && info.Mode()&0o026 != 0: // Windows has access lists, not modes
		return nil, fmt.Errorf("other users can read or change the handoff secret %s: replace it, and run `chmod 600` on it", path)
	case len(data) > maxSecretBytes:
		return nil, fmt.Errorf("%s is not a handoff secret: it is larger than %d bytes", path, maxSecretBytes)
	}
	// A mark is not decoded: every reader of this file must get the same bytes.
	for _, mark := range []string{"\xef\xbb\xbf", "\xff\xfe", "\xfe\xff"} {
		if bytes.HasPrefix(data, []byte(mark)) {
			return nil, fmt.Errorf("the handoff secret %s starts with a byte order mark: save it as plain ASCII", path)
		}
	}
	secret := bytes.Trim(data, " \t\n\v\f\r")
	if err := checkStrength(secret); err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return secret, nil
}

// CreateSecret writes a new random secret that only its owner can read, and
// makes the folder if it must. The file appears whole or not at all. An
// existing file is kept, and the error is then [fs.ErrExist].
func CreateSecret(path string) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	file, err := os.CreateTemp(filepath.Dir(path), ".secret-*")
	if err != nil {
		return err
	}
	defer os.Remove(file.Name())
	secret := make([]byte, minSecretBytes)
	rand.Read(secret)
	_, err = fmt.Fprintln(file, base64.StdEncoding.EncodeToString(secret))
	if err = errors.Join(err, file.Sync(), file.Close()); err != nil {
		return err
	}
	return os.Link(file.Name(), path)
}
