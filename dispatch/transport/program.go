package transport

import (
	"github.com/sovereignty-go/protocol/dispatch"
	"github.com/sovereignty-go/protocol/dispatch/transport/internal/sandbox"
)

// ProgramPaths lists the files, links and folders through which a spawned card's
// program or interpreter could be replaced. A remote card has none.
func ProgramPaths(card *dispatch.Card) ([]string, error) {
	if !card.Transport.Spawns() || len(card.Command) == 0 {
		return nil, nil
	}
	return sandbox.ProgramSteps(card.Command, card.Env["PATH"])
}
