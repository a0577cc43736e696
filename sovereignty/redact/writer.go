package redact

import (
	"bytes"
	"errors"
	"io"
	"sync"
)

// A line longer than the window is read in overlapping parts, at offsets that
// depend only on the line.
const (
	window  = 256 << 10
	overlap = 16 << 10
)

var errClosed = errors.New("the redacting writer is closed")

// Writer redacts a stream in constant memory. Its output does not depend on how
// the input is split into writes. It is safe for concurrent use.
type Writer struct {
	mu      sync.Mutex
	next    io.Writer
	report  func(Finding)
	scanner scanner
	err     error

	held   []byte // input that starts at a line, or inside an over-long one
	passed int    // how much of held is only context, already passed on
	offset int    // of held in the stream
	line   int    // of held[passed]
	// endless is a span that ran off the end of the window. It takes the rest
	// of its line.
	endless *Finding
	output  []byte
}

// NewWriter returns a Writer that passes each complete line to w, redacted.
// Close passes on a last line that has no line feed. A line that starts with
// `- value:` or `"value":` waits for the next, which may name it as a secret.
//
// If report is not nil it is called with each finding, in order, during Write
// and Close. It must not write to the Writer.
func (r *Redactor) NewWriter(w io.Writer, report func(Finding)) *Writer {
	if report == nil {
		report = func(Finding) {}
	}
	return &Writer{next: w, report: report, scanner: scanner{engine: r.engine()}, line: 1}
}

// Write implements [io.Writer]. After an error, every later call fails too.
func (w *Writer) Write(p []byte) (int, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	n := 0
	for n < len(p) && w.err == nil {
		part := upTo(p[n:], window-len(w.held))
		if w.endless != nil {
			n += w.swallow(part)
			continue
		}
		w.held = append(w.held, part...)
		if i := bytes.LastIndexByte(part, '\n'); i >= 0 {
			w.passLines(w.settled(len(w.held) - len(part) + i))
		} else if len(w.held) == window {
			w.passPart()
		}
		if w.err == nil {
			n += len(part)
		}
	}
	return n, w.err
}

// Close passes on what is left. It does not close the underlying writer.
func (w *Writer) Close() error {
	w.mu.Lock()
	defer w.mu.Unlock()
	if errors.Is(w.err, errClosed) {
		return nil
	}
	if w.err == nil {
		w.endSpan()
		w.passLines(len(w.held))
	}
	err := w.err
	if err == nil {
		w.err = errClosed
	}
	return err
}

// settled returns how much of held can be judged, given its last line feed: all
// of its lines, unless the last has a value that the next may name.
func (w *Writer) settled(feed int) int {
	if start := bytes.LastIndexByte(w.held[:feed], '\n') + 1; start >= w.passed && isValueFirst(w.held[start:feed]) {
		return start
	}
	return feed + 1
}

// passLines passes on held[:end], which ends with a line.
func (w *Writer) passLines(end int) {
	w.pass(w.scanner.scan(w.held[:end], 0), end)
	w.drop(end)
}

// passPart passes on most of a window that ends inside a long line.
func (w *Writer) passPart() {
	before := w.scanner.carry
	spans := w.scanner.scan(w.held, 0)
	w.scanner.carry = before // the line has not ended
	end, n := window-overlap, 0
	for ; n < len(spans) && spans[n].start < window-overlap; n++ {
		end = max(end, spans[n].end)
	}
	const trimmed = 16 // how far short of the window's end a cut span can stop
	if end < window-trimmed {
		w.pass(spans[:n], end)
		w.drop(end - overlap)
		return
	}
	last := spans[n-1]
	last.start = max(last.start, w.passed)
	w.pass(spans[:n-1], last.start)
	w.endless = new(w.finding(last))
	w.send([]byte(last.kind.marker()))
	w.drop(window)
}

// swallow skips input up to the end of the line, and returns how much.
func (w *Writer) swallow(p []byte) int {
	n := bytes.IndexAny(p, "\r\n")
	if n < 0 {
		w.offset += len(p)
		return len(p)
	}
	w.offset += n
	w.endSpan()
	return n
}

func (w *Writer) endSpan() {
	if w.endless != nil {
		w.endless.End = w.offset
		w.report(*w.endless)
		w.endless = nil
	}
}

// pass sends held[passed:end], masked, and reports its spans.
func (w *Writer) pass(spans []span, end int) {
	w.output = w.output[:0]
	for _, sp := range spans {
		if sp.start = max(sp.start, w.passed); sp.start < sp.end {
			w.copyTo(sp.start)
			w.output, w.passed = append(w.output, sp.kind.marker()...), sp.end
			w.report(w.finding(sp))
		}
	}
	w.copyTo(end)
	w.send(w.output)
}

func (w *Writer) copyTo(end int) {
	clean := w.held[w.passed:end]
	w.line += bytes.Count(clean, []byte{'\n'})
	w.output, w.passed = append(w.output, clean...), end
}

func (w *Writer) finding(sp span) Finding {
	f := span{w.offset + sp.start, w.offset + sp.end, sp.label}.finding()
	f.Line = w.line
	return f
}

func (w *Writer) send(p []byte) {
	if len(p) == 0 || w.err != nil {
		return
	}
	n, err := w.next.Write(p)
	if w.err = err; err == nil && n < len(p) {
		w.err = io.ErrShortWrite
	}
}

// drop forgets the first n bytes held.
func (w *Writer) drop(n int) {
	w.held = append(w.held[:0], w.held[n:]...)
	w.offset, w.passed = w.offset+n, max(0, w.passed-n)
}
