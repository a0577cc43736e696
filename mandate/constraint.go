package mandate

import (
	"bytes"
	"cmp"
	"slices"

	"github.com/sovereignty-go/protocol/internal/strictjson"
	"github.com/sovereignty-go/protocol/schemas"
	"github.com/sovereignty-go/protocol/sovereignty/redact"
)

// A constraint is a test of one value.
type constraint interface {
	// check returns nil if the value passes. Call it through [trial.check].
	check(v schemas.Value, t *trial) *miss
	// covers reports whether every value that passes other certainly passes this.
	covers(other constraint) bool
	// words says what passes, after "is".
	words() string
}

// A miss says where a value failed, and what it should have been.
type miss struct {
	at     schemas.Value
	member string // a member of at, if that is what is wrong
	why    string
}

func (m *miss) String() string {
	path := m.at.Path()[1:] // from the proposal, not from the call's claims
	if m.member != "" {
		path = append(path, m.member)
	}
	return redact.Pointer(path) + " " + m.why
}

func demand(ok bool, v schemas.Value, why string) *miss {
	if ok {
		return nil
	}
	return &miss{at: v, why: why}
}

// parseConstraint reads a constraint that has passed its schema.
func parseConstraint(v schemas.Value, vs *schemas.Violations) constraint {
	var c constraint
	kinds := 0
	for arg := range v.Children() {
		switch string(arg.Name()) {
		case "any":
			c = anything{}
		case "in":
			c = parseOneOf(arg, vs)
		case "range":
			c = parseInterval(arg, true, vs)
		case "decimal":
			c = parseInterval(arg, false, vs)
		case "path":
			c = parseWithin(arg, &pathKind, vs)
		case "url":
			c = parseWithin(arg, &urlKind, vs)
		case "email":
			c = parseWithin(arg, &emailKind, vs)
		case "each":
			c = each{parseConstraint(arg, vs)}
		case "fields":
			c = parseFields(arg, isTrue(v.Get("open")), vs)
		case "open":
			if !v.Get("fields").Exists() {
				vs.Add(arg, schemas.CodeUnknownMember, "belongs only beside fields")
			}
			continue
		default:
			continue
		}
		kinds++
	}
	if kinds != 1 {
		vs.Add(v, schemas.CodeInvalidValue, "must have exactly one of any, in, range, decimal, path, url, email, each and fields")
	}
	return c
}

func isTrue(v schemas.Value) bool { return v.Kind() == strictjson.True }

type anything struct{}

func (anything) check(schemas.Value, *trial) *miss { return nil }

// oneOf holds its values in the order of compareScalars.
type oneOf []literal

// A literal is a value with what it is compared by: a string's characters, or
// else its token.
type literal struct {
	value schemas.Value
	key   []byte
}

func literalOf(v schemas.Value) literal {
	if v.Kind() == strictjson.String {
		return literal{v, v.Text()}
	}
	return literal{v, v.Raw()}
}

func parseOneOf(list schemas.Value, vs *schemas.Violations) oneOf {
	values := make(oneOf, 0, list.Len())
	for v := range list.Children() {
		values = append(values, scalar(v, vs))
	}
	slices.SortFunc(values, compareScalars)
	return values
}

func scalar(v schemas.Value, vs *schemas.Violations) literal {
	if v.Kind() == strictjson.Number {
		number(v, true, vs)
	}
	return literalOf(v)
}

func compareScalars(a, b literal) int {
	return cmp.Or(cmp.Compare(a.value.Kind(), b.value.Kind()), bytes.Compare(a.key, b.key))
}

func (values oneOf) check(v schemas.Value, _ *trial) *miss {
	_, found := slices.BinarySearchFunc(values, literalOf(v), compareScalars)
	return demand(found, v, "is not one of the allowed values")
}

type interval struct {
	low, high Amount
	whole     bool
}

func number(v schemas.Value, whole bool, vs *schemas.Violations) Amount {
	a, ok := amountOf(v, whole)
	if !ok {
		vs.Add(v, schemas.CodeInvalidFormat, "must be "+plainNumber(whole))
	}
	return a
}

func plainNumber(whole bool) string {
	if whole {
		return "an integer within ±(2^53−1), with no decimal point or exponent"
	}
	return "a number within ±(2^53−1), with no exponent and at most six decimal places"
}

func parseInterval(pair schemas.Value, whole bool, vs *schemas.Violations) interval {
	ends := slices.Collect(pair.Children())
	i := interval{number(ends[0], whole, vs), number(ends[1], whole, vs), whole}
	if i.low.compare(i.high) > 0 {
		vs.Add(pair, schemas.CodeOutOfRange, "must give its lower bound first")
	}
	return i
}

func (i interval) holds(a Amount) bool { return i.low.compare(a) <= 0 && a.compare(i.high) <= 0 }

func (i interval) check(v schemas.Value, _ *trial) *miss {
	a, ok := amountOf(v, i.whole)
	if !ok {
		return &miss{at: v, why: "is not " + plainNumber(i.whole)}
	}
	return demand(i.holds(a), v, "is outside the allowed range")
}

type placeKind struct {
	read                          placeReader
	noun, badBase, odd, elsewhere string
}

var (
	pathKind = placeKind{readPath, "a path at or under",
		"must be a clean path: no . or .. segment, doubled or trailing slash, backslash or control character",
		"is not a clean path", "is outside the allowed paths"}
	urlKind = placeKind{readURL, "a URL at or under",
		"must be scheme://host with perhaps a port and a clean path, in ASCII, with no userinfo, query or fragment",
		"is not a plain URL", "is outside the allowed URLs"}
	emailKind = placeKind{readEmail, "an email address at",
		"must be a domain in ASCII, such as example.com",
		"is not one bare email address", "is outside the allowed domains"}
)

type within struct {
	kind   *placeKind
	bases  []place
	source schemas.Value
}

func parseWithin(list schemas.Value, kind *placeKind, vs *schemas.Violations) within {
	w := within{kind, make([]place, 0, list.Len()), list}
	for v := range list.Children() {
		base, ok := kind.read(v.Str(), true)
		if !ok {
			vs.Add(v, schemas.CodeInvalidFormat, kind.badBase)
		}
		w.bases = append(w.bases, base)
	}
	return w
}

func (w within) holds(p place) bool {
	return slices.ContainsFunc(w.bases, func(base place) bool { return base.covers(p) })
}

func (w within) check(v schemas.Value, t *trial) *miss {
	if !t.pay(len(w.bases) * 4) { // comparing with a base is like reading four bytes
		return unchecked(v)
	}
	p, ok := w.kind.read(v.Str(), false) // any other type reads as "", which no kind accepts
	if !ok {
		return &miss{at: v, why: w.kind.odd}
	}
	return demand(w.holds(p), v, w.kind.elsewhere)
}

type each struct{ element constraint }

func (e each) check(v schemas.Value, t *trial) *miss {
	if v.Kind() != strictjson.Array {
		return &miss{at: v, why: "is not an array"}
	}
	for element := range v.Children() {
		if m := t.check(e.element, element); m != nil {
			return m
		}
	}
	return nil
}
