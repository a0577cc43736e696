package lane

import (
	"slices"
	"unicode/utf8"

	"github.com/sovereignty-go/protocol/internal/strictjson"
	"github.com/sovereignty-go/protocol/sovereignty"
	"github.com/sovereignty-go/protocol/sovereignty/boundary"
)

const quoteMarker = "[quote removed]"

// cutQuotes puts a marker in place of each quote of the input. It searches the
// whole packet, so that a quote spread over the items of a list is found.
func cutQuotes(packet sovereignty.Packet, index *boundary.Index, event *check) (sovereignty.Packet, error) {
	document, err := packet.MarshalJSON()
	if err != nil {
		return packet, err
	}
	doc, err := strictjson.Parse(document, strictjson.Limits{})
	if err != nil {
		return packet, err
	}
	quoted := make([]bool, len(document))
	for _, match := range index.Find(document) {
		event.count("quote", 1)
		for i := match.Start; i < match.End; i++ {
			quoted[i] = true
		}
	}
	var out []byte
	copied := 0
	for value := range doc.Walk() {
		start, end := value.Offset(), value.Offset()+len(value.Raw())
		if kind := value.Kind(); kind != strictjson.String && kind != strictjson.Number || !slices.Contains(quoted[start:end], true) || !isContent(value.Path()) {
			continue
		}
		text, marks := value.Raw(), quoted[start:end]
		if value.Kind() == strictjson.String {
			text, marks = text[1:len(text)-1], marks[1:len(marks)-1]
		}
		out = append(append(out, document[copied:start]...), '"')
		out = append(appendUnquoted(out, text, marks), '"')
		copied = end
	}
	return sovereignty.Parse[sovereignty.Packet](append(out, document[copied:]...))
}

// isContent is false for the values that a policy or a reviewer goes by.
func isContent(path []string) bool {
	switch path[0] {
	case "local_output":
		return true
	case "model_metadata":
		return path[1] != "model"
	case "side_effects":
		return slices.Contains([]string{"intent", "target", "payload"}, path[2])
	}
	return false
}

// appendUnquoted copies the inside of a JSON string, with one marker for each
// run of marked bytes. An escape or a character goes whole or not at all.
func appendUnquoted(out, text []byte, marks []bool) []byte {
	cutting := false
	for i := 0; i < len(text); {
		r, size := utf8.DecodeRune(text[i:])
		if r == '\\' {
			if size = len(`\n`); text[i+1] == 'u' {
				size = len(`\u0000`)
			}
		}
		cut := slices.Contains(marks[i:i+size], true)
		if !cut {
			out = append(out, text[i:i+size]...)
		} else if !cutting {
			out = append(out, quoteMarker...)
		}
		cutting, i = cut, i+size
	}
	return out
}
