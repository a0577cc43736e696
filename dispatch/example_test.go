package dispatch_test

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"

	"github.com/sovereignty-go/protocol/dispatch"
	"github.com/sovereignty-go/protocol/dispatch/handoff"
	"github.com/sovereignty-go/protocol/dispatch/store"
	"github.com/sovereignty-go/protocol/dispatch/transport/httpagent"
)

func Example() {
	ctx := context.Background()
	agent := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "done") }))
	defer agent.Close()
	folder, _ := os.MkdirTemp("", "sbd")
	defer os.RemoveAll(folder)

	db, _ := store.Open(ctx, filepath.Join(folder, "sbd.db"), store.Options{Keys: folder, Create: true})
	defer db.Close()
	_ = db.AddCard(ctx, &dispatch.Card{Name: "deploy", Transport: dispatch.HTTP, URL: agent.URL, Sensitivity: dispatch.SensitivityProd})
	_ = db.PutRule(ctx, dispatch.Rule{Caller: "key:ci", Target: "deploy"})
	_ = handoff.CreateSecret(filepath.Join(folder, "handoff.secret"))
	secrets, _ := handoff.LoadSecrets(filepath.Join(folder, "handoff.secret"))

	board, _ := dispatch.New(dispatch.Options{Store: db, Secrets: secrets, Forwarder: httpagent.Forwarder{}})
	defer board.Close()
	from := dispatch.Origin{Caller: dispatch.Caller{ID: "key:ci"}}
	for _, provenance := range []handoff.Provenance{handoff.Trusted, handoff.Trusted, handoff.Tainted} {
		answer := board.Dispatch(ctx, from, dispatch.Request{Target: "deploy", Payload: "v2", IdempotencyKey: "release-2", Provenance: provenance})
		fmt.Printf("%s %s %q\n", answer.Decision.Outcome, answer.Decision.Reason, answer.Output)
	}
	// Output:
	// completed allowed "done"
	// replayed allowed "done"
	// denied tainted_sensitive ""
}
