package report

import (
	"fmt"
	"strconv"

	"github.com/sovereignty-go/protocol/dispatch"
)

// FigureColumns names the cells that [Figures.Cells] returns.
const FigureColumns = "REQUESTS OK FAILED UNKNOWN DENIED DENY% P50 P95"

// Cells returns the figures for a table. OK counts replays too.
func (f Figures) Cells() []string {
	var cells []string
	for _, count := range []int64{
		f.Requests, f.Outcomes[dispatch.Completed] + f.Outcomes[dispatch.Replayed],
		f.Outcomes[dispatch.Failed], f.Outcomes[dispatch.Unknown], f.Outcomes[dispatch.Denied],
	} {
		cells = append(cells, strconv.FormatInt(count, 10))
	}
	return append(cells, Percent(f.DenyRate), Milliseconds(f.Latency.P50), Milliseconds(f.Latency.P95))
}

// Percent writes a share of 1 for a person.
func Percent(share float64) string { return fmt.Sprintf("%.1f%%", 100*share) }

// Milliseconds writes a latency for a person, and "-" for none.
func Milliseconds(ms float64) string {
	switch {
	case ms == 0:
		return "-"
	case ms < 10:
		return fmt.Sprintf("%.1fms", ms)
	case ms < 1000:
		return fmt.Sprintf("%.0fms", ms)
	}
	return fmt.Sprintf("%.1fs", ms/1000)
}

func (w Window) String() string {
	switch w {
	case AllTime:
		return "all time"
	case 1:
		return "the last day"
	}
	return fmt.Sprintf("the last %d days", w)
}
