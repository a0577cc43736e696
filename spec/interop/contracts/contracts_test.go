package contracts

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sovereignty-go/protocol/internal/vectors"
	"github.com/sovereignty-go/protocol/schemas"
	sov "github.com/sovereignty-go/protocol/sovereignty"
	"github.com/sovereignty-go/protocol/spec/interop/peers"
)

type question struct {
	Schema    json.RawMessage `json:"schema"`
	Documents []string        `json:"documents"`
}

func TestValidatorsAgreeOnStructure(t *testing.T) {
	node, python := peers.Node(t), peers.Python(t)
	for _, name := range schemas.Names() {
		source, err := schemas.Source(name)
		require.NoError(t, err)
		q, names, want := question{source, []string{"7"}}, []string{"a number"}, []bool{false}
		for _, v := range vectors.Contracts(t) {
			if v.Schema == name && (v.Level == "structural" || v.OK) {
				q.Documents, names, want = append(q.Documents, string(v.Input())), append(names, v.Name), append(want, v.OK)
			}
		}
		for peer, got := range map[string][]bool{
			"Ajv":        peers.Ask[[]bool](t, q, node, "ajv.js"),
			"jsonschema": peers.Ask[[]bool](t, q, python, "check_schema.py"),
		} {
			require.Len(t, got, len(want))
			for i := range want {
				assert.Equal(t, want[i], got[i], "%s on %s: %s", peer, name, names[i])
			}
		}
	}
}

func TestTypeScriptTypes(t *testing.T) {
	peers.Node(t)
	folder := t.TempDir()
	peers.Run(t, nil, peers.Command(t, "cmd/sovereignty"), "schema", "--out", filepath.Join(folder, "schemas"))
	peers.Run(t, nil, "node_modules/.bin/json2ts", "--input", filepath.Join(folder, "schemas"), "--output", folder)

	var program strings.Builder
	for i, name := range schemas.Names() {
		source, _ := schemas.Source(name)
		schema, _ := schemas.Read(source, schemas.Limits{})
		title := strings.NewReplacer(" ", "", "-", "").Replace(strings.Title(schema.Get("title").Str())) //nolint:staticcheck // titles are ASCII
		fmt.Fprintf(&program, "import type { %s as T%d } from './%s.schema';\n", title, i, name)
		fmt.Fprintf(&program, "// @ts-expect-error the type is not any\nexport const bad%[1]d: T%[1]d = 7;\n", i)
		for j, v := range vectors.Contracts(t) {
			if v.Schema == name && v.OK && v.Level == "structural" {
				fmt.Fprintf(&program, "export const good%d: T%d = %s;\n", j, i, v.Input())
			}
		}
	}
	require.NoError(t, os.WriteFile(filepath.Join(folder, "use.ts"), []byte(program.String()), 0o600))
	peers.Run(t, nil, "node_modules/.bin/tsc", "--noEmit", "--strict", filepath.Join(folder, "use.ts"))
}

type document struct {
	Schema schemas.Name `json:"schema"`
	Text   string       `json:"text"`
}

// emitted returns every valid vector, as our Go types write it.
func emitted(t *testing.T) (list []document) {
	for _, v := range vectors.Contracts(t) {
		if decode, ok := vectors.Decoders[v.Schema]; ok && v.OK {
			value, err := decode(v.Input())
			require.NoError(t, err)
			text, err := value.MarshalJSON()
			require.NoError(t, err)
			list = append(list, document{v.Schema, string(text)})
		}
	}
	return list
}

func TestReferenceAcceptsWhatWeEmit(t *testing.T) {
	// The reference has no reader for reports and broker decisions.
	assert.Len(t, peers.Ask[[]string](t, emitted(t), peers.Python(t), "reference.py", "read"), 9)
}

func TestWeAcceptWhatTheReferenceEmits(t *testing.T) {
	documents := peers.Ask[[]document](t, nil, peers.Python(t), "reference.py", "emit")
	require.NotEmpty(t, documents)
	for _, d := range documents {
		assert.NoError(t, sov.Validator{}.Check(d.Schema, []byte(d.Text)).Err(), d.Text)
	}
}

// The published schemas are not in the reference's package, nor in this project.
func TestPublishedSchemasAcceptWhatWeEmit(t *testing.T) {
	folder := os.Getenv("SOVEREIGNTY_PUBLISHED")
	if folder == "" {
		t.Skip("set SOVEREIGNTY_PUBLISHED to a folder that holds the schemas/ of Sovereignty 0.1")
	}
	texts := map[schemas.Name][]string{}
	for _, d := range emitted(t) {
		texts[d.Schema] = append(texts[d.Schema], d.Text)
	}
	for name, documents := range texts {
		if source, err := os.ReadFile(filepath.Join(folder, "schemas", name.File())); err == nil {
			assert.NotContains(t, peers.Ask[[]bool](t, question{source, documents}, peers.Python(t), "check_schema.py"), false, name)
			delete(texts, name)
		}
	}
	assert.Len(t, texts, len(vectors.Decoders)-11, "all eleven published schemas were found")
}
