package report

import (
	"errors"
	"fmt"
	"io"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"engram/daemon/eval"
)

// Confusion writes a result's confusion matrix as confusion-STRATEGY.svg and confusion-STRATEGY.csv.
func (d Dir) Confusion(result eval.Result) error {
	sizes := map[string]int{} // a class that is only ever an answer has 0
	for outcome, count := range result.Confusion {
		sizes[outcome.Class] += count
		sizes[outcome.Answer] += 0
	}
	m := matrix{result, slices.Sorted(maps.Keys(sizes)), sizes}
	name := "confusion-" + result.Strategy
	return errors.Join(d.write(name+".svg", m.draw), d.table(name+".csv", m.rows()))
}

type matrix struct {
	eval.Result
	classes []string
	sizes   map[string]int
}

func (m matrix) rows() [][]string {
	rows := [][]string{{"class"}}
	for _, class := range m.classes {
		rows[0] = append(rows[0], asText(class))
		row := []string{asText(class)}
		for _, answer := range m.classes {
			row = append(row, strconv.Itoa(m.Confusion[eval.Outcome{Class: class, Answer: answer}]))
		}
		rows = append(rows, row)
	}
	return rows
}

// plainName matches what a spreadsheet shows unchanged: a name that starts with a letter, or a short whole number.
var plainName = regexp.MustCompile(`^(\pL[^;]*|0|[1-9][0-9]{0,9})$`)

// asText puts an apostrophe before a name that a spreadsheet might run as a formula, or read as a date or as another
// number. Some split cells at a semicolon, so what follows one is guarded too.
func asText(name string) string {
	if plainName.MatchString(name) {
		return name
	}
	return "'" + strings.ReplaceAll(name, ";", ";'")
}

func (m matrix) draw(w io.Writer) error {
	const (
		side                   = 560.0  // pixels, as in figures.tmpl
		mostCounted, mostNamed = 20, 40 // classes that leave room for counts, and for every name
		longestName            = 20
		faintest               = 0.05
	)
	type cell struct {
		Row, Column, Count int
		Shade              float64
	}
	var cells []cell
	var labels []tick
	size, named := side/float64(len(m.classes)), (len(m.classes)+mostNamed-1)/mostNamed
	for row, class := range m.classes {
		if row%named == 0 {
			labels = append(labels, tick{fmt.Sprintf("%.1f", (float64(row)+0.5)*size), fmt.Sprintf("%.*s", longestName, class)})
		}
		for column, answer := range m.classes {
			if count := m.Confusion[eval.Outcome{Class: class, Answer: answer}]; count > 0 {
				cells = append(cells, cell{row, column, count, max(float64(count)/float64(m.sizes[class]), faintest)})
			}
		}
	}
	return figures.ExecuteTemplate(w, "confusion", map[string]any{
		"Strategy": m.Strategy, "Size": size, "Cells": cells, "Labels": labels, "Counted": len(m.classes) <= mostCounted,
	})
}
