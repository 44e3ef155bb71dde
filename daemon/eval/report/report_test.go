package report

import (
	"bytes"
	"encoding/csv"
	"encoding/xml"
	"image/png"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"engram/daemon/eval"
	"engram/sparse"
)

func create(t *testing.T) Dir {
	t.Helper()
	d, err := Create(filepath.Join(t.TempDir(), "new", "report"))
	if err != nil {
		t.Fatal(err)
	}
	return d
}

func (d Dir) read(t *testing.T, name string) []byte {
	t.Helper()
	data, err := os.ReadFile(filepath.Join(string(d), name))
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func TestClassNamesStayText(t *testing.T) {
	const formula, markup = "=1+1", `<b>&"x",y`
	d := create(t)
	err := d.Confusion(eval.Result{Point: eval.Point{Strategy: "svm"}, Confusion: map[eval.Outcome]int{
		{Class: formula, Answer: formula}: 3, {Class: formula, Answer: markup}: 1,
	}})
	if err != nil {
		t.Fatal(err)
	}
	rows, err := csv.NewReader(bytes.NewReader(d.read(t, "confusion-svm.csv"))).ReadAll()
	want := [][]string{{"class", "'" + markup, "'" + formula}, {"'" + markup, "0", "0"}, {"'" + formula, "1", "3"}}
	if err != nil || !reflect.DeepEqual(rows, want) {
		t.Errorf("%q: %v", rows, err)
	}
	var svg struct {
		Texts []string `xml:"text"`
	}
	if err := xml.Unmarshal(d.read(t, "confusion-svm.svg"), &svg); err != nil || !slices.Contains(svg.Texts, markup) {
		t.Errorf("%q: %v", svg.Texts, err)
	}
	for name, want := range map[string]string{"über": "über", "7": "7", "007": "'007", "1-2": "'1-2", "@x": "'@x", "a;=1": "'a;'=1"} {
		if got := asText(name); got != want {
			t.Errorf("%q became %q", name, got)
		}
	}
}

func TestCurves(t *testing.T) {
	for want, points := range map[string][]eval.Point{
		`points="560.0,180.0 "`:         {{Strategy: "batch", Examples: 100, Accuracy: 0.5}},
		`points="0.0,360.0 560.0,0.0 "`: {{Strategy: "svm", Examples: 0, Accuracy: 0}, {Strategy: "svm", Examples: 100, Accuracy: 1}},
	} {
		d := create(t)
		if err := d.Accuracy(points, "examples"); err != nil {
			t.Fatal(err)
		}
		if svg := string(d.read(t, "accuracy.svg")); !strings.Contains(svg, want) {
			t.Errorf("no %s in %s", want, svg)
		}
		if lines := bytes.Count(d.read(t, "accuracy.csv"), []byte("\n")); lines != 1+len(points) {
			t.Errorf("%d lines of CSV for %d points", lines, len(points))
		}
	}
}

func TestAtomsAreStretchedFromBlackToWhite(t *testing.T) {
	dictionary, err := sparse.NewDictionary([]float32{-0.5, 0.5, 0, 0}, 4, 0.1)
	if err != nil {
		t.Fatal(err)
	}
	d := create(t)
	if err := d.Sparse([]eval.Coding{{Curve: []eval.SparsePoint{{Setting: "one", Images: 1, Atoms: 1}}, Dictionary: dictionary}}); err != nil {
		t.Fatal(err)
	}
	sheet, err := png.Decode(bytes.NewReader(d.read(t, "atoms-one.png")))
	if err != nil {
		t.Fatal(err)
	}
	grey := func(x, y int) uint32 { r, _, _, _ := sheet.At(x, y).RGBA(); return r >> 8 }
	if got := []uint32{grey(2, 2), grey(4, 2), grey(2, 4)}; !slices.Equal(got, []uint32{0, 255, 127}) {
		t.Errorf("greys %v", got)
	}
}
