package mandate

import (
	"bytes"
	"slices"

	"github.com/sovereignty-go/protocol/internal/strictjson"
	"github.com/sovereignty-go/protocol/schemas"
)

// fields is the constraint on an object.
type fields struct {
	named    []field // in the order of their folded names
	required int
	open     bool
	// reserved is the other half of a rule. A tool may be given target and
	// payload as one object, so an open half may not use the other's names.
	reserved []field
}

type field struct {
	name, folded []byte
	optional     bool
	constraint
}

func parseFields(object schemas.Value, open bool, vs *schemas.Violations) *fields {
	f := &fields{open: open, named: make([]field, 0, object.Len())}
	for member := range object.Children() {
		name, optional := member.Name(), isTrue(member.Get("optional"))
		f.named = append(f.named, field{name, fold(name), optional, parseConstraint(member, vs)})
		if !optional {
			f.required++
		}
	}
	slices.SortFunc(f.named, func(a, b field) int { return bytes.Compare(a.folded, b.folded) })
	return f
}

// find returns the field with this name in any case, or nil.
func find(named []field, name []byte) *field {
	if i, ok := slices.BinarySearchFunc(named, fold(name), func(f field, folded []byte) int { return bytes.Compare(f.folded, folded) }); ok {
		return &named[i]
	}
	return nil
}

func (f *fields) check(v schemas.Value, t *trial) *miss {
	if v.Kind() != strictjson.Object {
		return &miss{at: v, why: "is not an object"}
	}
	missing := f.required
	for member := range v.Children() {
		if !t.pay(len(member.RawName())) {
			return unchecked(member)
		}
		name := member.Name()
		switch want := find(f.named, name); {
		case want == nil && f.open && find(f.reserved, name) == nil:
		case want == nil || !bytes.Equal(want.name, name):
			return &miss{at: member, why: "is not a member that the rule names"}
		default:
			if m := t.check(want.constraint, member); m != nil {
				return m
			}
			if !want.optional {
				missing--
			}
		}
	}
	if missing == 0 {
		return nil
	}
	absent := slices.IndexFunc(f.named, func(want field) bool { return !want.optional && !t.member(v, string(want.name)).Exists() })
	t.pay(absent * 4)
	return &miss{v, string(f.named[absent].name), "is missing"}
}
