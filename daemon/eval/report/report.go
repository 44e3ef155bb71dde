package report

import (
	"bytes"
	"encoding/csv"
	"errors"
	"io"
	"os"
	"path/filepath"
	"strconv"

	"engram/daemon/eval"
)

// A Dir is the folder of a report.
type Dir string

// Create makes the folder and checks that it takes files, so that a long run does not end in failure.
func Create(path string) (Dir, error) {
	if err := os.MkdirAll(path, 0o777); err != nil {
		return "", err
	}
	trial, err := os.CreateTemp(path, "trial")
	if err != nil {
		return "", err
	}
	return Dir(path), errors.Join(trial.Close(), os.Remove(trial.Name()))
}

// Accuracy writes the curves as accuracy.svg and accuracy.csv. axis says what their examples are.
func (d Dir) Accuracy(points []eval.Point, axis string) error {
	c := chart{Title: "Accuracy on the test set", XLabel: axis, YLabel: "accuracy"}
	rows := [][]string{{"strategy", "examples", "accuracy"}}
	for _, p := range points {
		c.add(p.Strategy, float64(p.Examples), p.Accuracy)
		rows = append(rows, []string{p.Strategy, strconv.Itoa(p.Examples), decimal(p.Accuracy)})
	}
	return errors.Join(d.write("accuracy.svg", c.draw), d.table("accuracy.csv", rows))
}

// Sparse writes the curves as sparse-error.svg, sparse-atoms.svg and sparse.csv, and each setting's dictionary as
// atoms-SETTING.png.
func (d Dir) Sparse(codings []eval.Coding) (err error) {
	errorChart := chart{Title: "Sparse coding: mean error so far", XLabel: "images", YLabel: "error"}
	atomChart := chart{Title: "Sparse coding: size of the dictionary", XLabel: "images", YLabel: "atoms"}
	rows := [][]string{{"setting", "images", "atoms", "error"}}
	for _, coding := range codings {
		for _, p := range coding.Curve {
			errorChart.add(p.Setting, float64(p.Images), p.Error)
			atomChart.add(p.Setting, float64(p.Images), float64(p.Atoms))
			rows = append(rows, []string{p.Setting, strconv.Itoa(p.Images), strconv.Itoa(p.Atoms), decimal(p.Error)})
		}
		err = errors.Join(err, d.write("atoms-"+coding.Curve[0].Setting+".png", atoms{coding.Dictionary}.draw))
	}
	return errors.Join(err,
		d.write("sparse-error.svg", errorChart.draw), d.write("sparse-atoms.svg", atomChart.draw), d.table("sparse.csv", rows))
}

func decimal(x float64) string { return strconv.FormatFloat(x, 'f', 4, 64) }

func (d Dir) table(name string, rows [][]string) error {
	return d.write(name, func(w io.Writer) error { return csv.NewWriter(w).WriteAll(rows) })
}

func (d Dir) write(name string, draw func(io.Writer) error) error {
	var content bytes.Buffer
	if err := draw(&content); err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(string(d), name), content.Bytes(), 0o666)
}
