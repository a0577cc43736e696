package overlap

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"hash/maphash"
	"math/bits"
	"slices"
	"sort"
)

// MinRun is the shortest run that [Runs] can look for.
const MinRun = 8

// Range is the letters from Start up to End.
type Range struct{ Start, End int }

// Len returns the number of letters.
func (r Range) Len() int { return r.End - r.Start }

// Piece is a text that has been indexed.
type Piece struct {
	Letters []byte
	// Ranges are the parts that count, in order. A run must have its full length
	// inside one of them, and may then reach beyond it.
	Ranges []Range
	// Owner is the caller's number for the piece's source.
	Owner int

	base uint32 // where it starts among all the pieces
}

// Run is a range of a query that a piece has too, from its letter At.
type Run struct {
	Range
	Piece *Piece
	At    int
}

// Runs finds every run of at least a given length that a query shares with the
// pieces.
//
// It indexes a short seed at every stride letters of a piece, and looks one up
// at every step letters of the query. The two have no common factor, so they
// coincide once in every period, and so inside each such run. Where a seed is
// common, as in a log, following all its places would take quadratic time.
// There it indexes each distinct full-length window instead.
type Runs struct {
	length, seed         int
	stride, step, period int

	seeds, windows table
	recent         []uint64 // hashes of windows that are indexed
	pieces         []*Piece
	letters        int
}

const (
	usualSeed     = 27
	placesPerSeed = 4
)

// NewRuns returns an empty index for runs of at least length letters, which
// must be MinRun or more. It holds up to 2^32 letters.
func NewRuns(length int) *Runs {
	x := &Runs{length: length, seed: usualSeed, stride: 11, step: 3}
	switch {
	case length < usualSeed+7*2-1:
		x.seed = min(max(length-8, MinRun), usualSeed)
		x.stride, x.step = length-x.seed+1, 1
	case length < usualSeed+11*3-1:
		x.stride, x.step = 7, 2
	}
	x.period = x.stride * x.step
	return x
}

// seedTag hashes text[i:i+x.seed], as four words that may overlap.
func (x *Runs) seedTag(text []byte, i int) tag {
	seed := text[i : i+x.seed]
	last := len(seed) - 8
	return mix(word(seed), word(seed[min(8, last):]), word(seed[max(0, last-8):]), word(seed[last:]))
}

func word(text []byte) uint64 { return binary.LittleEndian.Uint64(text) }

func mix(a, b, c, d uint64) tag {
	hi1, lo1 := bits.Mul64(a^hashKeys[0], b^hashKeys[1])
	hi2, lo2 := bits.Mul64(c^hashKeys[2], d^hashKeys[3])
	return tagOf(hi1 ^ lo1 ^ hi2 ^ lo2)
}

// Add indexes a piece, which must not change afterwards.
func (x *Runs) Add(p *Piece) {
	p.base = uint32(x.letters)
	x.letters += len(p.Letters)
	x.pieces = append(x.pieces, p)
	x.seeds.reserve(len(p.Letters)/x.stride + 1)
	var common []int // the starts of windows whose seed is common
	for _, r := range p.Ranges {
		if r.Len() < x.length {
			continue
		}
		// The seed at i stands for the windows that start in (i-period, i].
		lastWindow := r.End - x.length
		text := p.Letters[:lastWindow+x.period-1+x.seed]
		var tags batch
		for i, nextWindow := r.Start, r.Start; i+x.seed <= len(text); {
			some := x.seedTags(&tags, text, i, x.stride)
			x.seeds.warm(some)
			for _, k := range some {
				if !x.seeds.add(k, p.base+uint32(i), placesPerSeed) {
					for nextWindow = max(nextWindow, i-x.period+1); nextWindow <= min(i, lastWindow); nextWindow++ {
						common = append(common, nextWindow)
					}
				}
				i += x.stride
			}
			x.addWindows(p, common)
			common = common[:0]
		}
	}
}

func (x *Runs) addWindows(p *Piece, starts []int) {
	if x.recent == nil && len(starts) > 0 {
		x.recent = make([]uint64, 1<<15)
	}
	for some := range slices.Chunk(starts, len(batch{})) {
		var tags batch
		n := 0
		for _, start := range some {
			hash := maphash.Bytes(hashSeed, p.Letters[start:start+x.length])
			if seen := &x.recent[hash%uint64(len(x.recent))]; *seen != hash {
				*seen, tags[n], some[n] = hash, tagOf(hash), start
				n++
			}
		}
		x.windows.warm(tags[:n])
		for i, start := range some[:n] {
			if known, _ := x.findWindow(tags[i], p.Letters[start:start+x.length]); known == nil {
				x.windows.add(tags[i], p.base+uint32(start), unlimited)
			}
		}
	}
}

func (x *Runs) findWindow(k tag, window []byte) (*Piece, int) {
	for place := range x.windows.all(k) {
		if p, at := x.locate(*place); bytes.HasPrefix(p.Letters[at:], window) {
			return p, at
		}
	}
	return nil, 0
}

func (x *Runs) locate(place uint32) (*Piece, int) {
	p := x.pieces[sort.Search(len(x.pieces), func(i int) bool { return x.pieces[i].base > place })-1]
	return p, int(place - p.base)
}

