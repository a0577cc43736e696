package overlap

import (
	"encoding/binary"
	"hash/maphash"
	"iter"
	"math/bits"
	"slices"
)

// MaxValue is how many letters of a value count. A longer one matches by its start.
const MaxValue = 256

const (
	prefixLength = 8
	hintLength   = 4
	longBit      = 31 // in a mask of lengths: see Values.long
)

// Values finds whole values of any length. It keeps their hashes, not their letters.
// The zero Values is empty.
type Values struct {
	prefixes table           // the first letters of a value, to a mask of the lengths that start so
	hints    *[1 << 16]bool  // every four letters of a prefix, hashed: see nextPrefix
	long     []int           // the lengths that are too great for a bit of their own
	short    *[1 << 16]uint8 // for values shorter than a prefix: two letters, to a mask of lengths
	whole    table           // a value's hash, to its number
	checks   []uint32        // by number: the rest of that hash
}

func prefixTag(text []byte) tag {
	hi, lo := bits.Mul64(word(text)^hashKeys[1], hashKeys[0])
	return tagOf(hi ^ lo)
}

// Add indexes a value that is not empty. Values are numbered from 0, and a
// value that was added before keeps its number.
func (x *Values) Add(value []byte) (number int) {
	value = value[:min(len(value), MaxValue)]
	hash := maphash.Bytes(hashSeed, value)
	if number, ok := x.lookUp(hash); ok {
		return number
	}
	x.whole.add(tagOf(hash), uint32(len(x.checks)), unlimited)
	x.checks = append(x.checks, uint32(hash))
	if len(value) < prefixLength {
		x.addShort(value)
	} else {
		x.addPrefix(value)
	}
	return len(x.checks) - 1
}

func (x *Values) addPrefix(value []byte) {
	if x.hints == nil {
		x.hints = new([1 << 16]bool)
	}
	for i := range hintLength {
		x.hints[hint(value[i:])] = true
	}
	bit := min(len(value)-prefixLength, longBit)
	if at, found := slices.BinarySearch(x.long, len(value)); bit == longBit && !found {
		x.long = slices.Insert(x.long, at, len(value))
	}
	for mask := range x.prefixes.all(prefixTag(value)) {
		*mask |= 1 << bit
		return
	}
	x.prefixes.add(prefixTag(value), 1<<bit, unlimited)
}

func (x *Values) addShort(value []byte) {
	if x.short == nil {
		x.short = new([1 << 16]uint8)
	}
	for second := range 256 {
		if len(value) == 1 || value[1] == byte(second) {
			x.short[int(value[0])<<8|second] |= 1 << len(value)
		}
	}
}

func (x *Values) lookUp(hash uint64) (number int, ok bool) {
	for number := range x.whole.all(tagOf(hash)) {
		if x.checks[*number] == uint32(hash) {
			return int(*number), true
		}
	}
	return 0, false
}

// Find yields the place and number of every value in the query.
func (x *Values) Find(query []byte) iter.Seq2[Range, int] {
	return func(yield func(Range, int) bool) {
		more := true
		try := func(start, length int) {
			if !more || start+length > len(query) {
				return
			}
			if hash := maphash.Bytes(hashSeed, query[start:start+length]); x.whole.mayHave(tagOf(hash)) {
				if number, ok := x.lookUp(hash); ok {
					more = yield(Range{start, start + length}, number)
				}
			}
		}
		for i := x.nextPrefix(query, 0); i >= 0 && more; i = x.nextPrefix(query, i+1) {
			for lengths := range x.prefixes.all(prefixTag(query[i:])) {
				for mask := *lengths &^ (1 << longBit); mask != 0; mask &= mask - 1 {
					try(i, prefixLength+bits.TrailingZeros32(mask))
				}
				if *lengths>>longBit != 0 {
					for _, length := range x.long {
						try(i, length)
					}
				}
			}
		}
		if short := x.short; short != nil {
			for i, first := range query {
				for mask := short[int(first)<<8|int(query[min(i+1, len(query)-1)])]; mask != 0; mask &= mask - 1 {
					try(i, bits.TrailingZeros8(mask))
				}
			}
		}
	}
}

func hint(text []byte) uint16 { return uint16(binary.LittleEndian.Uint32(text) * 0x9e3779b1 >> 16) }

// nextPrefix returns the first position from i that may start a value, or -1.
// While there are few values, one hint rules out four positions.
func (x *Values) nextPrefix(query []byte, i int) int {
	for hints := x.hints; hints != nil && i+prefixLength <= len(query); i += hintLength {
		if !hints[hint(query[i+hintLength-1:])] {
			continue
		}
		for j := i; j < i+hintLength && j+prefixLength <= len(query); j++ {
			if x.prefixes.mayHave(prefixTag(query[j:])) {
				return j
			}
		}
	}
	return -1
}
