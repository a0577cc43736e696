package mandate

import (
	"fmt"
	"iter"
	"strconv"
	"strings"
	"time"

	"github.com/sovereignty-go/protocol/schemas"
)

// Describe says in plain words who may do what, until when. Control and
// invisible characters are escaped.
func (m *Mandate) Describe() string {
	var t text
	if len(m.links) > 1 {
		t.line(0, "A call must pass each of these %d links.", len(m.links))
	}
	for i, link := range m.links {
		t.line(0, "Link %d, %s", i+1, link.ID)
		if i == 0 {
			t.labelled(1, "From:  the key with id ", strconv.Quote(link.Signer))
		} else {
			t.own(1, "From:  the holder of link "+strconv.Itoa(i))
		}
		t.own(1, "To:    "+formatKey(link.Holder))
		if link.Subject != "" {
			t.labelled(1, "For:   the caller ", strconv.Quote(link.Subject)+" only")
		}
		t.labelled(1, "Gate:  ", strconv.Quote(link.Audience))
		if !link.NotBefore.IsZero() {
			t.line(1, "Start: %s", stamp(link.NotBefore))
		}
		t.line(1, "Until: %s", stamp(link.Expires))
		link.Scope.describe(&t)
	}
	return t.String()
}

func (s Scope) describe(t *text) {
	for _, r := range s.rules {
		t.line(1, "May %q with the tool %q, if", r.effect, r.tool)
		for _, f := range r.target.named {
			t.line(2, "target %s", f.words())
		}
		for _, f := range r.payload.named {
			t.line(2, "payload %s", f.words())
		}
		if r.payload.open {
			t.line(2, "with any other arguments at all")
		} else {
			t.line(2, "there are no other arguments")
		}
	}
	for _, b := range s.budgets {
		t.line(1, "At most %s", b.words())
	}
	for _, a := range s.approvals {
		t.line(1, "%s must be approved by %d of", a.words("Every call"), a.min)
		for _, key := range a.by {
			t.own(2, formatKey(key))
		}
		if a.unless != nil {
			t.line(2, "unless %s", conditionWords(a.unless))
		}
	}
	if s.delegations == 0 {
		t.line(1, "May not be delegated")
	} else {
		t.line(1, "May be delegated to a depth of %d", s.delegations)
	}
}

func stamp(t time.Time) string { return t.UTC().Format(time.RFC3339) }

func either(values iter.Seq[schemas.Value]) string {
	var words []string
	for v := range values {
		words = append(words, shown(v))
	}
	return strings.Join(words, " or ")
}

func (anything) words() string { return "anything" }

func (values oneOf) words() string {
	words := make([]string, len(values))
	for i, v := range values {
		words[i] = shown(v.value)
	}
	return strings.Join(words, " or ")
}

func (i interval) words() string {
	if i.whole {
		return fmt.Sprintf("a whole number from %s to %s", i.low, i.high)
	}
	return fmt.Sprintf("a number from %s to %s", i.low, i.high)
}

func (w within) words() string { return w.kind.noun + " " + either(w.source.Children()) }

func (e each) words() string { return "a list in which each item is " + e.element.words() }

func (f *fields) words() string {
	var parts []string
	for _, named := range f.named {
		parts = append(parts, named.words())
	}
	rest := "no other members"
	if f.open {
		rest = "any other members"
	}
	return "an object (" + strings.Join(append(parts, rest), "; ") + ")"
}

func (f field) words() string {
	if f.optional {
		return fmt.Sprintf("%q is absent, or %s", f.name, f.constraint.words())
	}
	return fmt.Sprintf("%q is %s", f.name, f.constraint.words())
}

func conditionWords(conditions []condition) string {
	parts := make([]string, len(conditions))
	for i, c := range conditions {
		parts[i] = fmt.Sprintf("%q is %s", c.at, c.words())
	}
	return strings.Join(parts, " and ")
}

func (e effect) words(noun string) string {
	if e == "" {
		return noun
	}
	return fmt.Sprintf("%s to %q", noun, string(e))
}

func (b budget) words() string {
	words := b.max.String() + " " + b.effect.words("calls")
	if b.sum != "" {
		words = fmt.Sprintf("%s in %q over %s", b.max, b.sum, b.effect.words("calls"))
	} else if b.max == (Amount{floor: 1}) {
		words = b.effect.words("1 call")
	}
	switch {
	case b.window == 0:
		words += " in all"
	case b.window > 24*time.Hour && b.window%(24*time.Hour) == 0:
		words += fmt.Sprintf(" in any %dd", b.window/(24*time.Hour))
	default:
		words += " in any " + strings.NewReplacer("h0m0s", "h", "m0s", "m").Replace(b.window.String())
	}
	if b.unit != nil {
		words += " (" + conditionWords(b.unit) + ")"
	}
	return words
}