// Find returns runs that together cover every letter of the query that lies in
// a shared run of full length. Runs of one piece do not overlap in the query,
// so a passage that a piece repeats is counted once.
func (x *Runs) Find(query []byte) []Run {
	if x.seeds.used == 0 {
		return nil
	}
	s := search{Runs: x, query: query}
	var tags batch
	for next := 0; next+x.seed <= len(query); {
		first := (next + x.step - 1) / x.step * x.step
		next = first + len(tags)*x.step
		for likely := x.seeds.sift(x.seedTags(&tags, query, first, x.step)); likely != 0; likely &= likely - 1 {
			n := bits.TrailingZeros64(likely)
			if i := first + n*x.step; i >= s.resumeAt(i) {
				s.try(i, tags[n])
			}
		}
		next = s.resumeAt(next)
	}
	return disjoint(s.runs)
}

// seedTags hashes a batch of seeds, a step apart.
func (x *Runs) seedTags(into *batch, query []byte, i, step int) []tag {
	n := 0
	if x.seed == usualSeed { // as below, with constant offsets
		for ; n < len(into) && i+usualSeed <= len(query); n, i = n+1, i+step {
			seed := (*[usualSeed]byte)(query[i:])
			into[n] = mix(word(seed[:]), word(seed[8:]), word(seed[usualSeed-16:]), word(seed[usualSeed-8:]))
		}
	}
	for ; n < len(into) && i+x.seed <= len(query); n, i = n+1, i+step {
		into[n] = x.seedTag(query, i)
	}
	return into[:n]
}

type search struct {
	*Runs
	query      []byte
	runs       []Run
	furthest   map[*Piece]Run
	reach      int // the furthest end of any run
	foundAt    int // where the run that reaches furthest was found
	nextWindow int // earlier windows have been looked up
}

// resumeAt returns the first position from i that is worth trying. A period
// after a run's discovery, other pieces with the same text have had their turn,
// and only a window that ends beyond the run can add anything.
func (s *search) resumeAt(i int) int {
	if i < s.foundAt+s.period {
		return i
	}
	return max(i, s.reach-s.length+1)
}

func (s *search) try(i int, k tag) {
	places := 0
	for place := range s.seeds.all(k) {
		places++
		p, at := s.locate(*place)
		s.extend(i, p, at)
	}
	if places < placesPerSeed || s.windows.used == 0 {
		return
	}
	for start := max(s.nextWindow, i-s.period+1); start <= i && start+s.length <= len(s.query); start++ {
		window := s.query[start : start+s.length]
		if k := tagOf(maphash.Bytes(hashSeed, window)); s.windows.mayHave(k) {
			if p, at := s.findWindow(k, window); p != nil {
				s.extend(start, p, at)
			}
		}
	}
	s.nextWindow = i + 1
}

// extend grows query[i] = p.Letters[at] in both directions.
func (s *search) extend(i int, p *Piece, at int) {
	last := s.furthest[p]
	agrees := func(j int) bool { // whether query[j] would be in the run
		return j >= 0 && j < len(s.query) && at+j-i >= 0 && at+j-i < len(p.Letters) && s.query[j] == p.Letters[at+j-i]
	}
	if last.Start <= i && i < last.End && (last.At-last.Start == at-i || !agrees(last.End) && !agrees(last.Start-1)) {
		return // it cannot reach outside the last run
	}
	forward := commonPrefix(s.query[i:], p.Letters[at:])
	if forward < s.seed {
		return
	}
	// Going back over what this piece has matched already is paid for by the
	// letters gained, which keeps the whole search linear.
	back, limit := 0, min(i, at, max(0, i-last.End)+s.length+4*forward)
	for back < limit && s.query[i-back-1] == p.Letters[at-back-1] {
		back++
	}
	counted := p.Ranges[sort.Search(len(p.Ranges), func(n int) bool { return p.Ranges[n].End > at })]
	if min(counted.End, at+forward)-max(counted.Start, at-back) < s.length {
		return
	}

	run := Run{Range{i - back, i + forward}, p, at - back}
	if last.Start <= run.Start && run.End <= last.End {
		return
	}
	s.runs = append(s.runs, run)
	if run.End >= last.End {
		if s.furthest == nil {
			s.furthest = make(map[*Piece]Run)
		}
		s.furthest[p] = run
	}
	if run.End > s.reach {
		s.reach, s.foundAt = run.End, max(s.foundAt, i)
	}
}

func commonPrefix(a, b []byte) int {
	n, most := 0, min(len(a), len(b))
	for ; n+8 <= most; n += 8 {
		if diff := word(a[n:]) ^ word(b[n:]); diff != 0 {
			return n + bits.TrailingZeros64(diff)/8
		}
	}
	for n < most && a[n] == b[n] {
		n++
	}
	return n
}

// disjoint trims the runs of each piece until none overlap. The longer keeps the overlap.
func disjoint(runs []Run) []Run {
	slices.SortFunc(runs, func(a, b Run) int {
		if a.Piece != b.Piece {
			return cmp.Compare(a.Piece.base, b.Piece.base)
		}
		return cmp.Or(a.Start-b.Start, b.End-a.End, a.At-b.At)
	})
	kept := runs[:0]
	for _, run := range runs {
		for len(kept) > 0 && run.Len() > 0 {
			top := &kept[len(kept)-1]
			if top.Piece != run.Piece || top.End <= run.Start {
				break
			}
			if run.End <= top.End || run.Len() <= top.Len() {
				run.At, run.Start = run.At+top.End-run.Start, top.End
			} else if top.End = run.Start; top.Len() <= 0 {
				kept = kept[:len(kept)-1]
			}
		}
		if run.Len() > 0 {
			kept = append(kept, run)
		}
	}
	return kept
}
