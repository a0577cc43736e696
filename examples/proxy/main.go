// Command proxy shows the wiring behind "sovereignty proxy": an index, a meter,
// a transport and a reverse proxy.
//
//	go run ./examples/proxy -upstream https://api.openai.com -private ~/notes
//
// A Go program needs no proxy. It gives the same transport to its http.Client.
package main

import (
	"flag"
	"log"
	"log/slog"
	"net/http"
	"os"
	"time"

	"github.com/sovereignty-go/protocol/sovereignty/boundary"
)

func main() {
	upstream := flag.String("upstream", "", "the API's URL")
	private := flag.String("private", "", "a private file or folder")
	listen := flag.String("listen", "127.0.0.1:7610", "the address to listen on")
	flag.Parse()
	if *upstream == "" || *private == "" {
		flag.Usage()
		os.Exit(2)
	}

	index, err := boundary.Open(boundary.Config{Private: []string{*private}, Watch: true, Log: slog.Default()})
	if err != nil {
		log.Fatal(err)
	}
	proxy, err := boundary.NewProxy(*upstream, boundary.Transport{
		Meter:  boundary.NewMeter(index, boundary.MeterOptions{}),
		Record: boundary.Recorder(os.Stdout, slog.Default()),
	})
	if err != nil {
		log.Fatal(err)
	}
	server := &http.Server{Addr: *listen, Handler: proxy, ReadHeaderTimeout: 30 * time.Second}
	log.Printf("listening on http://%s", *listen)
	log.Fatal(server.ListenAndServe())
}
