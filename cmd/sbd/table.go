package main

import (
	"cmp"
	"fmt"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"github.com/sovereignty-go/protocol/internal/printable"
)

// tableRows is how many rows are aligned together, so that memory stays flat.
const tableRows = 1000

// A table prints rows for a person, or one JSON value a line.
type table struct {
	job
	header string
	json   bool
	rows   int
	writer *tabwriter.Writer
}

// listing makes a command that reads the store and prints a table.
func listing(at *site, cmd *cobra.Command, header string, fill func(*table) error) *cobra.Command {
	return listingWith(reading, at, cmd, header, fill)
}

func listingWith(mode access, at *site, cmd *cobra.Command, header string, fill func(*table) error) *cobra.Command {
	asJSON := cmd.Flags().Bool("json", false, "print one JSON object a line")
	cmd.RunE = at.run(mode, func(j job) error {
		t := &table{job: j, header: header, json: *asJSON, writer: tabwriter.NewWriter(j.Stdout, 0, 0, 2, ' ', 0)}
		err := fill(t)
		if err == nil && t.rows == 0 && !t.json {
			j.Notef("There are none yet.")
		}
		return cmp.Or(err, t.writer.Flush())
	})
	return cmd
}

func (t *table) add(value any, cells ...string) error {
	if t.json {
		return t.JSON(value)
	}
	if t.rows == 0 {
		fmt.Fprintln(t.writer, strings.ReplaceAll(t.header, " ", "\t"))
	}
	for i, cell := range cells {
		cells[i] = printable.String(cmp.Or(cell, "-"))
	}
	_, err := fmt.Fprintln(t.writer, strings.Join(cells, "\t"))
	if t.rows++; err == nil && t.rows%tableRows == 0 {
		err = t.writer.Flush()
	}
	return err
}
