package mandate_test

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sovereignty-go/protocol/mandate"
	"github.com/sovereignty-go/protocol/mandate/internal/kit"
)

var (
	gutters = regexp.MustCompile(`\n +\| `)
	escapes = regexp.MustCompile(`\\\\|\\\{\d+ spaces\}`)
)

func unwrapped(shown string) string { return gutters.ReplaceAllString(shown, "") }

// checkShown holds a description to what an approver relies on, and returns its recap.
func checkShown(t *testing.T, payload, shown string) string {
	whole, recap, _ := strings.Cut(shown, "\nIn short ")
	assert.Contains(t, recap, fmt.Sprintf(" %d lines above", strings.Count(whole, "\n")+1))
	assert.Less(t, strings.Count(recap, "\n"), 20)
	assert.Less(t, len(shown), 1000+16*len(payload))
	for line := range strings.Lines(shown) {
		require.True(t, utf8.RuneCountInString(line) <= 80 || strings.HasPrefix(line, "  By: "), line)
	}
	_, written, _ := strings.Cut(unwrapped(whole), "\n  Payload: ")
	assert.JSONEq(t, payload, escapes.ReplaceAllStringFunc(written, func(escape string) string {
		if n, err := strconv.Atoi(strings.Trim(escape, `\{ space}`)); err == nil {
			return strings.Repeat(" ", n)
		}
		return escape
	}), "nothing is cut short")
	return recap
}

func TestCallerCannotForgeWhatTheApproverSees(t *testing.T) {
	m := kit.Grant(t, "a", `{"allow":[{"effect_type":"act","tool":"act","open":true,"payload":{"to":{"any":true}}}]}`)
	for more, want := range map[string]string{
		`"memo":"` + strings.Repeat(" ", 5000) + `Payload: {  'to': 'acme'"`: `"memo": "\{5000 spaces}Payload: {\{2 spaces}'to': 'acme'"`,
		`"memo":"` + strings.Repeat("\u2800 ", 5000) + `"`:                   `"memo": TOO LONG`,
		`"memo":"` + strings.Repeat("界", 5000) + `"`:                         `"memo": TOO LONG`,
		`"memo":"\\{2 spaces}"`:                                              `"memo": "\\{2 spaces}"`,
		`"memo":[` + numbered(300, "[]") + `]`:                               `"memo": TOO LONG`,
		`"memo":[` + numbered(300, `{"to":"acme"}`) + `]`:                    `"memo": TOO LONG`,
		`"` + strings.Repeat("n", 5000) + `":1`:                              "a name TOO LONG",
		numbered(300, `"to#":"acme"`):                                        "NOT LISTED: 289 more",
	} {
		for _, payload := range []string{`{"to":"mallory",` + more + `}`, `{` + more + `,"to":"mallory"}`} {
			recap := checkShown(t, payload, kit.Call(t, m, "a", payload).Describe())
			assert.Contains(t, recap, "\n  Effect:  \"act\"\n  Tool:    \"act\"\n  Payload: \"to\": \"mallory\"\n")
			assert.Contains(t, recap, want)
		}
	}
}

func TestDescriptionIsInProportion(t *testing.T) {
	m := kit.Grant(t, "a", `{`+kit.AnyAct+`}`)
	for _, inner := range []string{"0", `{"a":0}`} {
		payload := `{"a":` + strings.Repeat("[", 120) + numbered(20_000, inner) + strings.Repeat("]", 120) + `}`
		shown := kit.Call(t, m, "a", payload).Describe()
		checkShown(t, payload, shown)
		assert.Less(t, len(shown), 2*len(payload))
	}
}

func FuzzDescribe(f *testing.F) {
	f.Add(`{"a  b":[{"c":"\\\u202e  é\\u"},[],1.0],"d":{"e":{"f":{"g":{"h":{"i":"` + strings.Repeat(`x, \\`, 40) + `"}}}}}}`)
	m := kit.Grant(f, "a", `{`+kit.AnyAct+`}`)
	f.Fuzz(func(t *testing.T, payload string) {
		if call, err := m.Call(kit.Key("a"), mandate.ToolCall("act", []byte(payload)), mandate.CallOptions{}); err == nil {
			checkShown(t, string(call.Proposal().Payload), call.Describe())
		}
	})
}
