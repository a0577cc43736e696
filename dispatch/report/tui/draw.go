package tui

import (
	"slices"
	"strings"

	"charm.land/lipgloss/v2"
	"github.com/charmbracelet/x/ansi"

	"github.com/sovereignty-go/protocol/dispatch/report/surface"
)

const (
	gap = "  "
	// A column is cut to make room only down to this width, and the last one,
	// which holds prose, gives way first.
	narrowest = 10
)

// The terminal's own palette, so that its theme keeps them legible.
var (
	strong = lipgloss.NewStyle().Bold(true)
	faint  = lipgloss.NewStyle().Faint(true)
	tones  = map[surface.Tone]lipgloss.Style{
		surface.Success: lipgloss.NewStyle().Foreground(lipgloss.Green),
		surface.Warning: lipgloss.NewStyle().Foreground(lipgloss.Yellow),
		surface.Danger:  lipgloss.NewStyle().Foreground(lipgloss.Red),
	}
)

// Draw returns a surface as styled lines, none wider than width.
func Draw(spec *surface.Spec, width int) []string {
	var lines []string
	for i, table := range spec.Tables() {
		if i > 0 {
			lines = append(lines, "")
		}
		lines = append(lines, strong.Render(table.Title))
		switch {
		case len(table.Rows) == 0:
			lines = append(lines, faint.Render(table.Empty))
		case table.Strip:
			lines = append(lines, strip(table, width)...)
		default:
			lines = append(lines, grid(table, width)...)
		}
	}
	for i, line := range lines {
		lines[i] = cut(line, width)
	}
	return lines
}

func cut(text string, width int) string { return ansi.Truncate(text, width, "…") }

func strip(table surface.Table, width int) (lines []string) {
	for _, row := range table.Rows {
		pair := row[0].Text + " " + tones[row[1].Tone].Bold(true).Render(row[1].Text)
		if last := len(lines) - 1; last >= 0 && ansi.StringWidth(lines[last]+gap+" "+pair) <= width {
			lines[last] += gap + " " + pair
		} else {
			lines = append(lines, pair)
		}
	}
	return lines
}

func grid(table surface.Table, width int) (lines []string) {
	rows := table.Rows
	if len(table.Header) > 0 {
		var header []surface.Cell
		for _, name := range table.Header {
			header = append(header, surface.Cell{Text: name})
		}
		rows = slices.Insert(slices.Clip(rows), 0, header)
	}
	widths := fit(rows, width)
	for r, row := range rows {
		cells := make([]string, len(row))
		for i, cell := range row {
			text := cut(cell.Text, widths[i])
			cells[i] = tones[cell.Tone].Render(text) + strings.Repeat(" ", max(0, widths[i]-ansi.StringWidth(text)))
		}
		line := strings.TrimRight(strings.Join(cells, gap), " ")
		if r == 0 && len(table.Header) > 0 {
			line = faint.Render(line)
		}
		lines = append(lines, line)
	}
	return lines
}

// fit returns the width of each column.
func fit(rows [][]surface.Cell, width int) []int {
	widths := make([]int, len(rows[0]))
	for _, row := range rows {
		for i, cell := range row {
			widths[i] = max(widths[i], ansi.StringWidth(cell.Text))
		}
	}
	over := len(gap)*(len(widths)-1) - width
	for _, w := range widths {
		over += w
	}
	for last := len(widths) - 1; over > 0 && slices.Max(widths) > narrowest; over-- {
		if widths[last] > narrowest {
			widths[last]--
		} else {
			widths[slices.Index(widths, slices.Max(widths))]--
		}
	}
	return widths
}
