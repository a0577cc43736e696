package jws

import (
	"crypto/ed25519"
	"crypto/sha256"
	"errors"
	"slices"

	"filippo.io/edwards25519"
	"filippo.io/edwards25519/field"
)

// JWK is an Ed25519 public key as RFC 8037 writes it.
type JWK struct {
	Type  string `json:"kty"`
	Curve string `json:"crv"`
	X     string `json:"x"`
}

// NewJWK returns a key's JWK.
func NewJWK(key ed25519.PublicKey) JWK { return JWK{"OKP", "Ed25519", Encode(key)} }

// Key returns the key, once it has passed [CheckKey].
func (j JWK) Key() (ed25519.PublicKey, error) {
	if j.Type != "OKP" || j.Curve != "Ed25519" {
		return nil, errors.New("the JWK is not an Ed25519 key")
	}
	key, err := Decode(j.X)
	if err != nil {
		return nil, errors.New("the JWK's x is not canonical base64url")
	}
	if err := CheckKey(key); err != nil {
		return nil, err
	}
	return key, nil
}

// Thumbprint returns a key's RFC 7638 thumbprint.
func Thumbprint(key ed25519.PublicKey) string {
	sum := sha256.Sum256([]byte(`{"crv":"Ed25519","kty":"OKP","x":"` + Encode(key) + `"}`))
	return Encode(sum[:])
}

// CheckKey refuses what crypto/ed25519 accepts but should not be trusted: a
// small-order point, for which anyone can sign, and a second spelling of a point.
func CheckKey(key ed25519.PublicKey) error {
	point, err := new(edwards25519.Point).SetBytes(key)
	if err != nil {
		return errors.New("the key is not a point on Ed25519")
	}
	if point.MultByCofactor(point).Equal(edwards25519.NewIdentityPoint()) == 1 {
		return errors.New("the key has small order, so anyone could sign for it")
	}
	y, _ := new(field.Element).SetBytes(key) // the length has been checked
	canonical := y.Bytes()
	canonical[31] |= key[31] & 0x80
	if !slices.Equal(canonical, key) {
		return errors.New("the key is not in canonical form")
	}
	return nil
}
