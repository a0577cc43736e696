package mandate_test

import (
	"crypto/sha256"
	"flag"
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/sovereignty-go/protocol/internal/jws"
	"github.com/sovereignty-go/protocol/keys"
	"github.com/sovereignty-go/protocol/mandate"
	"github.com/sovereignty-go/protocol/mandate/internal/kit"
)

func TestMain(m *testing.M) {
	_ = flag.Set("rapid.seed", "1") // the command line overrides these
	_ = flag.Set("rapid.checks", "400")
	os.Exit(m.Run())
}

// A forged chain is signed without any of the checks that minting makes.
type forged struct{ text, holder, parent string }

func (f forged) sign(t require.TestingT, kind, claims string) forged {
	token, err := jws.Sign(kit.Key(f.holder), "mandate-"+kind+"+jwt", fmt.Appendf(nil, `{"aud":"gate","iat":%d,%s%s}`, time.Now().Unix(), f.parent, claims))
	require.NoError(t, err)
	id := sha256.Sum256([]byte(token[:strings.LastIndexByte(token, '.')]))
	return forged{text: strings.TrimPrefix(f.text+"~"+token, "~"), parent: fmt.Sprintf(`"par_hash":"%x",`, id)}
}

func (f forged) link(t *rapid.T) forged {
	pick := func(choices ...string) string { return rapid.SampledFrom(choices).Draw(t, "choice") }
	holder := pick("a", "b", "ann")
	rule := func() string {
		return `{"effect_type":"act","tool":"act",` + pick(`"open":true`, `"open":true`, `"payload":{"n":{"range":[0,5]}}`, `"payload":{"n":{"in":[1,9]}},"open":true`) + `}`
	}
	approvers := `"by":["` + keys.FormatPublic(kit.Public(pick("ann", "bob", "b"))) + `"]`
	next := f.sign(t, "link", fmt.Sprintf(`"jti":"x","exp":%s,%s"cnf":{"jwk":{"kty":"OKP","crv":"Ed25519","x":"%s"}},"scope":{"allow":[%s,%s],%s%s"delegations":%s}`,
		pick("9999999999", "9999999999", "9999999999", "9999999999", "9999999999", "1"), pick("", "", "", `"sub":"me",`, `"sub":"you",`),
		jws.Encode(kit.Public(holder)), rule(), rule(),
		pick("", `"budgets":[{"max":1}],`, `"budgets":[{"max":99}],`, `"budgets":[{"max":7,"sum":"/payload/n","window":"1h"}],`),
		pick("", "", `"approvals":[{`+approvers+`}],`, `"approvals":[{`+approvers+`,"unless":{"/payload/n":{"range":[0,2]}}}],`), pick("9", "9", "1", "0")))
	next.holder = holder
	return next
}

func (f forged) ask(t *rapid.T, gate *mandate.Gate, nonce, payload string, approvers []string) mandate.Decision {
	call := f.sign(t, "call", fmt.Sprintf(`"jti":"%s","exp":%d,"sub":"me","proposal":{"effect_id":"fx","effect_type":"act","tool":"act","intent":"i","target":{},"payload":%s,"risk":"low"}`,
		nonce, time.Now().Unix()+600, payload))
	var approvals []string
	for _, name := range approvers {
		approval, err := jws.Sign(kit.Key(name), "mandate-approval+jwt", []byte(`{`+strings.Replace(call.parent, "par_hash", "call_id", 1)+`"exp":9999999999}`))
		require.NoError(t, err)
		approvals = append(approvals, approval)
	}
	decision := gate.Authorize(t.Context(), call.text, approvals...)
	require.NotContains(t, []mandate.Reason{mandate.Malformed, mandate.BadSignature}, decision.Reason, decision.Message)
	return decision
}

