package redact

import (
	"math"
	"regexp"
	"slices"
	"strings"
)

// triggers returns keywords that make the rule due on their line.
func (r *Rule) triggers() []keyword {
	keywords := make([]keyword, len(r.keywords))
	for i, text := range r.keywords {
		keywords[i] = keyword{text: text, look: func(s *scanner, _ int) int {
			if !slices.Contains(s.due, r) {
				s.due = append(s.due, r)
			}
			return 0
		}}
	}
	return keywords
}

// apply adds the rule's matches in the scanner's line.
func (r *Rule) apply(s *scanner) {
	line := s.line
	if byteAt(line, len(line)-1) == '\r' {
		line = line[:len(line)-1]
	}
	for _, match := range r.pattern.FindAllSubmatchIndex(line, -1) {
		start, end := r.secretIn(match)
		if start == end {
			continue
		}
		if _, markerEnd, ok := markerAround(line, start); ok && end <= markerEnd {
			continue
		}
		secret, whole := line[start:end], line[match[0]:match[1]]
		allowed := slices.ContainsFunc(r.allowlists, func(list allowlist) bool { return list.allows(secret, whole) })
		if !allowed && (r.entropy == 0 || entropy(secret) > r.entropy) {
			s.add(start, end, &r.label)
		}
	}
}

// secretIn picks the secret out of a match as gitleaks does: the named group,
// or else the first group that is not empty, or else the whole match.
func (r *Rule) secretIn(match []int) (start, end int) {
	if r.group > 0 {
		return match[2*r.group], match[2*r.group+1]
	}
	for i := 2; i < len(match); i += 2 {
		if match[i] < match[i+1] {
			return match[i], match[i+1]
		}
	}
	return match[0], match[1]
}

func (list allowlist) allows(secret, whole []byte) bool {
	target := secret
	if list.onMatch {
		target = whole
	}
	matched := slices.ContainsFunc(list.patterns, func(p *regexp.Regexp) bool { return p.Match(target) })
	folded := string(appendLower(nil, secret))
	stopped := slices.ContainsFunc(list.stopwords, func(word string) bool { return strings.Contains(folded, word) })
	if list.needsBoth {
		return matched && stopped
	}
	return matched || stopped
}

// entropy returns the Shannon entropy of text, in bits a byte.
func entropy(text []byte) float64 {
	var counts [256]int
	for _, b := range text {
		counts[b]++
	}
	bits := 0.0
	for _, count := range counts {
		if count > 0 {
			share := float64(count) / float64(len(text))
			bits -= share * math.Log2(share)
		}
	}
	return bits
}
