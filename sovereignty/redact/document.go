package redact

import (
	"bytes"
	"slices"
	"strconv"

	"github.com/sovereignty-go/protocol/internal/strictjson"
)

// An inspector judges the values of one JSON document. Mask and Metadata share
// it, and differ only in what they do with an offending value.
type inspector struct {
	*engine
	widest   func() *engine // redacts the names in pointers
	findings []Finding
	trail    []step // from the root's child to the current value
	view     view
	spans    []span
}

// A step is a value on the way down. Its pointer is made on first use.
type step struct {
	value   strictjson.Value
	pointer string
}

func (in *inspector) enter(v strictjson.Value) { in.trail = append(in.trail, step{value: v}) }
func (in *inspector) leave()                   { in.trail = in.trail[:len(in.trail)-1] }

func (in *inspector) pointer(depth int) string {
	if depth == 0 {
		return ""
	}
	at := &in.trail[depth-1]
	if at.pointer == "" {
		name := at.value.Name()
		if at.value.Parent().Kind() == strictjson.Array {
			name = strconv.AppendInt(nil, int64(at.value.Index()), 10)
		}
		at.pointer = in.widest().extendPointer(in.pointer(depth-1), name)
	}
	return at.pointer
}

// report records a finding for the current value or its name.
func (in *inspector) report(offset int, raw []byte, l *label) {
	finding := span{offset, offset + len(raw), l}.finding()
	finding.Pointer = in.pointer(len(in.trail))
	in.findings = append(in.findings, finding)
}

// search returns the spans in a JSON string, as offsets in its written form,
// and reports each rule that matched once. They are valid until the next call.
func (in *inspector) search(offset int, raw []byte) []span {
	text := raw[1 : len(raw)-1]
	in.spans = in.spans[:0]
	in.view.reset()
	if bytes.IndexByte(text, '\\') >= 0 {
		in.view.decode(text, jsonEscape)
		text = in.view.text
	}
	in.find(text, func(spans []span) { in.spans = in.view.appendOriginal(in.spans, spans) })
	var seen []*label
	for i := range in.spans {
		sp := &in.spans[i]
		sp.start, sp.end = sp.start+1, sp.end+1
		if !slices.Contains(seen, sp.label) {
			seen = append(seen, sp.label)
			in.report(offset, raw, sp.label)
		}
	}
	return in.spans
}

// grade judges a whole name, such as a member's or a log attribute's.
func (e *engine) grade(name []byte) grade {
	if e.scope == KnownFormats || !e.mayHold(name) {
		return ordinary
	}
	return gradeName(name)
}

// isSecretString judges a string under a name of the given grade.
func (e *engine) isSecretString(g grade, text []byte) bool {
	switch {
	case g == ordinary || len(text) == 0 || markerLen(text) == len(text):
		return false
	case g == possible:
		return shapeOf(text) == shapeRandom
	}
	return e.scope == Everything || !isPlaceholder(text)
}

// isSecret reports whether a whole value goes because of the name it is under.
func (in *inspector) isSecret(v strictjson.Value, g grade) bool {
	switch v.Kind() {
	case strictjson.String:
		return g != ordinary && in.isSecretString(g, v.Text())
	case strictjson.Number:
		return g >= likely
	case strictjson.Object, strictjson.Array:
		return g >= likely && v.Len() > 0 && !in.isSchema(v)
	default:
		return false
	}
}

var schemaValues = listOf("default const enum example examples value")

// isSchema recognises the description of a tool's parameter, which a model
// needs even when the parameter is called "password".
func (in *inspector) isSchema(v strictjson.Value) bool {
	return in.scope == Credentials && string(v.Parent().Name()) == "properties" &&
		(v.Get("type").Exists() || v.Get("$ref").Exists() || v.Get("anyOf").Exists() || v.Get("oneOf").Exists())
}

// A siblings grades the children of one object or array, in order.
type siblings struct {
	*inspector
	parent    strictjson.Value
	inherited grade // of the parent's name
	flag      grade // of the element before, if it is like "--password"
}

// judge returns the grade that child stands under, and the spans in its name.
func (s *siblings) judge(child strictjson.Value) (g grade, inName []span) {
	raw := child.RawName()
	switch {
	case raw == nil && isFlag(child):
		return s.inherited, nil
	case raw == nil:
		return max(s.inherited, s.flag), nil
	}
	name := raw[1 : len(raw)-1]
	if s.mayHold(name) { // as any name with an escape may
		name = child.Name()
		g, inName = s.grade(name), s.search(child.NameOffset(), raw)
	}
	if s.inherited >= likely && schemaValues.has(name) {
		g = max(g, s.inherited)
	}
	if string(name) == "value" || string(name) == "Value" { // {"name": "DB_PASSWORD", "value": ...}
		for _, key := range [...]string{"name", "Name", "key", "Key"} {
			if paired := s.parent.Get(key).Text(); dotted.all(paired) {
				g = max(g, s.grade(paired))
			}
		}
	}
	return g, inName
}

// keep notes that child stays in the result, where it precedes the next child.
func (s *siblings) keep(child strictjson.Value) {
	s.flag = ordinary
	if s.parent.Kind() == strictjson.Array && isFlag(child) && dotted.all(child.Text()) {
		s.flag = s.grade(child.Text())
	}
}

func isFlag(v strictjson.Value) bool { return hasPrefix(v.Raw(), `"--`) }
