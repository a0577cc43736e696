package mandate

import (
	"fmt"
	"regexp"
	"strings"
	"unicode/utf8"

	"github.com/sovereignty-go/protocol/internal/printable"
)

const (
	// columns is the most that others' words may fill of a line, so that a
	// terminal never wraps them to where they could pass for ours.
	columns = 78
	gutter  = "  | "
)

// A text is written for a person. Every line is made safe for a terminal, and
// none is cut short.
type text struct {
	strings.Builder
	lines int
}

// own writes a line that holds no words but ours.
func (t *text) own(depth int, line string) {
	t.WriteString(strings.Repeat("  ", depth) + line + "\n")
	t.lines++
}

func (t *text) line(depth int, format string, args ...any) {
	t.labelled(depth, "", fmt.Sprintf(format, args...))
}

// labelled writes our label and then anyone's words. What does not fit goes on
// behind a gutter.
func (t *text) labelled(depth int, label, words string) {
	for rest := visible(words); ; label = gutter {
		end := fit(rest, columns-2*depth-len(label))
		t.own(depth, label+rest[:end])
		if rest = rest[end:]; rest == "" {
			return
		}
	}
}

var spaces = regexp.MustCompile(`  +`)

// visible escapes all that draws nothing, the blank Braille pattern too, and
// counts out runs of spaces. Others' words are always quoted, with their
// backslashes doubled, so they cannot imitate either.
func visible(words string) string {
	words = strings.ReplaceAll(printable.String(words), "\u2800", `\u2800`)
	return spaces.ReplaceAllStringFunc(words, func(run string) string { return fmt.Sprintf(`\{%d spaces}`, len(run)) })
}

// fit returns how many bytes of visible words go into so many columns. It
// splits no escape, and ends after a space or comma if one is near.
func fit(words string, room int) int {
	end, pause := 0, 0
	for end < len(words) {
		size, width := glyph(words[end:])
		if room -= width; room < 0 {
			if pause > 0 && end-pause < columns/4 {
				return pause
			}
			break
		}
		if end += size; words[end-1] == ' ' || words[end-1] == ',' {
			pause = end
		}
	}
	return end
}

// glyph measures the first character or escape. Any outside ASCII may be wide.
func glyph(words string) (size, width int) {
	switch _, size = utf8.DecodeRuneInString(words); {
	case size > 1:
		return size, 2
	case strings.HasPrefix(words, `\{`):
		size = max(size, strings.IndexByte(words[:min(len(words), 24)], '}')+1)
	case strings.HasPrefix(words, `\u`):
		size = min(len(words), len(`\u0000`))
	case strings.HasPrefix(words, `\\`):
		size = 2
	}
	return size, size
}
