package sovereignty_test

import (
	"bytes"
	"crypto/ed25519"
	"encoding/json"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sovereignty-go/protocol/internal/fakesecret"
	"github.com/sovereignty-go/protocol/internal/vectors"
	"github.com/sovereignty-go/protocol/schemas"
	sov "github.com/sovereignty-go/protocol/sovereignty"
)

var verifierKey = ed25519.NewKeyFromSeed(bytes.Repeat([]byte{1}, ed25519.SeedSize))

func sign(t testing.TB, packet sov.Packet) (sov.Packet, error) {
	report := must(sov.Parse[sov.Report](vectors.Example(t, schemas.Report)))
	return packet.WithEvidence(sov.Evidence{Report: report}, verifierKey)
}

func trusting(t testing.TB, verifierID string) sov.Validator {
	var keys sov.VerifierKeys
	require.NoError(t, keys.Add(verifierID, verifierKey.Public().(ed25519.PublicKey)))
	return sov.Validator{Keys: &keys}
}

func TestChangingAnyValueBreaksTheSignature(t *testing.T) {
	validator := trusting(t, "laptop")
	data := must(json.MarshalIndent(must(sign(t, examplePacket(t))), "", " "))
	result := validator.Check(schemas.ReviewPacket, data)
	require.NoError(t, result.Err())
	assert.Equal(t, sov.EvidenceVerified, result.Evidence)

	doc, _ := schemas.Read(data, schemas.Limits{})
	for v := range doc.Walk() {
		for _, with := range []string{`"x"`, `"caller_attested"`, `"raw"`, `"high"`, "7", "false", "null", "[]", "{}"} {
			if with == string(v.Raw()) {
				continue
			}
			changed := slices.Concat(data[:v.Offset()], []byte(with), data[v.Offset()+len(v.Raw()):])
			require.Error(t, validator.Check(schemas.ReviewPacket, changed).Err(), "%v = %s", v.Path(), with)
		}
	}
}

func TestCleaningLeavesASignedPacketAlone(t *testing.T) {
	validator := trusting(t, "laptop")
	validator.Redact = true
	assert.Equal(t, sov.EvidenceVerified, validator.CheckPacket(must(sign(t, examplePacket(t)))).Evidence)
}

func TestEvidenceIsUnsignedUntilVerified(t *testing.T) {
	packet := must(sign(t, examplePacket(t)))
	assert.Equal(t, sov.EvidenceUnsigned, sov.Validator{}.CheckPacket(packet).Evidence)
	result := trusting(t, "another").CheckPacket(packet)
	assert.Equal(t, sov.EvidenceUnsigned, result.Evidence)
	assert.True(t, result.Violations.Has(sov.CodeBadSignature))
}

func TestNumbersThatASignatureCannotCover(t *testing.T) {
	packet := examplePacket(t)
	for number, ok := range map[string]bool{
		"9007199254740992": true, "0.1": true, "1.50": true, "3e-06": true, "-0": true,
		"9007199254740993": false, "0.10000000000000001": false, "1e-400": false,
	} {
		packet.LocalOutput = json.RawMessage(number)
		_, err := sign(t, packet)
		assert.Equal(t, ok, pointers(err) == nil, number)
	}
}

func TestASignatureThatSpellsAKeyIsNoCredential(t *testing.T) {
	packet := must(sign(t, examplePacket(t)))
	evidence := string(packet.Exposure.Evidence)
	end := len(evidence) - len(`"}`)
	chance := fakesecret.Expand("-«ghp_:36»-A")
	packet.Exposure.Evidence = json.RawMessage(evidence[:end-len(chance)] + chance + evidence[end:])
	assert.NoError(t, packet.Validate())
	packet.Exposure.Evidence = json.RawMessage(evidence[:end] + chance + evidence[end:])
	assert.Error(t, packet.Validate(), "a longer one is no signature")
}
