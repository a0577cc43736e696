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

// Bucket is what a caller had left of its burst, and when.
type Bucket struct {
	Tokens float64
	At     time.Time
}

// NewSharedLimiter gives each caller one token bucket in the store, on the
// store's clock. It holds across switchboards and their restarts.
func NewSharedLimiter(perMinute float64, burst int) Limiter {
	return sharedBuckets{perMinute, float64(burst)}
}

type sharedBuckets struct{ perMinute, burst float64 }

func (s sharedBuckets) Take(tx Tx, caller string) (time.Duration, error) {
	const longestWait = 365 * 24 * time.Hour
	stored, err := tx.Bucket(caller)
	if err != nil {
		return 0, err
	}
	b := Bucket{s.burst, tx.Now()}
	if stored != nil {
		if b.Tokens = stored.Tokens; b.At.After(stored.At) {
			b.Tokens += b.At.Sub(stored.At).Minutes() * s.perMinute
		}
		b.Tokens = min(b.Tokens, s.burst)
	}
	if b.Tokens >= 1 {
		b.Tokens--
		return 0, tx.PutBucket(caller, b)
	}
	if stored != nil && b.At.Before(stored.At) { // the clock was set back, so refill from here
		err = tx.PutBucket(caller, b)
	}
	wait := min((1-b.Tokens)/s.perMinute*float64(time.Minute), float64(longestWait))
	return max(time.Duration(wait), time.Millisecond), err
}

// NewLimiter gives each caller a token bucket in this process's memory.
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
