package mandate

import (
	"bytes"
	"crypto/ed25519"
	"encoding/base64"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/sovereignty-go/protocol/internal/jws"
	"github.com/sovereignty-go/protocol/internal/strictjson"
	"github.com/sovereignty-go/protocol/schemas"
)

// Scope is what one link allows. The zero Scope allows nothing.
type Scope struct {
	source      schemas.Value
	rules       []rule
	budgets     []budget
	approvals   []approvalRule
	delegations int
}

type rule struct {
	effect, tool    string
	target, payload *fields
}

// An effect selects the proposals that a budget or approval rule is about. The
// empty one selects all.
type effect string

func (e effect) selects(effectType string) bool { return e == "" || string(e) == effectType }

type budget struct {
	effect
	sum    pointer // "" if calls are counted
	unit   []condition
	max    Amount
	window time.Duration
}

type approvalRule struct {
	effect
	unless []condition
	by     []ed25519.PublicKey
	min    int
}

// A condition holds if there is a value at its pointer, and the value passes.
type condition struct {
	at pointer
	constraint
}

// ParseScope reads a scope, as schemas/mandate-scope.schema.json describes it.
// A document that fails gives [schemas.Violations].
func ParseScope(document []byte) (Scope, error) {
	if len(document) > strictjson.DefaultMaxBytes {
		return Scope{}, fmt.Errorf("the scope is larger than the limit of %d bytes", strictjson.DefaultMaxBytes)
	}
	doc, vs := read(bytes.Clone(document), SchemaScope)
	if vs != nil {
		return Scope{}, vs
	}
	scope := compileScope(doc, &vs)
	if vs != nil {
		return Scope{}, vs
	}
	return scope, nil
}

// MarshalJSON returns the scope as it was written.
func (s Scope) MarshalJSON() ([]byte, error) {
	if !s.source.Exists() {
		return nil, errEmptyScope
	}
	return bytes.Clone(s.source.Raw()), nil
}

var errEmptyScope = errors.New("the scope is empty: make one with ParseScope")

// compileScope reads a scope that has passed its schema.
func compileScope(v schemas.Value, vs *schemas.Violations) Scope {
	s := Scope{source: v, delegations: int(integer(v.Get("delegations"), vs))}
	for r := range v.Get("allow").Children() {
		open := isTrue(r.Get("open"))
		target, payload := parseFields(r.Get("target"), open, vs), parseFields(r.Get("payload"), open, vs)
		target.reserved, payload.reserved = payload.named, target.named
		s.rules = append(s.rules, rule{r.Get("effect_type").Str(), r.Get("tool").Str(), target, payload})
	}
	for b := range v.Get("budgets").Children() {
		s.budgets = append(s.budgets, compileBudget(b, vs))
	}
	for a := range v.Get("approvals").Children() {
		s.approvals = append(s.approvals, compileApproval(a, vs))
	}
	return s
}

var windowUnits = map[byte]time.Duration{'s': time.Second, 'm': time.Minute, 'h': time.Hour, 'd': 24 * time.Hour}

func compileBudget(v schemas.Value, vs *schemas.Violations) budget {
	sum := v.Get("sum")
	b := budget{effect: effect(v.Get("effect_type").Str()), max: number(v.Get("max"), !sum.Exists(), vs)}
	if sum.Exists() {
		b.sum = parsePointer(sum.Str(), sum, vs)
	}
	for unit := range v.Get("unit").Children() {
		b.unit = append(b.unit, condition{parsePointer(string(unit.Name()), unit, vs), oneOf{scalar(unit, vs)}})
	}
	if window := v.Get("window").Str(); window != "" {
		count, _ := strconv.Atoi(window[:len(window)-1]) // the schema has checked it
		b.window = time.Duration(count) * windowUnits[window[len(window)-1]]
	}
	return b
}

func compileApproval(v schemas.Value, vs *schemas.Violations) approvalRule {
	a := approvalRule{effect: effect(v.Get("effect_type").Str()), min: max(1, int(integer(v.Get("min"), vs)))}
	for c := range v.Get("unless").Children() {
		a.unless = append(a.unless, condition{parsePointer(string(c.Name()), c, vs), parseConstraint(c, vs)})
	}
	for line := range v.Get("by").Children() {
		switch key := parseApprover(line.Str()); {
		case key == nil:
			vs.Add(line, schemas.CodeInvalidFormat, "must be a sound Ed25519 public key as OpenSSH writes it: ssh-ed25519 AAAA…")
		case hasKey(a.by, key):
			vs.Add(line, schemas.CodeDuplicateItem, "repeats an earlier key")
		default:
			a.by = append(a.by, key)
		}
	}
	if a.min > v.Get("by").Len() {
		vs.Add(v.Get("min"), schemas.CodeOutOfRange, "is more than the number of keys in by")
	}
	return a
}

func hasKey(keys []ed25519.PublicKey, key ed25519.PublicKey) bool {
	return slices.ContainsFunc(keys, func(other ed25519.PublicKey) bool { return bytes.Equal(key, other) })
}

// An OpenSSH Ed25519 key is this type, a space, and in base64 this header and
// the key. Reading that here keeps the SSH protocol out of the package.
const (
	sshType   = "ssh-ed25519"
	sshHeader = "\x00\x00\x00\x0b" + sshType + "\x00\x00\x00\x20"
)

func parseApprover(line string) ed25519.PublicKey {
	rest, typed := strings.CutPrefix(line, sshType+" ")
	encoded, _, _ := strings.Cut(rest, " ") // a comment may follow
	blob, err := base64.StdEncoding.DecodeString(encoded)
	key, headed := bytes.CutPrefix(blob, []byte(sshHeader))
	if !typed || err != nil || !headed || strings.ContainsAny(line, "\r\n") || jws.CheckKey(key) != nil {
		return nil
	}
	return key
}

func formatKey(key ed25519.PublicKey) string {
	return sshType + " " + base64.StdEncoding.EncodeToString(append([]byte(sshHeader), key...))
}
