package classifier

import (
	"context"
	"sync"
	"time"

	"github.com/sovereignty-go/protocol/dispatch"
	"github.com/sovereignty-go/protocol/dispatch/store"
)

const (
	learnEvery = time.Second
	// patience is how long the first guesses wait for the log to be read.
	patience = 250 * time.Millisecond
)

// Shadow is a [dispatch.Classifier] that keeps learning from a store's log, and
// so from every switchboard that shares it. It reads nothing until it is first asked.
type Shadow struct {
	start    func()
	stop     context.CancelFunc
	learning sync.WaitGroup

	mu    sync.RWMutex
	model Model
}

// NewShadow returns a Shadow. Close it after its switchboard, and before its store.
func NewShadow(log *store.Store) *Shadow {
	ctx, stop := context.WithCancel(context.Background())
	s := &Shadow{stop: stop}
	s.start = sync.OnceFunc(func() {
		waiting, ready := context.WithTimeout(ctx, patience)
		defer ready()
		s.learning.Go(func() { s.follow(ctx, log, ready) })
		<-waiting.Done()
	})
	return s
}

func (s *Shadow) follow(ctx context.Context, log *store.Store, ready func()) {
	for query := (store.Query{Examples: true, Limit: Memory}); ; {
		// A store that fails is reported by the switchboard, and is tried again here.
		head, err := log.Search(ctx, query, func(e *dispatch.Event) error {
			s.mu.Lock()
			defer s.mu.Unlock()
			s.model.Learn(e.Intent, e.Target)
			query.After = e.ID
			return nil
		})
		if ready(); err == nil {
			query.After = head
		}
		select {
		case <-ctx.Done():
			return
		case <-time.After(learnEvery):
		}
	}
}

// Predict names the likeliest target that still has a card. For words that it has
// not met, it answers as [dispatch.SkillWords] does.
func (s *Shadow) Predict(intent string, fleet *dispatch.Fleet) dispatch.Prediction {
	s.start()
	s.mu.RLock()
	defer s.mu.RUnlock()
	for _, guess := range s.model.Rank(intent) {
		if fleet.Card(guess.Target) != nil {
			return guess
		}
	}
	return dispatch.SkillWords{}.Predict(intent, fleet)
}

// Close stops the learning.
func (s *Shadow) Close() {
	s.stop()
	s.learning.Wait()
}
