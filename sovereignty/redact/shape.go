package redact

import "bytes"

var (
	vowel     = setOf("aeiouyAEIOUY")
	wordByte  = setOf(letters + "_-. ")
	linkByte  = setOf(letters + "_-.:/")
	proseByte = setOf(letters + "_-. ,:;'/()%!?\\")
)

// oddities counts the places where text does what words and identifiers seldom
// do: it changes between letter and digit, has a capital after a letter in
// mixed-case text, or has a third consonant in a row. Random letters and digits
// score about 0.7 a byte, and names about 0.2.
func oddities(text []byte) int {
	count, consonants, mixedCase := 0, 0, lower.any(text)
	var last byte
	for _, b := range text {
		if consonants++; !letter[b] || vowel[b] {
			consonants = 0
		}
		if digit[b] && letter[last] || letter[b] && digit[last] || mixedCase && upper[b] && letter[last] || consonants >= 3 {
			count++
		}
		last = b
	}
	return count
}

// readsAsWords reports whether text is several words, as in a long identifier
// or a placeholder, and not random.
func readsAsWords(text []byte) bool {
	const longestWord = 16
	word := 0
	for i, b := range text {
		if word++; !alnum[b] || upper[b] && lower.at(text, i-1) {
			word = 0
		}
		if word > longestWord {
			return false
		}
	}
	return oddities(text)*10 < len(text)*3
}

// looksRandom reports whether text could be a generated key in mixed case.
// Digests, commit ids and UUIDs are in one case, so they never are.
func looksRandom(text []byte) bool {
	const minLength = 16
	return len(text) >= minLength && token68.all(text) && upper.any(text) && lower.any(text) && oddities(text)*5 >= len(text)*2
}

// A shape is how much a value looks like a secret, regardless of its name.
type shape int

const (
	shapeNothing shape = iota // empty, a keyword or a placeholder
	shapeWords                // letters that read as words
	shapeNumber
	shapeOpaque // with digits or symbols
	shapeRandom
)

var keywordValues = listOf("true false null nil none undefined nan yes no on off empty redacted hidden masked required optional")

const (
	// maxJudged is how much of a value decides its shape.
	maxJudged = 96
	// Below this length, letters in odd order may be an abbreviation.
	minScrambled = 8
)

var (
	hiddenByte      = setOf("*xX.#-_?")
	placeholderByte = setOf(letters + "_-. ${}<>%()[]|'\"/:")
	numberByte      = setOf(digits + ".-")
)

func shapeOf(value []byte) shape {
	switch value = upTo(value, maxJudged); {
	case hiddenByte.all(value), keywordValues.has(value), isPlaceholder(value):
		return shapeNothing
	case looksRandom(value):
		return shapeRandom
	case numberByte.all(value):
		return shapeNumber
	case len(value) >= minScrambled && base64URL.all(value) && lower.any(value) && oddities(value)*2 >= len(value):
		return shapeOpaque
	case wordByte.all(value), linkByte.all(value) && readsAsWords(value), proseByte.all(value) && bytes.IndexByte(value, ' ') > 0:
		return shapeWords
	}
	return shapeOpaque
}

var (
	settingWords = listOf("read write inherit include omit same-origin")
	markByte     = setOf(letters + digits + "_<|/>")
	objectByte   = setOf(letters + digits + "_-./")
)

// isHarmless recognises what stands under a secret's name and is none: a
// permission, and under the vaguer names a tokenizer's <|mark|> or an object's
// key, such as reports/2024.csv.
func isHarmless(g grade, value []byte) bool {
	if len(value) == 0 || len(value) > maxJudged || g == certain {
		return settingWords.has(value)
	}
	mark := value[0] == '<' && value[len(value)-1] == '>' && markByte.all(value)
	file := bytes.IndexByte(value, '/') > 0 && objectByte.all(value) && hasExtension(value)
	return settingWords.has(value) || (mark || file) && readsAsWords(value)
}

// isPlaceholder recognises $NAME, ${NAME}, $(command), {{ name }}, <name>,
// %NAME% and format verbs.
func isPlaceholder(value []byte) bool {
	if !oneOf(value[0], "${<%") {
		return false
	}
	if name := bytes.Trim(value, "${}%"); len(name) > 0 && upper[name[0]] && identifier.all(name) && !lower.any(name) {
		return true
	}
	if value[0] == '$' && letter.at(value, 1) && !identifier.all(value[1:]) {
		return false
	}
	return placeholderByte.all(value) && !bytes.Contains(value, []byte(":-")) && (len(value) <= 3 || oddities(value)*10 < len(value)*4)
}

var (
	referenceByte = setOf(letters + digits + "_.$")
	sumByte       = setOf(letters + digits + "_.+|()[]")
)

// isExpression reports whether an unquoted value is a call, an index, a
// literal of some type or a sum, such as next(), *p, env["KEY"] or a+b.
func isExpression(value []byte) bool {
	operand := bytes.TrimLeft(value, "&*!-+<{([.]@:")
	end := referenceByte.skip(operand, 0)
	rest := operand[end:]
	switch {
	case len(operand) == 0:
		return true
	case digit[operand[0]]:
		return hasPrefix(operand, "0x") && len(operand) <= len("0x")+16
	case len(rest) == 0:
		return len(operand) < len(value) && (shapeOf(operand) <= shapeWords || isSizedType(operand)) || bytes.IndexByte(operand, '.') > 0 && (readsAsWords(operand) || lower[operand[0]] && namesSecret(operand))
	}
	operator := oneOf(rest[0], "([{<") || oneOf(rest[0], "+|") && sumByte.all(rest) || hasPrefix(rest, "->") || hasPrefix(rest, "::") || hasPrefix(rest, "?.") || hasPrefix(rest, "!(")
	return operator && end > 0 && oddities(value)*3 <= len(value)
}
