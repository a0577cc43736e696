// Command router takes a sample incident from a private log to one authorized
// action, through the real packages and an embedded store.
//
//	go run ./examples/router
//	go run ./examples/router --model-url http://127.0.0.1:11434/v1 --model llama3.2
package main

import (
	"context"
	"crypto/ed25519"
	"crypto/rand"
	_ "embed"
	"encoding/json"
	"flag"
	"fmt"
	"log"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"

	"github.com/sovereignty-go/protocol/dispatch"
	"github.com/sovereignty-go/protocol/dispatch/handoff"
	"github.com/sovereignty-go/protocol/dispatch/store"
	"github.com/sovereignty-go/protocol/dispatch/transport/httpagent"
	"github.com/sovereignty-go/protocol/keys"
	"github.com/sovereignty-go/protocol/mandate"
	sov "github.com/sovereignty-go/protocol/sovereignty"
	"github.com/sovereignty-go/protocol/sovereignty/lane"
)

//go:embed incident.log
var incident []byte

var policy = sov.Policy{PolicyID: "example", TrustedVerifierIDs: []string{"laptop"}, MaxExposure: sov.ClassSummary, RequireMeasured: true}

const scope = `{"allow": [{"effect_type": "create_issue", "tool": "ops", "target": {"service": {"any": true}}, "payload": {"title": {"any": true}}}],
 "budgets": [{"max": 5, "window": "24h"}], "approvals": [{"by": [%q]}]}`

func main() {
	var server lane.Server
	flag.StringVar(&server.URL, "model-url", "", "a local OpenAI-compatible server; without one, rules write the summary")
	flag.StringVar(&server.Model, "model", "llama3.2", "the model's name")
	flag.Parse()
	defer func() { // so that the temporary store is removed first
		if err := recover(); err != nil {
			log.Fatal(err)
		}
	}()
	ctx := context.Background()
	verifierPublic, verifier, _ := ed25519.GenerateKey(nil)
	var verifiers sov.VerifierKeys
	check(verifiers.Add("laptop", verifierPublic))

	model, how := chooseModel(server)
	fmt.Printf("1. The local lane reads a private log of %d bytes.\n   %s\n", len(incident), how)
	local := must(lane.New(lane.Config{Model: model, VerifierID: "laptop", Signer: verifier, Policy: &policy}))
	packet := *must(local.Prepare(ctx, lane.Task{Inputs: []lane.Input{{Name: "incident.log", Text: incident}}})).Packet
	var output struct{ Summary string }
	check(json.Unmarshal(packet.LocalOutput, &output))
	fmt.Printf("   Packet %s: %+q\n", packet.PacketID, output.Summary)
	for _, p := range packet.SideEffects {
		fmt.Printf("   Proposal %s: %s %s %s\n", p.EffectID, p.EffectType, p.Target, p.Payload)
	}

	verdict := sov.Validator{Policy: &policy, Keys: &verifiers}.CheckPacket(packet)
	check(verdict.Err())
	var evidence sov.Evidence
	check(json.Unmarshal(packet.Exposure.Evidence, &evidence))
	m := evidence.Measurement
	fmt.Printf("\n2. The meter compares the packet with the log.\n   Exposure: %s. Quoted: %.0f%%. Credentials: %d. The evidence is %s.\n",
		packet.Exposure.Classification, 100*m.Coverage, m.CredentialsMatched, verdict.Evidence)

	fmt.Println("\n3. The broker picks who may read the packet, among three made-up backends.")
	broker(packet)
	act(ctx, packet, &verifiers)
}

