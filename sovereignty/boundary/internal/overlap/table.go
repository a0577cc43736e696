// Package overlap finds what one string of letters shares with many others, in
// time linear in both: long runs, with [Runs], and whole values, with [Values].
package overlap

import (
	"hash/maphash"
	"iter"
	"math/rand/v2"
)

// The hashes are keyed, so that no input can be built to collide.
var (
	hashSeed = maphash.MakeSeed()
	hashKeys = [4]uint64{rand.Uint64() | 1, rand.Uint64(), rand.Uint64(), rand.Uint64()}
)

// A tag is 32 bits of a hash. It is never zero, which marks an empty slot.
type tag uint32

func tagOf(hash uint64) tag { return tag(hash>>32) | 1 }

// A table is a hash multimap from tags to 32-bit values, at 8 bytes a slot. A
// Bloom filter a quarter of its size answers most misses from the cache.
type table struct {
	slots  []slot
	filter []uint64
	used   int
	warmed uint64 // only so that the compiler keeps the loads in warm
}

type slot struct {
	tag   tag
	value uint32
}

func (k tag) scale(n int) int { return int(uint64(k) * uint64(n) >> 32) }

func (k tag) bits() uint64 { return filterBits[k>>1%tag(len(filterBits))] }

// filterBits holds patterns of three bits, which are quicker to fetch than to work out.
var filterBits = func() (patterns [1024]uint64) {
	for i := range patterns {
		patterns[i] = 1<<(i%21) | 1<<(21+i/21%21) | 1<<(42+(i*5+i/441)%22)
	}
	return patterns
}()

// mayHave needs a table that is not empty.
func (t *table) mayHave(k tag) bool { return t.filter[k.scale(len(t.filter))]&k.bits() == k.bits() }

// A batch is as many tags as sift takes.
type batch [64]tag

// sift is mayHave for a batch, as a bit for each tag. It fetches all the words
// before it tests any, so that a large filter's cache misses overlap.
func (t *table) sift(tags []tag) (likely uint64) {
	var words [len(batch{})]uint64
	filter := t.filter
	for n, k := range tags {
		words[n%len(words)] = filter[k.scale(len(filter))]
	}
	for n, k := range tags {
		if k.bits()&^words[n%len(words)] == 0 {
			likely |= 1 << (n % len(words))
		}
	}
	return likely
}

// warm fetches the places where these tags go, so that adding them one by one
// does not wait on memory one by one.
func (t *table) warm(tags []tag) {
	t.reserve(len(tags))
	var sum uint64
	for _, k := range tags {
		sum += uint64(t.slots[k.scale(len(t.slots))].tag) + t.filter[k.scale(len(t.filter))]
	}
	t.warmed = sum
}

// all yields the values stored under a tag.
func (t *table) all(k tag) iter.Seq[*uint32] {
	return func(yield func(*uint32) bool) {
		for i := k.scale(len(t.slots)); t.used > 0 && t.slots[i].tag != 0; i = t.after(i) {
			if t.slots[i].tag == k && !yield(&t.slots[i].value) {
				return
			}
		}
	}
}

func (t *table) after(i int) int {
	if i++; i == len(t.slots) {
		return 0
	}
	return i
}

// add stores a value, unless the tag has that many already.
func (t *table) add(k tag, value uint32, most int) bool {
	t.reserve(1)
	i := k.scale(len(t.slots))
	for ; t.slots[i].tag != 0; i = t.after(i) {
		if t.slots[i].tag == k {
			if most--; most == 0 {
				return false
			}
		}
	}
	t.slots[i] = slot{k, value}
	t.filter[k.scale(len(t.filter))] |= k.bits()
	t.used++
	return true
}

const unlimited = -1

// reserve keeps the table at most three quarters full.
func (t *table) reserve(more int) {
	if (t.used+more)*4 > len(t.slots)*3 {
		t.grow(max(64, (t.used+more)*3/2, len(t.slots)*3/2))
	}
}

func (t *table) grow(size int) {
	old := t.slots
	*t = table{slots: make([]slot, size), filter: make([]uint64, max(size/4, 2048))}
	for _, s := range old {
		if s.tag != 0 {
			t.add(s.tag, s.value, unlimited)
		}
	}
}
