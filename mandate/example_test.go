package mandate_test

import (
	"context"
	"crypto/ed25519"
	"fmt"
	"log"

	"github.com/sovereignty-go/protocol/mandate"
	"github.com/sovereignty-go/protocol/sovereignty"
)

func Example() {
	me, myKey, _ := ed25519.GenerateKey(nil)
	agent, agentKey, _ := ed25519.GenerateKey(nil)
	_, gateKey, _ := ed25519.GenerateKey(nil)

	scope, err := mandate.ParseScope([]byte(`{
		"allow": [{"effect_type": "create_issue", "tool": "create_issue",
		           "payload": {"repo": {"in": ["acme/export"]}, "title": {"any": true}}}],
		"budgets": [{"max": 1, "window": "24h"}]}`))
	if err != nil {
		log.Fatal(err)
	}
	granted, err := mandate.Grant(myKey, mandate.Terms{To: agent, Audience: "laptop", Scope: scope})
	if err != nil {
		log.Fatal(err)
	}
	gate, err := mandate.NewGate(mandate.Config{Audience: "laptop", Roots: []ed25519.PublicKey{me}, Ledger: new(mandate.MemoryLedger), Key: gateKey})
	if err != nil {
		log.Fatal(err)
	}

	guard := mandate.Guard{Gate: gate, Mandate: granted, Key: agentKey}
	for _, repo := range []string{"acme/payroll", "acme/export", "acme/export"} {
		proposal := mandate.ToolCall("create_issue", fmt.Appendf(nil, `{"repo":%q,"title":"Limit retries"}`, repo))
		_, err := guard.Do(context.Background(), proposal, func(_ context.Context, allowed sovereignty.Proposal) error {
			fmt.Println("opening", string(allowed.Payload))
			return nil
		})
		if err != nil {
			fmt.Println(err)
		}
	}
	// Output:
	// out_of_scope: link 1: /payload/repo is not one of the allowed values
	// opening {"repo":"acme/export","title":"Limit retries"}
	// budget_exceeded: link 1: the budget of 1 call in any 24h has too little left
}
