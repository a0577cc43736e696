package letters

import (
	"bytes"
	"encoding/json"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/unicode/norm"
)

func of(text string) string { return string(Append(nil, []byte(text))) }

func TestFormsThatReadTheSame(t *testing.T) {
	for _, text := range []string{"Zoë's café, Straße 12", "Привет, йод", "机密文件ガ", "비밀 문서를", "ΟΔΟΣ ﬁn ＡＢ", "गोपनीय"} {
		for _, form := range []string{norm.NFD.String(text), norm.NFKC.String(text), strings.ToUpper(text), strings.ToLower(text), "\x1b[1;31m" + text + "\x1b[0m"} {
			assert.Equal(t, of(text), of(form), form)
		}
	}
	assert.Equal(t, "zoescafe12", of("Zoë's\r\n\tCAFÉ 12"))
	assert.Len(t, of("机密 비밀 да"), 14)
	assert.Equal(t, of("𠀀я"), of(`\\ud840\\udc00\u005cu044f`))
}

func TestLineNumbers(t *testing.T) {
	var view View
	for _, prefix := range []string{"    12\t", "12→", "12|", "0012 | ", "12: ", "L12: ", "+12 ", "src/a-b.go:12:", "a.go-12-", `12\t`, `12\u2192`} {
		text := []byte(prefix + "one\n" + prefix + "2\ttwo")
		view.Read(text, false)
		assert.True(t, view.Numbered, prefix)
		view.Read(text, true)
		assert.Equal(t, "one2two", string(view.Letters), prefix)
	}
}

func FuzzEscapingChangesNothing(f *testing.F) {
	for _, seed := range []string{"a\nb\t\"c\"", `C:\new\u0041 <é> \`, "1\tя\n2: 𠀀", "\\\n\\ud840"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		var view View
		view.Read([]byte(text), len(text)%2 == 0)
		before := bytes.Clone(view.Letters)
		for i := range view.Letters {
			start, end := view.Span(i, i+1)
			require.Contains(t, of(text[start:end]), string(view.Letters[i:i+1]))
			view.Joined(i)
		}
		require.Equal(t, before, view.Letters)
		if utf8.ValidString(text) {
			once, _ := json.Marshal(text)
			twice, _ := json.Marshal(string(once))
			require.Equal(t, of(text), of(string(twice)))
		}
	})
}
