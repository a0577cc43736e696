package dispatch

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"net/http"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/time/rate"

	"github.com/sovereignty-go/protocol/dispatch/handoff"
)

// The defaults of idempotency.
const (
	DefaultLease     = 5 * time.Second
	DefaultReplayFor = 24 * time.Hour
)

// Options configures a switchboard. The first three fields are required.
type Options struct {
	Store     Store
	Secrets   *handoff.Secrets
	Forwarder Forwarder

	Limiter    Limiter    // nil means NewLimiter(DefaultRate, DefaultBurst)
	Classifier Classifier // nil means matching the intent's words with the cards' skills
	Limits     handoff.Limits
	MaxOutput  int           // in bytes; zero means MaxBytes
	Lease      time.Duration // how long a claim outlives its switchboard; zero means DefaultLease
	ReplayFor  time.Duration // how long a result is kept for its key; zero means DefaultReplayFor

	// Callback makes the channel on which a spawned agent dispatches onward, as
	// server.Callback does. The channel must close with ctx. Nil means none.
	Callback func(ctx context.Context, board *Switchboard, agent Origin) http.Handler
	// Observe, if set, sees each final decision. It must not block.
	Observe func(Decision)
	// Logger hears of failures of the store. Nil means slog.Default.
	Logger *slog.Logger
}

// Switchboard admits, forwards and records requests. It is safe for concurrent
// use, and several may share one store.
type Switchboard struct {
	options Options
	targets targets
	holders sync.Map // by decision id: a channel that closes when its claim is settled

	strangers        *rate.Limiter // bounds the rows for unidentified requests
	strangersOmitted atomic.Int64

	mu     sync.Mutex // orders active.Add with stop
	life   context.Context
	stop   context.CancelFunc
	active sync.WaitGroup
}

// New returns a switchboard. Close it before its store.
func New(options Options) (*Switchboard, error) {
	if options.Store == nil || options.Secrets == nil || options.Forwarder == nil {
		return nil, errors.New("a switchboard needs a Store, Secrets and a Forwarder")
	}
	if options.Limiter == nil {
		options.Limiter = NewLimiter(DefaultRate, DefaultBurst)
	}
	if options.Classifier == nil {
		options.Classifier = SkillWords{}
	}
	options.MaxOutput = cmp.Or(options.MaxOutput, MaxBytes)
	options.Lease = cmp.Or(options.Lease, DefaultLease)
	options.ReplayFor = cmp.Or(options.ReplayFor, DefaultReplayFor)
	options.Logger = slog.New(redactor.NewHandler(cmp.Or(options.Logger, slog.Default()).Handler()))
	s := &Switchboard{
		options:   options,
		targets:   targets{running: make(map[string]int), down: make(map[string]time.Time)},
		strangers: rate.NewLimiter(rate.Every(time.Minute), 10),
	}
	s.life, s.stop = context.WithCancel(context.Background())
	return s, nil
}

// Dispatch takes a request through every step. Whatever goes wrong is in the
// answer's decision.
func (s *Switchboard) Dispatch(ctx context.Context, from Origin, request Request) Answer {
	run := s.Admit(ctx, from, request)
	run.Claim(ctx)
	run.Forward(ctx)
	return run.Finish(ctx)
}

// Refuse answers a request whose sender an [Identifier] gave this error for.
// Such requests get ten audit rows, and then one a minute with their count.
func (s *Switchboard) Refuse(ctx context.Context, err error) Answer {
	run := s.newRun(Origin{}, Request{})
	if errors.Is(err, ErrUnavailable) {
		run.unavailable(err)
	} else {
		run.end(refusal{UnknownCaller, bounded(err.Error())})
	}
	return run.Finish(ctx)
}

// Store returns the switchboard's store.
func (s *Switchboard) Store() Store { return s.options.Store }

// Ready reports whether an agent has a free slot, and has not lately been
// unreachable or timed out.
func (s *Switchboard) Ready(card *Card) bool { return s.targets.ready(card) }

// Close interrupts the work in flight, waits until that is recorded, and refuses
// any more.
func (s *Switchboard) Close() {
	s.mu.Lock()
	s.stop()
	s.mu.Unlock()
	s.active.Wait()
}

// enter counts a run that Close must wait for.
func (s *Switchboard) enter() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.life.Err() != nil {
		return false
	}
	s.active.Add(1)
	return true
}
