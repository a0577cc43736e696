package dispatch

import (
	"errors"
	"strings"
)

const blanks = " \t\r\n"

// splitWords knows a POSIX shell's quotes and backslash, and nothing else of it.
func splitWords(line string) ([]string, error) {
	var (
		words   []string
		word    strings.Builder
		quote   rune
		escaped bool
		started bool
	)
	for _, r := range line + " " {
		switch {
		case escaped:
			if quote == '"' && r != '"' && r != '\\' {
				word.WriteByte('\\')
			}
			word.WriteRune(r)
			escaped = false
		case r == '\\' && quote != '\'':
			escaped, started = true, true
		case quote != 0 && r == quote:
			quote = 0
		case quote == 0 && (r == '"' || r == '\''):
			quote, started = r, true
		case quote != 0 || !strings.ContainsRune(blanks, r):
			word.WriteRune(r)
			started = true
		case started:
			words, started = append(words, word.String()), false
			word.Reset()
		}
	}
	if started {
		return nil, errors.New("ends inside quotes, or after a backslash")
	}
	return words, nil
}

func joinWords(words []string) string {
	quoted := make([]string, len(words))
	for i, word := range words {
		if quoted[i] = word; word == "" || strings.ContainsAny(word, blanks+`"'\`) {
			quoted[i] = "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
		}
	}
	return strings.Join(quoted, " ")
}
