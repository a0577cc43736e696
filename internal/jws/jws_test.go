package jws

import (
	"bytes"
	"crypto/ed25519"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

var key = ed25519.NewKeyFromSeed(make([]byte, ed25519.SeedSize))

func verify(compact string) error {
	token, err := Parse(compact, "test")
	if err != nil {
		return err
	}
	return token.Verify(key.Public().(ed25519.PublicKey))
}

func TestEveryChangedByteIsRefused(t *testing.T) {
	compact, err := Sign(key, "test", []byte(`{"a":1}`))
	require.NoError(t, err)
	require.NoError(t, verify(compact))
	for i := range len(compact) {
		for bit := range 8 {
			changed := []byte(compact)
			changed[i] ^= 1 << bit
			require.Error(t, verify(string(changed)), "byte %d, bit %d", i, bit)
		}
		require.Error(t, verify(compact[:i]+"\n"+compact[i:]))
	}
}

func TestHeaderIsExact(t *testing.T) {
	kid := `"kid":"` + Thumbprint(key.Public().(ed25519.PublicKey)) + `"`
	for head, ok := range map[string]bool{
		`{"typ":"test",` + kid + `,"alg":"EdDSA"}`:              true,
		`{"typ":"other",` + kid + `,"alg":"EdDSA"}`:             false,
		`{"typ":"test",` + kid + `,"alg":"none"}`:               false,
		`{"typ":"test",` + kid + `,"ALG":"EdDSA"}`:              false,
		`{"typ":"test",` + kid + `,"alg":"EdDSA","crit":[]}`:    false,
		`{"typ":"test",` + kid + `,"alg":"none","alg":"EdDSA"}`: false,
		`{"typ":"test","kid":"other","alg":"EdDSA"}`:            false,
	} {
		input := Encode([]byte(head)) + ".e30"
		assert.Equal(t, ok, verify(input+"."+Encode(ed25519.Sign(key, []byte(input)))) == nil, head)
	}
}

func TestWeakKeys(t *testing.T) {
	assert.NoError(t, CheckKey(key.Public().(ed25519.PublicKey)))
	identity := append([]byte{1}, make([]byte, 31)...)
	assert.ErrorContains(t, CheckKey(identity), "small order")
	assert.ErrorContains(t, CheckKey(make([]byte, 32)), "small order")
	threePlusP := append(append([]byte{0xf0}, bytes.Repeat([]byte{0xff}, 30)...), 0x7f)
	assert.ErrorContains(t, CheckKey(threePlusP), "canonical")
	assert.Error(t, CheckKey(nil))
}

func FuzzParse(f *testing.F) {
	valid, _ := Sign(key, "test", []byte("{}"))
	f.Add(valid)
	f.Fuzz(func(t *testing.T, compact string) { require.Equal(t, compact == valid, verify(compact) == nil) })
}
