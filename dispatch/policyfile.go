package dispatch

import (
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/sovereignty-go/protocol/schemas"
)

// ParseRules reads a policy file, which [PolicySchema] describes. Any error is
// [schemas.Violations].
func ParseRules(data []byte) ([]Rule, error) {
	doc, err := readDocument(PolicySchema, data, 0)
	if err != nil {
		return nil, err
	}
	var (
		rules []Rule
		vs    schemas.Violations
		seen  = make(map[string]Rule)
	)
	for row := range doc.Children() {
		caller := row.Get("caller_node").Str()
		if caller != Any && !strings.Contains(caller, ":") {
			caller = "node:" + caller
		}
		rule, err := Rule{
			Caller: caller, Tag: row.Get("caller_tag").Str(), Target: row.Get("target").Str(), Deny: !isSet(row.Get("allow")),
			TrustedOnly: !row.Get("allowed_provenance").Is("any"), Taints: !isSet(row.Get("trusted_provenance")), Note: row.Get("note").Str(),
		}.Normal()
		switch earlier, repeated := seen[rule.String()]; {
		case err != nil:
			vs.Add(row, schemas.CodeInvalidValue, "is not a rule: "+err.Error())
		case !repeated:
			seen[rule.String()], rules = rule, append(rules, rule)
		case earlier.TrustedOnly != rule.TrustedOnly || earlier.Taints != rule.Taints:
			vs.Add(row, schemas.CodeDuplicateItem, "repeats an earlier rule with other provenance settings")
		}
	}
	if vs != nil {
		return nil, vs
	}
	return rules, nil
}

// FormatRules writes a policy file.
func FormatRules(rules []Rule) ([]byte, error) {
	type row struct {
		Node    string `json:"caller_node"`
		Tag     string `json:"caller_tag,omitempty"`
		Target  string `json:"target"`
		Allow   int    `json:"allow"`
		Accepts string `json:"allowed_provenance"`
		Trusted int    `json:"trusted_provenance"`
		Note    string `json:"note,omitempty"`
	}
	rows := make([]row, len(rules))
	for i, r := range rules {
		rows[i] = row{r.Caller, r.Tag, r.Target, bit(!r.Deny), "any", bit(!r.Taints), r.Note}
		if node, ok := strings.CutPrefix(r.Caller, "node:"); ok && !strings.Contains(node, ":") {
			rows[i].Node = node
		} else if strings.HasPrefix(r.Caller, "tag:") && r.Tag == "" {
			rows[i].Node, rows[i].Tag = Any, r.Caller
		}
		if r.TrustedOnly {
			rows[i].Accepts = "trusted"
		}
	}
	return json.Marshal(rows, jsontext.WithIndent("  "))
}
