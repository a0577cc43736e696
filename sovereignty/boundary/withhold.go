package boundary

import (
	"bytes"
	"cmp"
	"fmt"
	"iter"
	"slices"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/sovereignty-go/protocol/internal/strictjson"
)

// Note stands in for the first passage withheld from each string of a request.
// Later ones in the same string become "[withheld]".
const Note = "[Withheld by the local privacy boundary: this is private, or is an attachment that cannot be checked. " +
	"Do not try to read it another way. Ask the local lane for a summary, or ask the user.]"

const shortNote = "[withheld]"

// What lies between two matches this close is most likely private too.
const withholdGap = 80

// withoutNotes blanks our own notes, which a private log of a conversation may hold.
func withoutNotes(body []byte) []byte {
	for _, note := range []string{Note, shortNote} {
		if bytes.Contains(body, []byte(note)) {
			body = bytes.ReplaceAll(body, []byte(note), bytes.Repeat([]byte{' '}, len(note)))
		}
	}
	return body
}

// A leaf is a string, number or member name that hits overlap. They are cut to
// its bounds, without its quotes.
type leaf struct {
	strictjson.Value
	isName bool
	hits   []hit
}

// leaves pairs sorted hits with the leaves of a document, in one pass.
func leaves(doc strictjson.Value, hits []hit) iter.Seq[leaf] {
	return func(yield func(leaf) bool) {
		within := func(start, end int, whole bool) (cut []hit) {
			for len(hits) > 0 && hits[0].end <= start {
				hits = hits[1:]
			}
			for _, h := range hits {
				if h.start >= end {
					break
				}
				if !whole || h.start >= start && h.end <= end {
					cut = append(cut, hit{max(h.start, start), min(h.end, end), h.source, h.encoded})
				}
			}
			return cut
		}
		for v := range doc.Walk() {
			if len(hits) == 0 {
				return
			}
			// A run that merely passes over a name leaves it, so that the request keeps its shape.
			if name := v.RawName(); name != nil {
				if cut := within(v.NameOffset()+1, v.NameOffset()+len(name)-1, true); cut != nil && !yield(leaf{v, true, cut}) {
					return
				}
			}
			start, end := v.Offset(), v.Offset()+len(v.Raw())
			if v.Kind() == strictjson.String {
				start, end = start+1, end-1
			} else if v.Kind() != strictjson.Number {
				continue
			}
			if cut := within(start, end, false); cut != nil && start < end && !yield(leaf{v, false, cut}) {
				return
			}
		}
	}
}

// isSealed reports whether a leaf is one of the provider's own encrypted
// records, which a client must send back as it came.
func (l leaf) isSealed() bool {
	name, kind := string(l.Name()), l.Parent().Get("type").Str()
	switch name {
	case "signature":
		return kind == "thinking" || kind == "reasoning.text"
	case "data":
		return kind == "redacted_thinking" || kind == "reasoning.encrypted"
	}
	return slices.Contains([]string{"encrypted_content", "encrypted_index", "thought_signature", "thoughtSignature"}, name)
}

// offending returns the leaves that may not be sent.
func offending(doc strictjson.Value, hits []hit, allowUnread bool) (found []leaf) {
	hits = slices.DeleteFunc(slices.Clone(hits), func(h hit) bool { return allowUnread && h.unread() })
	for l := range leaves(doc, merge(hits, 0)) {
		if quoted, _ := outcome(l.hits); quoted != nil || l.isName || !l.isSealed() {
			found = append(found, l)
		}
	}
	return found
}

type edit struct {
	start, end int
	text       []byte
}

// withhold returns the body with a note in place of each offending part.
func withhold(body []byte, found []leaf) (changed []byte, notes int) {
	var edits []edit
	for _, l := range found {
		name := string(l.Name())
		switch {
		case l.isName:
			edits = append(edits, edit{l.NameOffset(), l.NameOffset() + len(l.RawName()), fmt.Appendf(nil, `"%s %d"`, shortNote, l.Index())})
		case (name == "role" || name == "type") && len(l.Raw()) <= 32 && len(found) > 1:
			// These words give a request its shape, and a run passes over them only by the way.
		default:
			edits = append(edits, l.edit(body))
		}
	}
	// An attachment's edit covers any others inside it.
	slices.SortStableFunc(edits, func(a, b edit) int { return cmp.Or(cmp.Compare(a.start, b.start), cmp.Compare(b.end, a.end)) })
	at := 0
	for _, e := range edits {
		if e.start >= at {
			changed, at = append(append(changed, body[at:e.start]...), e.text...), e.end
			notes++
		}
	}
	return append(changed, body[at:]...), notes
}

func (l leaf) edit(body []byte) edit {
	replace := func(v strictjson.Value, text string) edit {
		return edit{v.Offset(), v.Offset() + len(v.Raw()), []byte(text)}
	}
	if l.Kind() == strictjson.Number {
		return replace(l.Value, `"`+shortNote+`"`)
	}
	if part, text := l.attachment(); part.Exists() {
		return replace(part, text)
	}
	var quoted []byte
	at, note := l.Offset(), Note
	for _, h := range merge(l.hits, withholdGap) {
		quoted = append(append(quoted, body[at:h.start]...), note...)
		at, note = h.end, shortNote
	}
	quoted = append(quoted, body[at:l.Offset()+len(l.Raw())]...)

	// Tool-call arguments are JSON inside a string, and must stay JSON.
	before := jsontext.Value(l.Text())
	after, err := jsontext.AppendUnquote(nil, quoted)
	switch kind := before.Kind(); {
	case (kind == '{' || kind == '[') && before.IsValid() && (err != nil || !jsontext.Value(after).IsValid()):
		return replace(l.Value, `"{\"withheld\":\"`+Note+`\"}"`)
	case err != nil:
		return replace(l.Value, `"`+Note+`"`)
	}
	return replace(l.Value, string(quoted))
}

// attachment returns the content part whose data this leaf is, and a text part
// in the same provider's form to take its place.
func (l leaf) attachment() (part strictjson.Value, text string) {
	if !slices.ContainsFunc(l.hits, func(h hit) bool { return h.encoded }) {
		return part, ""
	}
	for depth, v := 0, l.Parent(); depth < 2 && v.Exists(); depth, v = depth+1, v.Parent() {
		switch kind := v.Get("type").Str(); {
		case v.Parent().Kind() != strictjson.Array:
		case slices.Contains([]string{"image_url", "input_audio", "file", "image", "document"}, kind):
			return v, `{"type":"text","text":"` + Note + `"}`
		case kind == "input_image" || kind == "input_file":
			return v, `{"type":"input_text","text":"` + Note + `"}`
		case v.Get("inline_data").Exists() || v.Get("inlineData").Exists():
			return v, `{"text":"` + Note + `"}`
		}
	}
	return part, ""
}
