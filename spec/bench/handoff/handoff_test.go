package handoff_test

import (
	"crypto/rand"
	"fmt"
	"testing"
	"time"

	"github.com/golang-jwt/jwt/v5"

	"github.com/sovereignty-go/protocol/dispatch/handoff"
)

// claims carries what a pos1 token does, in a struct: golang-jwt's faster form.
type claims struct {
	jwt.RegisteredClaims
	TraceID    string   `json:"trace_id"`
	Depth      int      `json:"depth"`
	Path       []string `json:"path"`
	Parent     string   `json:"parent"`
	Card       string   `json:"card"`
	Provenance string   `json:"taint_floor"`
	Capability string   `json:"capability"`
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func BenchmarkToken(b *testing.B) {
	secret := []byte(rand.Text() + rand.Text())
	secrets := must(handoff.NewSecrets(secret))
	parser := jwt.NewParser(jwt.WithValidMethods([]string{"HS256"}), jwt.WithExpirationRequired(), jwt.WithIssuedAt())
	key := func(*jwt.Token) (any, error) { return secret, nil }

	for _, depth := range []int{1, 4, 32} {
		hop := handoff.Start()
		for i := range depth {
			hop = must(hop.Next(fmt.Sprintf("research-agent-%d", i), handoff.Limits{MaxDepth: depth}))
		}
		path := hop.Path()
		mintOurs := func() string { return must(secrets.Mint(hop, time.Now(), time.Hour)) }
		mintTheirs := func() string {
			now := time.Now()
			return must(jwt.NewWithClaims(jwt.SigningMethodHS256, claims{
				jwt.RegisteredClaims{ID: rand.Text(), IssuedAt: jwt.NewNumericDate(now), ExpiresAt: jwt.NewNumericDate(now.Add(time.Hour))},
				hop.ID(), depth, path, hop.Card(), hop.Card(), "trusted", "full",
			}).SignedString(secret))
		}
		ours, theirs := mintOurs(), mintTheirs()
		run := func(name string, ok func() bool) {
			b.Run(fmt.Sprintf("depth=%d/%s", depth, name), func(b *testing.B) {
				b.ReportAllocs()
				for b.Loop() {
					if !ok() {
						b.Fatal("wrong result")
					}
				}
			})
		}
		run("verify/pos1", func() bool { return must(secrets.Verify(ours, time.Now())).Depth() == depth })
		run("verify/golang-jwt", func() bool {
			var c claims
			return must(parser.ParseWithClaims(theirs, &c, key)).Valid && c.Depth == depth
		})
		run("mint/pos1", func() bool { return mintOurs() != "" })
		run("mint/golang-jwt", func() bool { return mintTheirs() != "" })
	}
}
