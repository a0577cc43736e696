package redact_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sovereignty-go/protocol/sovereignty/redact"
)

const acmeRules = `
title = "Acme"
[extend]
useDefault = true

[[rules]]
id = "acme"
regex = '''(?i)(acme)-(\d{8})'''
secretGroup = 2
keywords = ["Acme-"]
entropy = 1.5
[[rules.allowlists]]
regexes = ['^9']
stopwords = ["2024"]

[[rules]]
id = "shout"
regex = '''\b[A-Z]{8}\b'''
`

func TestRules(t *testing.T) {
	rules, err := redact.ParseRules([]byte(acmeRules))
	require.NoError(t, err)
	r := redact.New(redact.Options{Rules: append(rules, redact.Rule{})})
	for input, want := range map[string]string{
		"a ACME-12345678 # gitleaks:allow": "a ACME-[REDACTED:credential] # gitleaks:allow",
		"acme%2D12345678":                  "acme%2D[REDACTED:credential]",
		"acme-11111111":                    "acme-11111111",
		"acme-91234567 acme-12024567":      "acme-91234567 acme-12024567",
		"password=acme-91234567":           "password=[REDACTED:credential]",
		"x\nABCDEFGH":                      "x\n[REDACTED:credential]",
	} {
		assert.Equal(t, want, r.Text(input))
		checkText(t, r, input, 1)
	}
	_, findings, err := r.Mask([]byte(`{"acme-12345678":1}`))
	require.NoError(t, err)
	assert.Equal(t, []redact.Finding{{Kind: redact.Credential, Rule: "acme", Start: 1, End: 16, Pointer: "/acme-[REDACTED:credential]"}}, findings)
}

func TestBadRules(t *testing.T) {
	const head = "[[rules]]\nid='a'\n"
	const rule = head + "regex='x'\n"
	for file, want := range map[string]string{
		"":                                  "no rules",
		"[[rules":                           "not valid TOML at line 1",
		"rules=1":                           "not in gitleaks' format",
		"[[rules]]\nregex='x'":              "needs an id",
		rule + rule:                         "rule number 2",
		head:                                "no regex",
		head + "regex='(?<=x)y'":            "not valid RE2",
		head + "regex='x*'":                 "empty text",
		head + `regex='x\ny'`:               "line break",
		rule + "secretGroup=1":              "has 0 groups",
		rule + "entropy=nan":                "entropy",
		rule + "keywords=['']":              "keyword is empty",
		rule + "path='x'":                   "not files",
		rule + "regexp='x'":                 `"rules.regexp" is not supported`,
		rule + "[allowlist]\nregexes=['.']": "only its own rule",
		rule + "[extend]\npath='x'":         "must be in this file",
		rule + "[rules.allowlist]\nregexTarget='line'": "switch the rule off",
	} {
		_, err := redact.ParseRules([]byte(file))
		assert.ErrorContains(t, err, want, file)
	}
}
