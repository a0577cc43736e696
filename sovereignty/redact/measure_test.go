package redact

import (
	"flag"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sovereignty-go/protocol/internal/fakesecret"
)

var (
	corpus = flag.String("corpus", "", "folder of ordinary text in which to count false alarms")
	suffix = flag.String("suffix", ".go", "how the corpus's file names end")
	show   = flag.Bool("show", false, "print each alarm or miss")
)

var scopeNames = [...]string{Everything: "Everything", Credentials: "Credentials", KnownFormats: "KnownFormats"}

func (set *byteSet) members() string {
	var members []byte
	for b, in := range set {
		if in {
			members = append(members, byte(b))
		}
	}
	return string(members)
}

// generate returns a key of the least length, which is the hardest to tell from words.
func (f *format) generate(source *rand.Rand) string {
	prefixes := strings.Fields(f.prefixes)
	alphabet := f.alphabet.members()
	body := fakesecret.Random(source, alphabet, f.length-1) + fakesecret.Random(source, strings.ReplaceAll(alphabet, ".", ""), 1)
	return prefixes[source.IntN(len(prefixes))] + body
}

// A tally counts the secrets that are masked from their first byte to their last.
type tally struct{ found, total int }

func (n *tally) try(t *testing.T, r *Redactor, before, secret, after string) {
	n.total++
	for _, f := range r.Find([]byte(before + secret + after)) {
		if f.Start <= len(before) && f.End >= len(before)+len(secret) {
			n.found++
			return
		}
	}
	if *show {
		t.Logf("missed: %q", before+secret+after)
	}
}

func (n *tally) check(t *testing.T, what string) {
	recall := float64(n.found) / float64(n.total)
	t.Logf("%s: %d of %d, %.2f%%", what, n.found, n.total, 100*recall)
	assert.GreaterOrEqual(t, recall, 0.99, what)
}

func TestRecallOfProviderFormats(t *testing.T) {
	require.GreaterOrEqual(t, len(formats), 100)
	surroundings := []string{
		"§", "retrying with § after 3 s", "The value was §.", `client = Client("§")`, `{"msg":"start\n§\nend"}`,
		"GET /cb?x=1&v=§&y=2 HTTP/1.1", "q=use%20§%20now", "\x1b[31m§\x1b[0m", "| `§` | prod |", "- §\r\n", "<td>§</td>", "密钥是§。",
	}
	source, r := rand.New(rand.NewPCG(1, 1)), New(Options{Scope: KnownFormats})
	var all tally
	for _, f := range formats {
		for prefix := range strings.FieldsSeq(f.prefixes) {
			assert.True(t, alnum[prefix[0]], "%s is an infix", prefix)
		}
		before := all
		for range 10 {
			for _, text := range surroundings {
				head, tail, _ := strings.Cut(text, "§")
				all.try(t, r, head, f.generate(source), tail)
			}
		}
		assert.Greater(t, all.found-before.found, (all.total-before.total)*9/10, f.rule)
	}
	all.check(t, fmt.Sprint(len(formats), " formats"))
}

func TestRecallOfNamedSecrets(t *testing.T) {
	surroundings := []string{
		"export DB_PASSWORD=§\n", "SERVICE_TOKEN='§'", "  client_secret: §\n", `{"accessToken": "§", "n": 1}`, `apiKey := "§"`,
		"aws_secret_access_key = §", "level=info password=§ user=dana", "run --api-key § --verbose", "run --token=§", "X-Api-Key: §\r\n",
		"Authorization: Token §", "postgres://app:§@db.example.com/main", "Server=x;Pwd=§;Encrypt=true", "<password>§</password>",
		`{"body":"{\"password\":\"§\"}"}`, "secret: |\n  §\n", "- name: API_TOKEN\n  value: §\n", `connect(user="dana", passwd="§")`,
		"curl -u dana:§ https://example.com", "machine example.com login dana password §", "ENV NPM_TOKEN §", "'password' => '§',",
		"spring.datasource.password=§", "https://example.com/cb?access_token=§&state=1", "Set-Cookie: sid=§; Secure",
		"[(b'x-api-key', b'§')]", "- --api-key\n- §\n", "{\n\"password\":\n\"§\"}", "<password>\n  §\n</password>", "- value: §\n  name: DB_PASSWORD\n",
		"redis-cli -a § ping", `["curl", "-su", "dana:§"]`, "aws configure set aws_secret_access_key §", "proxy_set_header X-Api-Key §;", "password: &pw §",
		"VAULT_SECRET_ID=§", "api_key=SecretStr('§')", "IDENTIFIED BY '§';", "jdbc:oracle:thin:scott/§@db.example.com", "Incorrect API key provided: §",
	}
	alphabets := []string{fakesecret.Alnum, digits + "abcdef", fakesecret.Alnum + "-_", fakesecret.Alnum + "!#$%*+^"}
	for _, scope := range []Scope{Everything, Credentials} {
		source, r := rand.New(rand.NewPCG(2, 2)), New(Options{Scope: scope})
		var all tally
		for _, text := range surroundings {
			head, tail, _ := strings.Cut(text, "§")
			for i := range 400 {
				all.try(t, r, head, fakesecret.Random(source, alphabets[i%len(alphabets)], 8+source.IntN(33)), tail)
			}
		}
		all.check(t, scopeNames[scope])
	}
}

// TestFalseAlarms counts every credential finding in a corpus as a false alarm,
// and the lines of one private key as one.
func TestFalseAlarms(t *testing.T) {
	if *corpus == "" {
		t.Skip("give a folder with -corpus")
	}
	var size, files int
	var alarms [len(scopeNames)]int
	others := map[Kind]int{}
	require.NoError(t, filepath.WalkDir(*corpus, func(path string, entry fs.DirEntry, err error) error {
		name := filepath.Base(path)
		switch {
		case err != nil:
			return err
		case entry.IsDir() && (name == "testdata" || name == "test" || name == "tests"):
			return fs.SkipDir
		case !entry.Type().IsRegular() || !strings.HasSuffix(name, *suffix) || strings.HasSuffix(name, "_test"+*suffix):
			return nil
		}
		text, err := os.ReadFile(path)
		size, files = size+len(text), files+1
		for scope := range alarms {
			var last Finding
			for _, f := range New(Options{Scope: Scope(scope)}).Find(text) {
				sameKey := f.Rule == privateKey.rule && last.Rule == f.Rule && f.Start-last.End < 16
				if last = f; sameKey {
					continue
				}
				if f.Kind != Credential {
					others[f.Kind]++
					continue
				}
				if alarms[scope]++; *show {
					t.Logf("%s %s %s: %q «%.60s»", scopeNames[scope], f.Rule, name, text[max(0, f.Start-40):f.Start], text[f.Start:f.End])
				}
			}
		}
		return err
	}))
	require.Positive(t, size)
	megabytes := float64(size) / 1e6
	t.Logf("%d files, %.1f MB; besides credentials: %v", files, megabytes, others)
	for scope, n := range alarms {
		t.Logf("%s: %d alarms, %.2f per MB", scopeNames[scope], n, float64(n)/megabytes)
		assert.Less(t, float64(n), megabytes, scopeNames[scope])
	}
}
