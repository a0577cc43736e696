package mandate

import (
	"fmt"
	"iter"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/sovereignty-go/protocol/internal/printable"
	"github.com/sovereignty-go/protocol/schemas"
)

// A text is written for a person. Every line is made safe for a terminal, and
// none is cut short.
type text struct{ strings.Builder }

func (t *text) line(depth int, format string, args ...any) {
	t.WriteString(strings.Repeat("  ", depth) + printable.String(fmt.Sprintf(format, args...)) + "\n")
}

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
			t.line(1, "From:  the key with id %q", link.Signer)
		} else {
			t.line(1, "From:  the holder of link %d", i)
		}
		t.line(1, "To:    %s", formatKey(link.Holder))
		if link.Subject != "" {
			t.line(1, "For:   the caller %q only", link.Subject)
		}
		t.line(1, "Gate:  %q", link.Audience)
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
			t.line(2, "%s", formatKey(key))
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

// Describe shows exactly what the call asks for, to a person who must approve
// it. Control and invisible characters are escaped, and nothing is cut short.
func (c *Call) Describe() string {
	var t text
	t.line(0, "Call %s", c.id)
	t.line(1, "By:      %s", formatKey(c.mandate.last().Holder))
	if c.subject != "" {
		t.line(1, "For:     the caller %q", c.subject)
	}
	t.line(1, "Gate:    %q", c.audience)
	t.line(1, "Until:   %s", stamp(c.Expires()))
	// The caller's own words come first, so that they cannot push the action off the screen.
	t.line(1, "It says: %s, at %s risk (its own words, unchecked)", shown(c.proposal.Get("intent")), c.proposal.Get("risk").Str())
	t.line(1, "Effect:  %s", shown(c.proposal.Get("effect_type")))
	t.line(1, "Tool:    %s", shown(c.proposal.Get("tool")))
	for _, half := range [][2]string{{"Target:  ", "target"}, {"Payload: ", "payload"}} {
		label := half[0]
		for line := range strings.SplitSeq(shown(c.proposal.Get(half[1]), jsontext.WithIndent("  ")), "\n") {
			t.line(1, "%s%s", label, line)
			label = ""
		}
	}
	return t.String()
}

// shown writes a value without needless escapes, which could hide a word.
func shown(v schemas.Value, options ...jsontext.Options) string {
	formatted, _ := jsontext.AppendFormat(nil, v.Raw(), options...) // it has been parsed
	return string(formatted)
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

func (values oneOf) words() string { return either(slices.Values(values)) }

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