func broker(packet sov.Packet) {
	backend := func(id string, class sov.PrivacyClass, p95 int64, cost float64) sov.Backend {
		return sov.Backend{BackendID: id, Provider: "example", Transport: sov.TransportOther, Model: id, PrivacyClass: class,
			AuthorityClass: sov.AuthorityProposalOnly, P95MS: p95, EstimatedCostUSD: cost, Healthy: new(true)}
	}
	decision := must(sov.Decide(sov.BrokerRequest{
		PacketID: packet.PacketID, Lane: packet.Lane, AuthorityLevel: "A1", ExposureOrigin: sov.PreparedPrecloud, ExposureState: sov.StateCompactCloud,
		ValidatorRequired: true, ValidatorPass: true, Budget: sov.BrokerBudget{Mode: sov.ModeSync, MaxCostUSD: 0.01, P95MS: new(int64(3000))},
	}, []sov.Backend{
		backend("laptop", sov.PrivacyLocalRaw, 9000, 0),
		backend("cheap-cloud", sov.PrivacyUnknown, 900, 0.001),
		backend("vetted-cloud", sov.PrivacyCompactCloud, 1400, 0.004),
	}))
	for _, c := range decision.Candidates {
		if !c.Eligible {
			fmt.Printf("   %s: %s\n", c.BackendID, strings.Join(c.ReasonCodes, ", "))
		}
	}
	fmt.Printf("   %s: %s\n", *decision.SelectedBackendID, decision.ReasonCode)
}

func act(ctx context.Context, packet sov.Packet, verifiers *sov.VerifierKeys) {
	var calls atomic.Int64
	tool := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { fmt.Fprintf(w, "opened issue %d", calls.Add(1)) }))
	defer tool.Close()
	folder := must(os.MkdirTemp("", "router"))
	defer os.RemoveAll(folder)
	db := must(store.Open(ctx, filepath.Join(folder, "sbd.db"), store.Options{Keys: folder, Create: true}))
	defer db.Close()
	board := must(dispatch.New(dispatch.Options{Store: db, Forwarder: new(httpagent.Forwarder), Secrets: must(handoff.NewSecrets([]byte(rand.Text() + rand.Text())))}))
	defer board.Close()

	fmt.Println("\n4. A person grants the main agent five issues a day, each with approval.")
	agent := dispatch.Origin{Caller: dispatch.Caller{ID: "key:main-agent"}}
	personPublic, person, _ := ed25519.GenerateKey(nil)
	audience, gateKey := db.Gate()
	check(db.AddCard(ctx, &dispatch.Card{Name: "ops", Transport: dispatch.HTTP, URL: tool.URL, Sensitivity: dispatch.SensitivityWrite, RequireMandate: true}))
	check(db.PutRule(ctx, dispatch.Rule{Caller: agent.Caller.ID, Target: "ops"}))
	check(db.SetPacketPolicy(ctx, &policy, verifiers))
	check(db.AddMandate(ctx, must(mandate.Grant(person, mandate.Terms{
		To: gateKey, Audience: audience, Subject: agent.Caller.ID, Scope: must(mandate.ParseScope(fmt.Appendf(nil, scope, keys.FormatPublic(personPublic)))),
	})), personPublic))

	try := func(p sov.Proposal) dispatch.ActAnswer {
		answer := board.Act(ctx, agent, dispatch.Action{Packet: must(packet.MarshalJSON()), EffectID: p.EffectID})
		fmt.Printf("   act %s: %s (%s). Tool calls so far: %d\n", p.EffectType, answer.Decision.Outcome, answer.Decision.Reason, calls.Load())
		return answer
	}
	restart, issue := packet.SideEffects[0], packet.SideEffects[1]
	try(restart)
	parked := try(issue)
	fmt.Println("\n5. The person approves exactly that call. This example signs for them.")
	check(db.Approve(ctx, must(db.ParkedCall(ctx, parked.CallID.String())), person))
	done := try(issue)
	try(issue)

	receipt := must(mandate.VerifyReceipt(done.Receipt, gateKey))
	report := must(mandate.Audit(ctx, db.Ledger(), []ed25519.PublicKey{gateKey}))
	fmt.Printf("\n6. The proof.\n   The tool said %q. Review: %s by a %s, %s.\n", done.Output, done.Review.ReviewDecision, done.Review.ReviewerType, done.Review.ExecutionStatus)
	fmt.Printf("   Receipt %d verifies: %s call %.12s, with %d approval.\n", receipt.Sequence, receipt.Verdict, receipt.Call, len(receipt.Approvals))
	fmt.Printf("   All %d receipts form one chain. %s of %s issues are left today.\n", report.Receipts, report.Budgets[0].Left, report.Budgets[0].Max)
}

func must[T any](value T, err error) T {
	check(err)
	return value
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}
