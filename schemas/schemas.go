// Package schemas holds the protocol's JSON Schemas and checks documents
// against them.
//
// Start with [Validate]. It checks structure only; the packages that own the
// contracts, such as sovereignty, add the rules that a schema cannot state.
package schemas

import (
	"embed"
	"errors"
	"fmt"
	"strings"
	"sync"

	"github.com/sovereignty-go/protocol/internal/strictjson"
	"github.com/sovereignty-go/protocol/sovereignty/redact"
)

//go:embed *.schema.json
var files embed.FS

const suffix = ".schema.json"

// Name names a schema.
type Name string

// The Sovereignty 0.1 contracts.
const (
	ReviewPacket   Name = "review-packet"
	Exposure       Name = "exposure"
	Proposal       Name = "side-effect-proposal"
	Report         Name = "measured-exposure-report"
	Telemetry      Name = "packet-telemetry"
	ReviewRecord   Name = "side-effect-review-record"
	Policy         Name = "policy"
	Budget         Name = "exposure-budget"
	GuardrailEvent Name = "guardrail-event"
	LaneHealth     Name = "lane-health"
	BrokerDecision Name = "broker-decision"
)

// The contracts for measured evidence.
const (
	Measurement  Name = "exposure-measurement"
	VerifierKeys Name = "verifier-keys"
)

// Names returns the name of every schema, sorted.
func Names() []Name {
	entries, _ := files.ReadDir(".") // an embedded folder is always readable
	names := make([]Name, len(entries))
	for i, entry := range entries {
		names[i] = Name(strings.TrimSuffix(entry.Name(), suffix))
	}
	return names
}

// File returns the name under which the schema is published.
func (n Name) File() string { return string(n) + suffix }

// Source returns the text of a schema. It needs no other file.
func Source(name Name) ([]byte, error) {
	source, err := files.ReadFile(name.File())
	if err != nil {
		return nil, unknown(name)
	}
	return source, nil
}

func unknown(name Name) error { return fmt.Errorf("there is no schema named %q", string(name)) }

// Limits bounds a document: MaxBytes (16 MiB when zero) and MaxDepth (128
// levels when zero).
type Limits = strictjson.Limits

// Value is a read-only view of a parsed document, or of a part of one.
type Value = strictjson.Value

// Validate reads a document under the default limits and checks it against a
// schema. A document that fails gives [Violations].
func Validate(name Name, document []byte) error {
	doc, violations := Read(document, Limits{})
	if violations == nil {
		violations = Check(name, doc)
	}
	return violations.Err()
}

// Read parses one document strictly. Duplicate members, invalid UTF-8 and
// anything past a limit give a violation.
func Read(document []byte, limits Limits) (Value, Violations) {
	doc, err := strictjson.Parse(document, limits)
	if err != nil {
		return Value{}, Violations{Malformed(err)}
	}
	return doc, nil
}

// Malformed describes an error met while reading a document as a violation.
func Malformed(err error) Violation {
	bad, ok := errors.AsType[*strictjson.Error](err)
	if !ok {
		return Violation{Code: CodeUnreadable, Message: err.Error()}
	}
	v := Violation{Pointer: redact.Pointer(bad.Path), Code: Code(bad.Code), Message: bad.Reason, Offset: bad.Offset}
	if v.Pointer != "" {
		v.Message += " (at " + v.Pointer + ")"
	}
	return v
}

// Check lists the ways in which a parsed value breaks a schema.
func Check(name Name, value Value) Violations {
	load, ok := compiled()[name]
	if !ok {
		return Violations{{Code: CodeUnknownSchema, Message: unknown(name).Error()}}
	}
	schema := load()
	if schema.root.judge(value) == yes {
		return nil
	}
	return schema.explain(value)
}

// Guess names the schema that a document was most likely written for: the one
// with the most required members, all of which it has. It returns "" if there
// is none.
func Guess(doc Value) Name {
	var best Name
	most := 0
next:
	for _, name := range Names() {
		required := requiredMembers()[name]
		for member := range required.Children() {
			if !doc.Get(member.Str()).Exists() {
				continue next
			}
		}
		if required.Len() > most {
			best, most = name, required.Len()
		}
	}
	return best
}

// requiredMembers reads the schemas without compiling them, which is slow.
var requiredMembers = sync.OnceValue(func() map[Name]Value {
	required := make(map[Name]Value)
	for _, name := range Names() {
		source, _ := Source(name)
		schema, _ := Read(source, Limits{})
		required[name] = schema.Get("required")
	}
	return required
})
