package boundary

import (
	"bytes"
	"cmp"
	"slices"
	"sort"
	"sync"

	"github.com/sovereignty-go/protocol/sovereignty/boundary/internal/letters"
	"github.com/sovereignty-go/protocol/sovereignty/boundary/internal/overlap"
)

// maxLayers bounds encodings inside encodings. What lies deeper is unread.
const maxLayers = 6

// A reading gathers what one request shares with the index. It holds the
// index's read lock until finish.
type reading struct {
	index    *Index
	summary  *summary
	budget   int64 // how many more bytes may be decompressed
	runsOnly bool
	binary   bool // the bytes being read are not text

	runs    []overlap.Run
	values  map[int]value   // by number; a symbolValue's is below zero
	sources map[int]touched // by number
	longest int
	unread  int64
	carried bool // the declared summary was seen
}

// touched is a matched source as it was when the request was read.
type touched struct {
	name string
	size int // in letters
}

// A hit is a part of a text that quotes a source, or that cannot be read.
type hit struct {
	start, end int
	source     *source // nil if it is unread
	encoded    bool    // it must go whole
}

func (h hit) unread() bool { return h.source == nil }

func (x *Index) newReading(declared *summary) *reading {
	x.mu.RLock()
	if x.unsettled && x.publicTexts != nil {
		x.mu.RUnlock()
		x.settle()
		x.mu.RLock()
	}
	return &reading{index: x, summary: declared, budget: x.config.MaxRequestBytes}
}

func (r *reading) finish() { r.index.mu.RUnlock() }

// blob reads bytes of unknown kind. It returns a source that they quote, and
// whether any part of them could not be read.
func (r *reading) blob(data []byte, layer int) (quoted *source, unread bool) {
	if encoding := compression(data); encoding != "" && layer < maxLayers {
		plain, err := decompress(encoding, data, r.budget)
		if r.budget -= int64(len(plain)); err == nil {
			return r.blob(plain, layer+1)
		} else if plain == nil {
			r.budget = 0 // one bomb is enough
		}
	}
	if data = withoutBOM(data); !isText(data) {
		// It may still be a private file itself, or text in another character set.
		was := r.binary
		r.binary, r.unread = true, r.unread+int64(len(data))
		quoted, _ = outcome(r.quotes(data))
		r.binary = was
		return quoted, true
	}
	return outcome(r.text(data, layer))
}

func outcome(hits []hit) (quoted *source, unread bool) {
	for _, h := range hits {
		quoted, unread = cmp.Or(quoted, h.source), unread || h.unread()
	}
	return quoted, unread
}

// text reads a text and everything encoded in it.
func (r *reading) text(text []byte, layer int) []hit {
	decoded := alongside(len(text), func() []encoded { return slices.Collect(base64Parts(text)) })
	hits := r.quotes(text)
	inside := func(part encoded, read func([]byte, int) (*source, bool)) {
		quoted, unread := (*source)(nil), true
		if layer < maxLayers {
			quoted, unread = read(part.data, layer+1)
		} else {
			r.unread += int64(len(part.data))
		}
		if quoted != nil || unread {
			hits = append(hits, hit{part.start, part.end, quoted, true})
		}
	}
	for _, part := range decoded() {
		if layer < maxLayers || len(part.data) >= minOpaque {
			inside(part, r.blob)
		}
	}
	for part := range percentParts(text) {
		// A format such as %02x decodes to bytes that are not text, and hides nothing.
		inside(part, func(data []byte, layer int) (*source, bool) { return outcome(r.text(data, layer)) })
	}
	return hits
}

// alongside returns a function that gives work's result. For a large input the
// work starts at once, on another processor.
func alongside[T any](size int, work func() T) func() T {
	result := sync.OnceValue(work)
	if size > 32<<10 {
		go result()
	}
	return result
}

var views = sync.Pool{New: func() any { return new(letters.View) }}

// quotes compares a text's letters with the index. A numbered text is read
// twice, since a source's own lines may start with numbers.
func (r *reading) quotes(text []byte) (hits []hit) {
	view := views.Get().(*letters.View)
	defer views.Put(view)
	defer view.Read(nil) // let go of the text
	view.Read(text)
	for again := true; again; again = !r.binary && view.DropPrefixes() {
		r.carried = r.carried || r.summary.in(view.Letters)
		if hits = r.findRuns(hits, view); !r.runsOnly {
			hits = r.findValues(hits, view, text)
		}
	}
	if len(r.index.symbols) > 0 && !r.binary && !r.runsOnly {
		hits = r.findSymbols(hits, text)
	}
	return hits
}

