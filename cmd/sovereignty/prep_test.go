package main

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
)

// scriptedModel answers with the file that is named as the model, and stalls if there is none.
func scriptedModel(folder string) http.Handler {
	mux := http.NewServeMux()
	mux.HandleFunc("POST /v1/chat/completions", func(w http.ResponseWriter, r *http.Request) {
		var request struct {
			Model    string
			Messages []json.RawMessage
		}
		body, _ := io.ReadAll(r.Body)
		_ = json.Unmarshal(body, &request)
		answer, err := os.ReadFile(filepath.Join(folder, request.Model))
		if err != nil {
			<-r.Context().Done()
		}
		content, _ := json.Marshal(string(answer))
		fmt.Fprintf(w, `{"choices":[{"message":{"content":%s}}],"usage":{"prompt_tokens":%d}}`, content, 100*len(request.Messages))
	})
	return mux
}

func TestPrep(t *testing.T) {
	testscript.Run(t, testscript.Params{
		Dir: "testdata/prep",
		Setup: func(env *testscript.Env) error {
			model := httptest.NewServer(scriptedModel(env.WorkDir))
			proxy := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { t.Error("a request went through the proxy") }))
			down := httptest.NewServer(nil)
			down.Close()
			env.Defer(model.Close)
			env.Defer(proxy.Close)
			// Go's own exemption from a proxy does not know this spelling.
			env.Setenv("MODEL", "--model-url="+strings.Replace(model.URL, "127.0.0.1", "LocalHost", 1))
			env.Setenv("DOWN", "--model-url="+down.URL)
			env.Setenv("HTTP_PROXY", proxy.URL)
			return os.CopyFS(filepath.Join(env.WorkDir, "ex"), os.DirFS("../../examples/contracts"))
		},
	})
}
