package store_test

import (
	"context"
	"fmt"
	"os"
	"path/filepath"

	"github.com/sovereignty-go/protocol/dispatch"
	"github.com/sovereignty-go/protocol/dispatch/store"
)

func Example() {
	ctx := context.Background()
	folder, _ := os.MkdirTemp("", "store")
	defer os.RemoveAll(folder)
	db, _ := store.Open(ctx, filepath.Join(folder, "sbd.db"), store.Options{Keys: folder, Create: true, Operator: "local:ada"})
	defer db.Close()

	_ = db.PutRule(ctx, dispatch.Rule{Caller: "tag:ci", Target: "codex"})
	_ = db.Events(ctx, dispatch.EventFilter{}, func(e *dispatch.Event) error {
		_, err := fmt.Println(e.ID, e.Caller, e.Message)
		return err
	})
	// Output: 1 local:ada set rule: allow tag:ci to codex
}
