package mandate

import (
	"bytes"
	"crypto/ed25519"
	"fmt"
	"math"
	"slices"
	"strconv"
)

// This file finds mistakes in a link before it is signed. The gate uses none of
// it: there, a call must pass every link, whatever each of them says.

// checkSense refuses a limit that could never apply, since it is most likely
// misspelt, and an approval that could never be given.
func (s Scope) checkSense(parent Scope, holders []ed25519.PublicKey) error {
	known := func(e effect) bool {
		return e == "" || slices.ContainsFunc(slices.Concat(s.rules, parent.rules), func(r rule) bool { return r.effect == string(e) })
	}
	for i, b := range s.budgets {
		if !known(b.effect) {
			return fmt.Errorf("budgets/%d would limit nothing: no rule in allow has its effect_type", i)
		}
		for _, p := range b.pointers() {
			if barren, _ := s.without(b.effect, p); barren != nil {
				return fmt.Errorf("budgets/%d reads %q, which allow/%d does not let a call have, so no call could pass that rule", i, p, barren[0])
			}
		}
	}
	for i, a := range s.approvals {
		if !known(a.effect) {
			return fmt.Errorf("approvals/%d would guard nothing: no rule in allow has its effect_type", i)
		}
		for _, p := range pointersOf(a.unless) {
			if barren, selected := s.without(a.effect, p); barren != nil && len(barren) == selected {
				return fmt.Errorf("approvals/%d reads %q, which no rule in allow lets a call have", i, p)
			}
		}
		if len(slices.DeleteFunc(slices.Clone(a.by), func(key ed25519.PublicKey) bool { return hasKey(holders, key) })) < a.min {
			return fmt.Errorf("approvals/%d could never be met: a key that holds the mandate cannot approve its calls", i)
		}
	}
	return nil
}

// without returns which of the rules for an effect let no call have a value at
// the pointer, and how many rules there are for it.
func (s Scope) without(e effect, p pointer) (barren []int, selected int) {
	tokens := p.tokens()
	for i, r := range s.rules {
		half := r.payload
		if tokens[0] == "target" {
			half = r.target
		}
		if e.selects(r.effect) {
			if selected++; !reaches(half, tokens[1:]) {
				barren = append(barren, i)
			}
		}
	}
	return barren, selected
}

// reaches reports whether a value that passes c can have something at this path.
func reaches(c constraint, path []string) bool {
	f, object := c.(*fields)
	if len(path) == 0 || !object {
		_, free := c.(anything)
		return free || len(path) == 0
	}
	if named := find(f.named, []byte(path[0])); named != nil {
		return string(named.name) == path[0] && reaches(named.constraint, path[1:])
	}
	return f.open && find(f.reserved, []byte(path[0])) == nil
}

// checkNarrower demands that each rule lies within one rule of the parent.
func (s Scope) checkNarrower(parent Scope) error {
	for i, r := range s.rules {
		problem := "the parent has no rule for its effect_type and tool"
		if !slices.ContainsFunc(parent.rules, func(wide rule) bool {
			if wide.effect != r.effect || wide.tool != r.tool {
				return false
			}
			if excess := wide.target.excess(r.target); excess != "" {
				problem = "its target " + excess
			} else if excess := wide.payload.excess(r.payload); excess != "" {
				problem = "its payload " + excess
			} else {
				return true
			}
			return false
		}) {
			return fmt.Errorf("allow/%d is wider than the parent mandate: %s", i, problem)
		}
	}
	return nil
}

// narrower reports whether wide covers c. A list of values is tried one by one.
func narrower(c, wide constraint) bool {
	values, listed := c.(oneOf)
	if !listed {
		return wide.covers(c)
	}
	for _, v := range values {
		if (&trial{left: math.MaxInt}).check(wide, v.value) != nil {
			return false
		}
	}
	return true
}

func (anything) covers(constraint) bool { return true }

func (oneOf) covers(constraint) bool { return false }

func (i interval) covers(other constraint) bool {
	o, ok := other.(interval)
	return ok && (o.whole || !i.whole) && i.holds(o.low) && i.holds(o.high)
}

func (w within) covers(other constraint) bool {
	o, ok := other.(within)
	return ok && o.kind == w.kind && !slices.ContainsFunc(o.bases, func(p place) bool { return !w.holds(p) })
}

func (e each) covers(other constraint) bool {
	o, ok := other.(each)
	return ok && narrower(o.element, e.element)
}

func (f *fields) covers(other constraint) bool {
	o, ok := other.(*fields)
	return ok && f.excess(o) == ""
}

// excess says how other accepts more than f does, or returns "".
func (f *fields) excess(other *fields) string {
	if other.open && !f.open {
		return "is open, and the parent's is not"
	}
	for _, wide := range f.named {
		name := strconv.Quote(string(wide.name))
		switch c := find(other.named, wide.name); {
		case c == nil && wide.optional && !other.open:
		case c == nil || !bytes.Equal(c.name, wide.name):
			return "must constrain " + name + ", as the parent does"
		case c.optional && !wide.optional:
			return "makes " + name + " optional, which the parent requires"
		case !narrower(c.constraint, wide.constraint):
			return "allows more for " + name + " than the parent does"
		}
	}
	for _, c := range other.named {
		if !f.open && find(f.named, c.name) == nil {
			return "names " + strconv.Quote(string(c.name)) + ", which the parent does not"
		}
	}
	return ""
}
