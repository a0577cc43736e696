// Package vectors loads spec/vectors and examples/contracts for tests.
package vectors

import (
	"encoding/json"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"testing"

	"github.com/sovereignty-go/protocol/internal/fakesecret"
	"github.com/sovereignty-go/protocol/schemas"
)

// Read returns a file of the checkout, by its slash-separated path from the root.
func Read(t testing.TB, path string) []byte {
	t.Helper()
	_, here, _, _ := runtime.Caller(0)
	data, err := os.ReadFile(filepath.Join(filepath.Dir(here), "..", "..", filepath.FromSlash(path)))
	if err != nil {
		t.Fatal(err)
	}
	return data
}

// Example returns a contract's sample document.
func Example(t testing.TB, name schemas.Name) []byte {
	t.Helper()
	return Read(t, "examples/contracts/"+string(name)+".json")
}

// Load reads a vector file, with a fake secret in place of each placeholder.
func Load[T any](t testing.TB, file string) []T {
	t.Helper()
	var list []T
	if err := json.Unmarshal([]byte(fakesecret.Expand(string(Read(t, "spec/vectors/"+file)))), &list); err != nil || len(list) == 0 {
		t.Fatalf("%s holds no vectors: %v", file, err)
	}
	return list
}

// Contract is a vector that gives a document and its verdict.
type Contract struct {
	Name, Level, Text, Origin string
	Schema                    schemas.Name
	Document                  json.RawMessage
	Base64                    []byte
	Policy, Budget, Telemetry json.RawMessage
	Keys                      json.RawMessage
	AllowUnsigned             bool `json:"allow_unsigned"`
	OK                        bool
	Code                      schemas.Code
	Pointer                   string
}

// Input returns the document's bytes, however the vector gives them.
func (c Contract) Input() []byte {
	switch {
	case c.Document != nil:
		return c.Document
	case c.Base64 != nil:
		return c.Base64
	}
	return []byte(c.Text)
}

// Contracts loads every vector of that kind.
func Contracts(t testing.TB) []Contract {
	t.Helper()
	return slices.Concat(Load[Contract](t, "contracts.json"), Load[Contract](t, "packets.json"), Load[Contract](t, "evidence.json"))
}
