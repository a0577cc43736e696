package surface

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"github.com/sovereignty-go/protocol/internal/printable"
)

// Tone says how a value should strike a reader.
type Tone string

// The tones.
const (
	Neutral Tone = "neutral"
	Success Tone = "success"
	Warning Tone = "warning"
	Danger  Tone = "danger"
)

// ifAny is a tone for a count that matters only above zero.
func (t Tone) ifAny(count int64) Tone {
	if count == 0 {
		return Neutral
	}
	return t
}

// Table is data laid out for a terminal. Its text has no control characters.
type Table struct {
	Title  string
	Header []string // nil if the rows explain themselves
	Rows   [][]Cell
	Empty  string // stands in for no rows
	// Strip asks that the rows, each a label and a value, run on like words.
	Strip bool
}

// Cell is one value in a [Table].
type Cell struct {
	Text string
	Tone Tone
}

func newTable(title, header, empty string) Table {
	return Table{Title: printable.String(title), Header: strings.Fields(header), Empty: empty}
}

// add appends a row of cells, times, and anything that fmt can print.
func (t *Table) add(values ...any) {
	row := make([]Cell, len(values))
	for i, value := range values {
		switch value := value.(type) {
		case Cell:
			row[i] = value
		case time.Time:
			row[i].Text = moment(value)
		default:
			row[i].Text = fmt.Sprint(value)
		}
		row[i].Text = printable.String(cmp.Or(row[i].Text, "-"))
	}
	t.Rows = append(t.Rows, row)
}

func moment(t time.Time) string {
	if t.IsZero() {
		return "never"
	}
	return t.UTC().Format("2006-01-02 15:04Z")
}

// An item is a labelled value: a count, or text.
type item struct {
	Label string `json:"label"`
	Value any    `json:"value"`
	Tone  Tone   `json:"tone,omitempty"`
}

func itemTable(title string, strip bool, items []item) Table {
	t := newTable(title, "", "None.")
	t.Strip = strip
	for _, it := range items {
		t.add(it.Label, Cell{fmt.Sprint(it.Value), it.Tone})
	}
	return t
}
