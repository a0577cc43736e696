package dispatch

import (
	"sync"
	"time"

	"golang.org/x/time/rate"
)

// The default rate limit of one caller.
const (
	DefaultRate  = 30 // dispatches a minute
	DefaultBurst = 10
)

// A Limiter bounds how often a caller's work is forwarded.
type Limiter interface {
	// Take charges the caller for one dispatch, or else returns how long it must
	// wait. It runs inside the transaction that records the dispatch, so that a
	// limiter can keep its state in the store.
	Take(tx Tx, caller string) (wait time.Duration, err error)
}

// NewLimiter gives each caller a token bucket in memory.
func NewLimiter(perMinute float64, burst int) Limiter {
	return &buckets{limit: rate.Limit(perMinute / 60), burst: burst, callers: make(map[string]*rate.Limiter)}
}

// buckets has an entry only for callers whom the policy has allowed.
type buckets struct {
	limit   rate.Limit
	burst   int
	mu      sync.Mutex
	callers map[string]*rate.Limiter
}

func (b *buckets) Take(_ Tx, caller string) (time.Duration, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	bucket := b.callers[caller]
	if bucket == nil {
		bucket = rate.NewLimiter(b.limit, b.burst)
		b.callers[caller] = bucket
	}
	now := time.Now()
	token := bucket.ReserveN(now, 1)
	wait := token.DelayFrom(now)
	if wait > 0 {
		token.CancelAt(now)
	}
	return wait, nil
}
