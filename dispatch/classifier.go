package dispatch

import (
	"slices"
	"strings"
	"unicode"
)

// A Classifier guesses a target from an intent. The guess is logged, and never routes.
type Classifier interface {
	Predict(intent string, fleet *Fleet) Prediction
}

// Prediction is a classifier's guess. The zero Prediction is no guess.
type Prediction struct {
	Target     string  `json:"target"`
	Confidence float64 `json:"confidence"`
	Model      string  `json:"model"`
}

// SkillWords is the default [Classifier]. It picks the card whose skills are named most often in the intent.
type SkillWords struct{}

// Predict implements [Classifier].
func (SkillWords) Predict(intent string, fleet *Fleet) Prediction {
	words := strings.FieldsFunc(strings.ToLower(intent), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) && r != '-' })
	slices.Sort(words)
	var (
		votes = make(map[*Card]int)
		best  *Card
		total int
	)
	for _, word := range slices.Compact(words) {
		for _, card := range fleet.skilled[word] {
			total++
			if votes[card]++; votes[card] > votes[best] {
				best = card
			}
		}
	}
	if best == nil {
		return Prediction{}
	}
	return Prediction{best.Name, float64(votes[best]) / float64(total), "skill-words"}
}
