// Package classifier learns from a switchboard's log which target an intent goes
// to. It advises, and never routes.
//
// Start with [NewShadow], for [dispatch.Options]. [Evaluate] says how well it
// does, and [Assist] asks it on a caller's behalf.
package classifier

import (
	"cmp"
	"math"
	"slices"
	"strings"
	"unicode"

	"github.com/sovereignty-go/protocol/dispatch"
)

const (
	// Name is the model's name in the audit log.
	Name = "naive-bayes"
	// Memory is how many of the newest examples a model knows.
	Memory = 10_000

	maxWords  = 32  // of one intent
	smoothing = 0.1 // the count of a word that a target has never had
)

// Model is multinomial naive Bayes over the distinct words of an intent. The zero
// Model knows nothing. It is not safe for concurrent use.
type Model struct {
	words    map[string]map[*class]int
	classes  []*class
	examples []example // oldest first
}

type class struct {
	target          string
	index           int // in Model.classes
	examples, words int
}

type example struct {
	words []string
	class *class
}

// words splits an intent. Each Han or kana character is a word, since those
// scripts have no spaces.
func words(intent string) []string {
	var spaced strings.Builder
	for _, r := range strings.ToLower(intent) {
		switch {
		case r > unicode.MaxLatin1 && unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana):
			spaced.WriteString(" " + string(r) + " ")
		case unicode.IsLetter(r) || unicode.IsDigit(r) || unicode.IsMark(r):
			spaced.WriteRune(r)
		default:
			spaced.WriteByte(' ')
		}
	}
	all := strings.Fields(spaced.String())
	all = slices.Clone(all[:min(len(all), maxWords)])
	slices.Sort(all)
	return slices.Compact(all)
}

// Learn adds an example, and forgets the oldest beyond [Memory].
func (m *Model) Learn(intent, target string) {
	if m.words == nil {
		m.words = make(map[string]map[*class]int)
	}
	at := slices.IndexFunc(m.classes, func(c *class) bool { return c.target == target })
	if at < 0 {
		at = len(m.classes)
		m.classes = append(m.classes, &class{target: target, index: at})
	}
	e := example{words(intent), m.classes[at]}
	m.count(e, 1)
	if m.examples = append(m.examples, e); len(m.examples) > Memory {
		m.count(m.examples[0], -1)
		m.examples = m.examples[1:]
	}
}

func (m *Model) count(e example, by int) {
	e.class.examples += by
	e.class.words += by * len(e.words)
	for _, word := range e.words {
		counts := m.words[word]
		if counts == nil {
			counts = make(map[*class]int)
			m.words[word] = counts
		}
		if counts[e.class] += by; counts[e.class] == 0 {
			delete(counts, e.class)
		}
		if len(counts) == 0 {
			delete(m.words, word)
		}
	}
}

// Rank returns the targets for an intent, likeliest first. It returns none if it
// knows none of the words. The confidences add up to 1.
func (m *Model) Rank(intent string) []dispatch.Prediction {
	scores, known := make([]float64, len(m.classes)), 0.0
	for _, word := range words(intent) {
		if counts := m.words[word]; counts != nil {
			known++
			for c, count := range counts {
				scores[c.index] += math.Log1p(float64(count) / smoothing)
			}
		}
	}
	if known == 0 {
		return nil
	}
	for i, c := range m.classes {
		scores[i] += math.Log(float64(c.examples)) - known*math.Log(float64(c.words)+smoothing*float64(len(m.words)))
	}
	best, sum, ranked := slices.Max(scores), 0.0, make([]dispatch.Prediction, 0, len(scores))
	for i, c := range m.classes {
		if c.examples > 0 {
			odds := math.Exp(scores[i] - best)
			sum, ranked = sum+odds, append(ranked, dispatch.Prediction{Target: c.target, Confidence: odds, Model: Name})
		}
	}
	slices.SortFunc(ranked, func(a, b dispatch.Prediction) int {
		return cmp.Or(cmp.Compare(b.Confidence, a.Confidence), cmp.Compare(a.Target, b.Target))
	})
	for i := range ranked {
		ranked[i].Confidence = math.Round(ranked[i].Confidence/sum*1e4) / 1e4
	}
	return ranked
}