func TestAddingALinkNeverTurnsADenialIntoAnAllowance(t *testing.T) {
	seen := make(map[mandate.Reason]int)
	rapid.Check(t, func(t *rapid.T) {
		gate := kit.Gate(t, new(mandate.MemoryLedger))
		payloads := rapid.SampledFrom([]string{`{"n":1}`, `{"n":4}`, `{"n":9}`, `{"n":-1}`, `{"n":1,"m":1}`, `{}`})
		chain := forged{holder: "root"}.link(t)
		if rapid.Bool().Draw(t, "two links") {
			chain = chain.link(t)
		}
		approvers := rapid.SliceOfN(rapid.SampledFrom([]string{"ann", "bob", "b"}), 0, 3).Draw(t, "approvers")
		for _, nonce := range []string{"1", "2", "3"} {
			payload := payloads.Draw(t, "payload")
			before := chain.ask(t, gate, nonce, payload, approvers)
			if seen[before.Reason]++; !before.Allowed() {
				require.False(t, chain.link(t).ask(t, gate, nonce, payload, approvers).Allowed())
			}
		}
	})
	assert.Len(t, seen, 7, "the cases reach each reason that a link can give: %v", seen)
}

func TestHolderThatIsNoPointIsMalformed(t *testing.T) {
	link := func(f forged, key []byte) forged {
		f = f.sign(t, "link", `"jti":"x","exp":9999999999,"cnf":{"jwk":{"kty":"OKP","crv":"Ed25519","x":"`+jws.Encode(key)+`"}},"scope":{`+kit.AnyAct+`,"delegations":1}`)
		f.holder = "a"
		return f
	}
	root, gate := link(forged{holder: "root"}, append([]byte{2}, make([]byte, 31)...)), kit.Gate(t, new(mandate.MemoryLedger))
	for _, chain := range []forged{root, link(root, kit.Public("a"))} {
		_, err := mandate.Parse(chain.text)
		for _, err := range []error{err, gate.Authorize(ctx, chain.sign(t, "call", `"jti":"x"`).text).Err()} {
			assert.EqualError(t, err, "malformed: link 1: cnf/jwk/x is refused: the key is not a point on Ed25519")
		}
	}
}

func TestChangingAnyByteNeverLeavesACallAllowed(t *testing.T) {
	gate := kit.Gate(t, new(mandate.MemoryLedger))
	m := kit.Child(t, kit.Grant(t, "a", `{`+kit.AnyAct+`,"delegations":1}`), "a", "b", `{`+kit.AnyAct+`}`)
	call := kit.Call(t, m, "b", `{"n":1}`).String()
	require.NoError(t, gate.Verify(call).Check(time.Now()), "the chain is now cached")
	refused := func(t require.TestingT, at, cut int, insert string) {
		if changed := call[:at] + insert + call[at+cut:]; changed != call {
			require.False(t, gate.Authorize(ctx, changed).Allowed(), "byte %d", at)
		}
	}
	for at := range len(call) {
		refused(t, at, 1, "")
		refused(t, at, 0, "\n")
		for bit := range 8 {
			refused(t, at, 1, string([]byte{call[at] ^ 1<<bit}))
		}
		if at == len(call)-1 || call[at+1] == '.' || call[at+1] == '~' { // base64 has spare bits here
			for b := range 256 {
				refused(t, at, 1, string([]byte{byte(b)}))
			}
		}
	}
	rapid.Check(t, func(t *rapid.T) {
		at := rapid.IntRange(0, len(call)).Draw(t, "at")
		refused(t, at, rapid.IntRange(0, len(call)-at).Draw(t, "cut"), string(rapid.SliceOfN(rapid.Byte(), 0, 2).Draw(t, "insert")))
	})
	assert.True(t, gate.Authorize(ctx, call).Allowed(), "none of that used the call up")
}

func FuzzAuthorize(f *testing.F) {
	signed := make(map[string]bool)
	for _, v := range kit.Vectors(f) {
		for _, step := range v.Steps {
			signed[step.Call] = true
			f.Add(step.Call, strings.Join(step.Approvals, " "))
		}
	}
	gate := kit.Gate(f, new(mandate.MemoryLedger))
	f.Fuzz(func(t *testing.T, call, approvals string) {
		if gate.Verify(call, strings.Fields(approvals)...).Check(time.Unix(1_800_000_000, 0)) == nil && !signed[call] {
			// Two seeds can be spliced into a third good call, but only from whole tokens.
			_, err := mandate.ParseCall(call)
			require.NoError(t, err)
			last := call[strings.LastIndexByte(call, '~'):]
			for seed := range signed {
				if strings.HasSuffix(seed, last) {
					return
				}
			}
			t.Fatal("a call that nobody signed was allowed")
		}
	})
}
