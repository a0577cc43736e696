package redact_test

import (
	"fmt"
	"log"
	"log/slog"
	"os"

	"github.com/sovereignty-go/protocol/sovereignty/redact"
)

func Example() {
	r := redact.New(redact.Options{})
	fmt.Println(r.Text("connect 10.0.0.7:5432 with --password s3cr3t"))
	// Output: connect [REDACTED:address] with --password [REDACTED:credential]
}

func ExampleRedactor_Metadata() {
	clean, findings, err := redact.New(redact.Options{}).Metadata([]byte(`{"model": "phi4", "server": "http://localhost:11434"}`))
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(string(clean), findings[0].Pointer, findings[0].Kind)
	// Output: {"model":"phi4"} /server address
}

func ExampleRedactor_NewWriter() {
	w := redact.New(redact.Options{}).NewWriter(os.Stdout, nil)
	defer w.Close()
	log.New(w, "", 0).Print("loaded /home/dana/q4.gguf")
	// Output: loaded [REDACTED:path]
}

func ExampleRedactor_NewHandler() {
	next := slog.NewTextHandler(os.Stdout, &slog.HandlerOptions{ReplaceAttr: func(_ []string, a slog.Attr) slog.Attr {
		if a.Key == slog.TimeKey {
			return slog.Attr{}
		}
		return a
	}})
	slog.New(redact.New(redact.Options{}).NewHandler(next)).Info("login", "user", "dana", "password", "s3cr3t")
	// Output: level=INFO msg=login user=dana password=[REDACTED:credential]
}

func ExampleParseRules() {
	rules, err := redact.ParseRules([]byte("[[rules]]\nid = 'badge'\nregex = 'badge-(\\d{6})'\nkeywords = ['badge-']"))
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(redact.New(redact.Options{Rules: rules}).Text("door opened by badge-204817"))
	// Output: door opened by badge-[REDACTED:credential]
}