func (r *reading) findRuns(hits []hit, view *letters.View) []hit {
	public := sync.OnceValue(func() []overlap.Range { return union(r.index.public.Find(view.Letters)) })
	for _, index := range r.index.runs {
		for _, run := range index.Find(view.Letters) {
			if r.index.publicTexts != nil && r.isPublic(view.Letters, run.Range, public()) {
				continue
			}
			s := r.index.sources[run.Piece.Owner]
			r.runs = append(r.runs, run)
			hits = append(hits, r.hit(view, run.Range, s))
		}
	}
	return hits
}

// isPublic reports whether public text accounts for a run. A few letters at
// either end are chance; a gap in the middle is a public form filled in.
func (r *reading) isPublic(query []byte, run overlap.Range, public []overlap.Range) bool {
	if run.Len() < r.index.textRun() {
		return slices.ContainsFunc(r.index.publicTexts, func(text []byte) bool { return bytes.Contains(text, query[run.Start:run.End]) })
	}
	const chance = 5
	i := sort.Search(len(public), func(i int) bool { return public[i].End >= run.End-chance })
	return i < len(public) && public[i].Start <= run.Start+chance
}

func union(runs []overlap.Run) (ranges []overlap.Range) {
	slices.SortFunc(runs, func(a, b overlap.Run) int { return cmp.Compare(a.Start, b.Start) })
	for _, run := range runs {
		if last := len(ranges) - 1; last >= 0 && run.Start <= ranges[last].End {
			ranges[last].End = max(ranges[last].End, run.End)
		} else {
			ranges = append(ranges, run.Range)
		}
	}
	return ranges
}

func (r *reading) findValues(hits []hit, view *letters.View, text []byte) []hit {
	for at, number := range r.index.values.Find(view.Letters) {
		v := r.index.about[number]
		if v.public || r.binary && at.Len() < fewLetters || !standsAlone(view, at) {
			continue
		}
		if spelling, ok := r.index.short[number]; ok {
			if start, end := view.Span(at.Start, at.End); !isSpelt(spelling, text, start, end) {
				continue
			}
		}
		r.noteValue(number, v)
		hits = append(hits, r.hit(view, at, r.index.sources[v.source]))
	}
	return hits
}

func (r *reading) findSymbols(hits []hit, text []byte) []hit {
	for number, symbol := range r.index.symbols {
		first, _ := letters.Next(symbol.spelling, 0)
		for start := 0; start < len(text); {
			c, next := letters.Next(text, start)
			if c == first {
				if end := spelledAt(text, start, symbol.spelling); end > 0 {
					r.noteValue(-1-number, value{source: int32(symbol.source.number), kind: credentialValue})
					r.touch(symbol.source)
					hits = append(hits, hit{start: start, end: end, source: symbol.source})
				}
			}
			start = next
		}
	}
	return hits
}

func (r *reading) noteValue(number int, v value) {
	if r.values == nil {
		r.values = make(map[int]value)
	}
	r.values[number] = v
}

func (r *reading) touch(s *source) {
	if r.sources == nil {
		r.sources = make(map[int]touched)
	}
	r.sources[s.number] = touched{s.name, len(s.latest)}
}

// hit records a match, and widens it to whole words.
func (r *reading) hit(view *letters.View, at overlap.Range, s *source) hit {
	r.touch(s)
	r.longest = max(r.longest, at.Len())
	const longestWord = 64
	for n := 0; n < longestWord && view.Joined(at.Start); n++ {
		at.Start--
	}
	for n := 0; n < longestWord && view.Joined(at.End); n++ {
		at.End++
	}
	start, end := view.Span(at.Start, at.End)
	return hit{start: start, end: end, source: s}
}

// merge sorts hits, and joins those that overlap. It also joins two passages
// that lie within gap bytes, but not two short values.
func merge(hits []hit, gap int) []hit {
	slices.SortFunc(hits, func(a, b hit) int { return cmp.Or(cmp.Compare(a.start, b.start), cmp.Compare(b.end, a.end)) })
	var merged []hit
	for _, h := range hits {
		if last := len(merged) - 1; last >= 0 && (h.start <= merged[last].end ||
			h.start <= merged[last].end+gap && min(h.end-h.start, merged[last].end-merged[last].start) >= DefaultMinMatch) {
			m := &merged[last]
			m.end, m.source, m.encoded = max(m.end, h.end), cmp.Or(m.source, h.source), m.encoded || h.encoded
		} else {
			merged = append(merged, h)
		}
	}
	return merged
}
