package redact_test

import (
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sovereignty-go/protocol/internal/fakesecret"
	"github.com/sovereignty-go/protocol/internal/strictjson"
	"github.com/sovereignty-go/protocol/sovereignty/redact"
)

var everything = redact.New(redact.Options{})

func vectors(t testing.TB) strictjson.Value {
	data, err := os.ReadFile("../../spec/vectors/redaction.json")
	require.NoError(t, err)
	all, err := strictjson.Parse([]byte(fakesecret.Expand(string(data))), strictjson.Limits{})
	require.NoError(t, err)
	require.Positive(t, all.Len())
	return all
}

func TestVectors(t *testing.T) {
	inJSON := func(call func([]byte) ([]byte, []redact.Finding, error)) func(*testing.T, string) string {
		return func(t *testing.T, input string) string {
			output, _, err := call([]byte(input))
			require.NoError(t, err)
			return string(output)
		}
	}
	modes := map[string]func(*testing.T, string) string{
		"metadata": inJSON(everything.Metadata),
		"mask":     inJSON(everything.Mask),
		"text":     func(_ *testing.T, input string) string { return everything.Text(input) },
	}
	for vector := range vectors(t).Children() {
		t.Run(vector.Get("name").Str(), func(t *testing.T) {
			run, isText := modes[vector.Get("mode").Str()], vector.Get("mode").Is("text")
			input, want := vector.Get("input"), vector.Get("output")
			var got string
			if isText {
				got = run(t, input.Str())
				checkText(t, everything, input.Str(), 1)
			} else {
				got = run(t, string(input.Raw()))
			}
			switch {
			case want.Exists() && isText:
				assert.Equal(t, want.Str(), got)
			case want.Exists():
				assert.JSONEq(t, string(want.Raw()), got)
			}
			for gone := range vector.Get("gone").Children() {
				assert.NotContains(t, got, gone.Str())
			}
			for kept := range vector.Get("kept").Children() {
				assert.Contains(t, got, kept.Str())
			}
			assert.Equal(t, got, run(t, got), "redacting twice")
		})
	}
}
