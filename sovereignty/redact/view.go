package redact

import "sort"

// A view is a rewritten copy of some text that can map spans back to it.
type view struct {
	text  []byte
	edits []edit
	done  int // how much of the original has been copied or replaced
}

// An edit turned original[from:to] into text[start:end].
type edit struct{ from, to, start, end int }

func (v *view) reset() { v.text, v.edits, v.done = v.text[:0], v.edits[:0], 0 }

// replace copies the original up to from, then writes with in place of
// original[from:to].
func (v *view) replace(original []byte, from, to int, with string) {
	v.text = append(v.text, original[v.done:from]...)
	v.edits = append(v.edits, edit{from, to, len(v.text), len(v.text) + len(with)})
	v.text, v.done = append(v.text, with...), to
}

func (v *view) finish(original []byte) { v.text = append(v.text, original[v.done:]...) }

// mask makes v the original with a marker in place of each span.
func (v *view) mask(original []byte, spans []span) {
	v.reset()
	for _, sp := range spans {
		v.replace(original, sp.start, sp.end, sp.kind.marker())
	}
	v.finish(original)
}

// source returns the bytes of the original that text[i] came from.
func (v *view) source(i int) (from, to int) {
	n := sort.Search(len(v.edits), func(n int) bool { return v.edits[n].start > i })
	if n == 0 {
		return i, i + 1
	}
	e := v.edits[n-1]
	if i < e.end {
		return e.from, e.to
	}
	from = e.to + i - e.end
	return from, from + 1
}

// appendOriginal appends spans of the view as spans of the original. A span
// never splits an edit.
func (v *view) appendOriginal(dst, spans []span) []span {
	for _, sp := range spans {
		sp.start, _ = v.source(sp.start)
		_, sp.end = v.source(sp.end - 1)
		dst = append(dst, sp)
	}
	return dst
}
