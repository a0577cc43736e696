package dispatch

import (
	"sync"
	"time"
)

// An agent that could not be reached goes to the back of the queue for this long.
const unhealthyFor = 30 * time.Second

// targets is what one switchboard knows of each agent's load and health.
type targets struct {
	mu      sync.Mutex
	running map[string]int
	down    map[string]time.Time
}

func (t *targets) acquire(card *Card) bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.running[card.Name] >= card.Slots() {
		return false
	}
	t.running[card.Name]++
	return true
}

// release frees a slot. The reason is empty if the agent was not tried.
func (t *targets) release(card *Card, reason Reason) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.running[card.Name]--
	switch reason {
	case Allowed:
		delete(t.down, card.Name)
	case TargetUnreachable, Timeout:
		t.down[card.Name] = time.Now()
	}
}

// ready reports whether an agent seems healthy, and has a free slot.
func (t *targets) ready(card *Card) bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.running[card.Name] < card.Slots() && time.Since(t.down[card.Name]) > unhealthyFor
}
