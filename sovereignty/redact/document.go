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
	key      keyBlock // a private key may be spread over many strings
	option   int      // how many of the current string's last bytes a command takes for a secret
	suspect  bool     // the current string stands under or after a secret name, or is an option's value
}

// A step is a value on the way down. Its pointer is made on first use.
type step struct {
	value   strictjson.Value
	pointer string
	grade   grade // the highest among the names in pointer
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
		parent := step{pointer: in.pointer(depth - 1)}
		if depth > 1 {
			parent = in.trail[depth-2]
		}
		at.pointer, at.grade = in.widest().extendPointer(parent.pointer, parent.grade, name)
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
func (in *inspector) search(offset int, raw []byte, key *keyBlock) []span {
	written := raw[1 : len(raw)-1]
	text, escaped := written, bytes.IndexByte(written, '\\') >= 0
	if escaped {
		in.view.text = appendUnescaped(slices.Grow(in.view.text[:0], len(written)), written)
		text = in.view.text
	}
	in.spans = in.spans[:0]
	before := *key
	in.findAfter(key, text, func(spans []span) { in.spans = append(in.spans, spans...) })
	if in.suspect && len(in.spans) > 0 { // with a marker in it, it could look more like a secret than it does
		in.spans = merge(append(in.spans, span{0, len(text), named}))
	}
	if start := len(text) - in.option; in.option > 0 && !isMasked(text[start:]) {
		in.spans = merge(append(in.spans, span{start, len(text), commandPassword}))
	}
	if len(in.spans) == 0 {
		return nil
	}
	key.include(before) // a marker may hide lines that a second redaction would not count
	if escaped {
		in.view.decode(written, jsonEscape)
		in.spans = in.view.appendOriginal(in.spans[:0], in.spans)
	}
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
	case g == ordinary || len(text) == 0 || markerLen(text) == len(text) || isHarmless(g, text):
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

	// In an array:
	kept           int
	before         []byte  // the element before, if it could be a name
	command, after command // without and with the current element
}

func (in *inspector) siblingsIn(parent strictjson.Value, inherited grade) siblings {
	s := siblings{inspector: in, parent: parent, inherited: inherited}
	if parent.Kind() == strictjson.Array && string(parent.Name()) == "args" { // {"command": "curl", "args": [...]}
		program := parent.Parent().Get("command")
		s.command.read(program.Text())
		for word := range program.Children() {
			s.command.read(word.Text())
		}
	}
	return s
}

// judgeElement returns the grade that the elements before child give it.
func (s *siblings) judgeElement(child strictjson.Value) grade {
	const maxArgument = 4096
	if s.scope == KnownFormats {
		return ordinary
	}
	var text []byte
	if len(child.Raw()) <= maxArgument || s.before != nil || s.command.next != holdsNothing {
		text = child.Text()
	}
	h, start := s.command.next, 0
	if s.after = (command{tools: s.command.tools}); h == holdsNothing || h == holdsGlued {
		h, start = s.after.read(text)
	}
	s.command.tools, s.option = s.after.tools, len(text)-start-h.secretIn(text[start:])

	g := s.grade(s.before)
	s.suspect = g >= likely && !hasPrefix(text, "--") || h != holdsNothing
	switch {
	case g == ordinary || hasPrefix(text, "--"):
		return ordinary
	case hasPrefix(s.before, "--"):
		return g
	case s.kept == 1 && s.scope == Everything && s.parent.Parent().Kind() == strictjson.Array: // [["password", "word"]]
		return g
	case isPairedSecret(s.before, g, text):
		return certain
	}
	return ordinary
}

// judge returns the grade that child stands under, and the spans in its name.
func (s *siblings) judge(child strictjson.Value) (g grade, inName []span) {
	raw := child.RawName()
	if s.option, s.suspect = 0, false; raw == nil {
		return max(s.inherited, s.judgeElement(child)), nil
	}
	name := raw[1 : len(raw)-1]
	if s.mayHold(name) { // as any name with an escape may
		name = child.Name()
		g, inName = s.grade(name), s.search(child.NameOffset(), raw, &keyBlock{})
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
	if s.parent.Kind() != strictjson.Array {
		return
	}
	s.kept, s.before, s.command = s.kept+1, nil, s.after
	if raw := child.Raw(); raw[0] == '"' && len(raw) > 2 && len(raw) <= 2*maxName && dotted.all(child.Text()) {
		s.before = child.Text()
	}
}
