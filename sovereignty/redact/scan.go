package redact

import (
	"bytes"
	"cmp"
)

const (
	// maxDecodings is how many layers of escapes are undone.
	maxDecodings = 8
	// maxRounds is how often a masked line may show something new before all
	// of it is masked.
	maxRounds = 4
)

var unsettled = &label{"unsettled-line", Credential, rankNamed}

// A scanner finds spans one line at a time. All that one line tells the next
// is in carry, so the result cannot depend on how lines are batched, as long as
// no batch ends in a line that isValueFirst.
type scanner struct {
	*engine
	carry carry
	depth int    // layers of escapes undone to get this scanner's text
	found []span // in the whole text

	line      []byte
	following []byte // the text after the line
	spans     []span // in the line
	resume    [families]int
	escaped   bool    // the line may hold an escape
	due       []*Rule // the user's rules whose keywords are in the line
	urlEnd    int     // the end of the last local URL
	listEnd   int     // the end of the last bracketed list read
	itemEnd   int     // the end of the last item masked for the name before it

	view          view
	decoded, echo *scanner // for the line unescaped, and the line masked
}

// carry is the constructs that an earlier line left open.
type carry struct {
	key     keyBlock
	nest    block // a list or mapping under a secret name
	scalar  block // a YAML block scalar under a secret name
	pair    grade // the line before was `name: SECRET_NAME`
	awaited awaited
	command command
}

// include opens whatever is open in other. A marker can hide what closed a
// construct, and a second redaction must not then find more.
func (c *carry) include(other carry) {
	c.key.include(other.key)
	c.awaited = cmp.Or(c.awaited, other.awaited)
	c.command = command{c.command.tools | other.command.tools, cmp.Or(c.command.next, other.command.next)}
	c.nest, c.scalar, c.pair = cmp.Or(c.nest, other.nest), cmp.Or(c.scalar, other.scalar), max(c.pair, other.pair)
}

// scan returns the merged spans of text, valid until the next call. The caller
// knows that no keyword has its anchor before first.
func (s *scanner) scan(text []byte, first int) []span {
	s.found = s.found[:0]
	for start := 0; start < len(text); {
		hit := start
		if s.carry == (carry{}) && len(s.always) == 0 {
			if hit = s.keywords.next(text, max(start, first)); hit == len(text) {
				break
			}
			start += bytes.LastIndexByte(text[start:hit], '\n') + 1
		}
		end := len(text)
		if i := bytes.IndexByte(text[hit:], '\n'); i >= 0 {
			end = hit + i
		}
		line, before := text[start:end], s.carry
		s.following = text[min(end+1, len(text)):]
		s.detect(line, hit-start)
		if len(s.spans) > 0 && s.depth == 0 {
			s.settle(line, before)
		}
		for _, sp := range s.spans {
			s.found = append(s.found, span{start + sp.start, start + sp.end, sp.label})
		}
		start = end + 1
	}
	s.line, s.following = nil, nil
	return s.found
}

// detect sets s.spans to what one line holds, as written and unescaped.
func (s *scanner) detect(line []byte, first int) {
	s.line, s.spans, s.due = line, s.spans[:0], append(s.due[:0], s.always...)
	s.resume, s.escaped, s.urlEnd, s.listEnd, s.itemEnd = [families]int{}, false, 0, 0, 0
	if s.carry != (carry{}) {
		s.continueKey(0)
		s.continueBlocks()
	}
	t := s.keywords
	for i := t.nextListed(line, first); i < len(line); i = t.nextListed(line, i+1) {
		for e := t.first[t.trigram(line, i)]; e != 0; e = t.entries[e].next {
			k := t.entries[e].keyword
			if at, ok := k.startAt(line, i); ok && at >= s.resume[k.family] {
				s.resume[k.family] = max(s.resume[k.family], k.look(s, at))
			}
		}
	}
	for _, rule := range s.due {
		rule.apply(s)
	}
	if s.escaped && s.depth < maxDecodings && s.view.decode(line, anyEscape) {
		if s.decoded == nil {
			s.decoded = &scanner{engine: s.engine, depth: s.depth + 1}
		}
		s.decoded.carry = carry{}
		s.spans = s.view.appendOriginal(s.spans, s.decoded.scan(s.view.text, 0))
	}
	s.spans = merge(s.spans)
}

// settle grows s.spans until the masked line holds nothing more. A marker
// changes what stands beside its neighbours, so without this a second
// redaction could find what the first did not.
func (s *scanner) settle(line []byte, before carry) {
	if s.echo == nil {
		s.echo = &scanner{engine: s.engine}
	}
	s.echo.following = s.following
	for range maxRounds {
		s.view.mask(line, s.spans)
		s.echo.carry = before
		if s.echo.detect(s.view.text, 0); len(s.echo.spans) == 0 {
			s.carry.include(s.echo.carry)
			return
		}
		s.spans = merge(s.view.appendOriginal(s.spans, s.echo.spans))
	}
	s.spans = append(s.spans[:0], span{blank.skip(line, 0), blank.skipBack(line, len(line), 0), unsettled})
}

// add records a span of the line, unless it is empty or already masked.
func (s *scanner) add(start, end int, l *label) {
	if start < end && !isMasked(s.line[start:end]) {
		s.spans = append(s.spans, span{start, end, l})
	}
}
