package jws

import (
	"crypto/ed25519"
	"crypto/sha256"
	"encoding/hex"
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
	jwk := append(make([]byte, 0, 80), `{"crv":"Ed25519","kty":"OKP","x":"`...)
	sum := sha256.Sum256(append(encoding.AppendEncode(jwk, key), `"}`...))
	return Encode(sum[:])
}

var errNotAPoint = errors.New("the key is not a point on Ed25519")

// CheckKey refuses what crypto/ed25519 accepts but should not be trusted: a
// small-order point, for which anyone can sign, and a second spelling of a point.
// It also refuses what is no point at all.
func CheckKey(key ed25519.PublicKey) error {
	if _, err := new(edwards25519.Point).SetBytes(key); err != nil {
		return errNotAPoint
	}
	return CheckNotWeak(key)
}

// smallOrder holds the y of each of the eight points whose order divides 8.
var smallOrder = func() (ys [][]byte) {
	generator, _ := hex.DecodeString("c7176a703d4dd84fba3c0b760d10670f2a2053fa2c39ccc64ec7fd7792ac037a")
	step, _ := new(edwards25519.Point).SetBytes(generator)
	for point := edwards25519.NewIdentityPoint(); len(ys) < 8; point.Add(point, step) {
		y := point.Bytes()
		y[31] &= 0x7f
		ys = append(ys, y)
	}
	return ys
}()

// CheckNotWeak is [CheckKey] without its costly test that the key is a point. It
// is for a key that is about to verify a signature, which makes the same test.
func CheckNotWeak(key ed25519.PublicKey) error {
	y, err := new(field.Element).SetBytes(key)
	if err != nil {
		return errNotAPoint
	}
	canonical := y.Bytes()
	if slices.ContainsFunc(smallOrder, func(weak []byte) bool { return slices.Equal(weak, canonical) }) {
		return errors.New("the key has small order, so anyone could sign for it")
	}
	if canonical[31] |= key[31] & 0x80; !slices.Equal(canonical, key) {
		return errors.New("the key is not in canonical form")
	}
	return nil
}
