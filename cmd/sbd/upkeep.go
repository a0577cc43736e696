package main

import (
	"context"
	"fmt"
	"os"
	"strings"
	"sync"
	"sync/atomic"
	"text/tabwriter"
	"time"

	"github.com/sovereignty-go/protocol/dispatch/store"
	"github.com/sovereignty-go/protocol/internal/cli"
	"github.com/sovereignty-go/protocol/internal/printable"
)

// A sheet is a result that a person reads as lines of cells.
type sheet [][]string

func (s *sheet) add(cells ...any) {
	row := make([]string, len(cells))
	for i, cell := range cells {
		row[i] = printable.String(fmt.Sprint(cell))
	}
	*s = append(*s, row)
}

// print prints the sheet, or else the value that it was made from.
func (s sheet) print(out *cli.Output, asJSON bool, value any) error {
	if asJSON {
		return out.JSON(value)
	}
	w := tabwriter.NewWriter(out.Stdout, 0, 0, 2, ' ', 0)
	for _, row := range s {
		fmt.Fprintln(w, strings.Join(row, "\t"))
	}
	return w.Flush()
}

func moment(t time.Time) string {
	if t.IsZero() {
		return "never"
	}
	return t.Format(time.RFC3339)
}

// patiently runs long work. It shows the progress every two seconds, and lets the
// work clean up after a signal to stop.
func patiently[T any](ctx context.Context, work func(context.Context, store.Progress) (T, error)) (T, error) {
	var (
		doing   atomic.Pointer[string]
		showing sync.WaitGroup
	)
	ctx, stop := cli.UntilStopped(ctx)
	defer showing.Wait()
	defer stop()
	showing.Go(func() {
		for start, ticks := time.Now(), time.Tick(2*time.Second); ; {
			select {
			case <-ctx.Done():
				return
			case <-ticks:
				if text := doing.Load(); text != nil {
					fmt.Fprintf(os.Stderr, "%v: %s\n", time.Since(start).Round(time.Second), *text)
				}
			}
		}
	})
	return work(ctx, func(text string) { doing.Store(&text) })
}
